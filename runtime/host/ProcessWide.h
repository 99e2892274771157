// Each shared library has a copy of the runtime's code, and may hide its symbols. All copies keep
// their state in the first one that was loaded, so that a process has one.
#ifndef APPROX_RUNTIME_HOST_PROCESSWIDE_H
#define APPROX_RUNTIME_HOST_PROCESSWIDE_H

namespace approx::host {

enum class Shared {
  Runtime,
  Storage,
  Mappings,
  Images,
  Specializing,
  Timer,
  Observation,
  Observer,
  Timeline,
  Changes,
  IdleLoops,
  Count
};

/// Makes the object on first use. It is never destroyed, since destructors may launch kernels.
void *findProcessWide(Shared Which, void *(*Make)());

template <Shared Which, class Object> Object &processWide() {
  static auto *const Instance =
      static_cast<Object *>(findProcessWide(Which, []() -> void * { return new Object; }));
  return *Instance;
}

} // namespace approx::host

#endif
