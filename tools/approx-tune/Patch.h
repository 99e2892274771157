// The winner as a unified diff of the source.
#ifndef APPROX_TOOLS_APPROX_TUNE_PATCH_H
#define APPROX_TOOLS_APPROX_TUNE_PATCH_H

#include "Findings.h"

namespace approx::tune {

/// For `patch -p1` in `Root`. Fails if a source cannot be found there, or is not what the program
/// was built from.
llvm::Expected<std::string> patchOf(const Findings &Found, const std::string &Root);

} // namespace approx::tune

#endif
