// Libraries that a foreign executable loads, such as Python's modules, each bring a copy of the
// runtime. The dynamic linker gives them all one instance of a unique symbol, and so one state.
#ifndef APPROX_RUNTIME_HOST_PROCESSWIDE_H
#define APPROX_RUNTIME_HOST_PROCESSWIDE_H

namespace approx::host {

enum class Shared { Runtime, Storage, Count };

/// Makes the object on first use. It is never destroyed, since destructors may launch kernels.
void *processWide(Shared Which, void *(*Make)());

} // namespace approx::host

#endif
