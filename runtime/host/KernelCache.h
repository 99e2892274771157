// Specialized kernels on disk, shared by all the user's processes. A fault here costs only time.
#ifndef APPROX_RUNTIME_HOST_KERNELCACHE_H
#define APPROX_RUNTIME_HOST_KERNELCACHE_H

#include <functional>
#include <string>

namespace approx::host {

/// The kernel that the cache holds under `Key`, or else that `Make` returns, which is then kept
/// unless it is empty. While one process makes it, the others wait.
std::string throughCache(const std::string &Key, const std::function<std::string()> &Make);

} // namespace approx::host

#endif
