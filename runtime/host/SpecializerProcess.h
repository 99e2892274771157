// Starts approx-specialize.
#ifndef APPROX_RUNTIME_HOST_SPECIALIZERPROCESS_H
#define APPROX_RUNTIME_HOST_SPECIALIZERPROCESS_H

#include <string>

namespace approx::host {

/// `AtBuild` is where it lay when the program was compiled. Returns a `SpecializedHeader` and what
/// follows it; or nothing, and then says why in `Failure`.
std::string runSpecializer(const std::string &AtBuild, const std::string &Input,
                           std::string &Failure);

} // namespace approx::host

#endif
