// Tells one build of the compiler from another.
#ifndef APPROX_BUILDID_H
#define APPROX_BUILDID_H

namespace approx {

/// A hash of the sources that decide what code is generated. Saved IR fits only the build that
/// saved it, and a compiler cache sees a change in any of them as one in the driver and in the
/// Clang plugin.
extern const char BuildId[];

} // namespace approx

#endif
