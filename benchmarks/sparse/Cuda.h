// NVIDIA's libraries, loaded at run time, so that the benchmark builds and runs without them.
#ifndef APPROX_BENCHMARKS_SPARSE_CUDA_H
#define APPROX_BENCHMARKS_SPARSE_CUDA_H

#include <dlfcn.h>
#include <omp.h>
#include <stdexcept>
#include <string>

namespace sparse::cuda {

/// Why a library is of no use here.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A library whose functions return 0 for success. It stays loaded.
class Library {
public:
  explicit Library(const char *File) : Handle(dlopen(File, RTLD_NOW)) {
    if (!Handle)
      throw Unavailable(dlerror());
  }

  bool has(const char *Name) const { return dlsym(Handle, Name) != nullptr; }

  /// The arguments must have exactly the types of the function's parameters.
  template <class... Types> void call(const char *Name, Types... Arguments) const {
    const auto Function = reinterpret_cast<int (*)(Types...)>(dlsym(Handle, Name));
    if (!Function)
      throw Unavailable(std::string("no ") + Name);
    if (const int Status = Function(Arguments...))
      throw Unavailable(std::string(Name) + " returned " + std::to_string(Status));
  }

private:
  void *Handle;
};

inline void *onDevice(const void *Mapped) {
  return omp_get_mapped_ptr(Mapped, omp_get_default_device());
}

/// The driver, with OpenMP's context made current. Unavailable unless that is an NVIDIA GPU's.
class Driver : public Library {
public:
  explicit Driver(const void *Mapped) : Library("libcuda.so.1") {
    constexpr int ContextAttribute = 1;
    void *Context = nullptr;
    call("cuPointerGetAttribute", &Context, ContextAttribute, onDevice(Mapped));
    call("cuCtxSetCurrent", Context);
  }
};

/// LLVM's OpenMP puts the host to sleep until each kernel ends, and waking it takes long. This
/// makes the process spin instead, as CUDA programs do by default. Returns whether it could.
inline bool spinWhileWaiting(const void *Mapped) {
  constexpr unsigned Spin = 1;
  try {
    const Driver Api(Mapped);
    int Device = 0;
    Api.call("cuCtxGetDevice", &Device);
    Api.call("cuDevicePrimaryCtxSetFlags_v2", Device, Spin);
    return true;
  } catch (const Unavailable &) {
    return false;
  }
}

} // namespace sparse::cuda

#endif
