// NVIDIA's libraries, loaded at run time, so that a benchmark builds and runs without them.
#ifndef APPROX_BENCHMARKS_COMMON_CUDA_H
#define APPROX_BENCHMARKS_COMMON_CUDA_H

#include <dlfcn.h>
#include <memory>
#include <omp.h>
#include <stdexcept>
#include <string>

namespace bench::cuda {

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

/// The driver, with OpenMP's context made current. Unavailable unless that is an NVIDIA GPU's.
class Driver : public Library {
public:
  Driver() : Library("libcuda.so.1") {
    constexpr int ContextAttribute = 1;
    const auto Free = [](void *Memory) { omp_target_free(Memory, omp_get_default_device()); };
    const std::unique_ptr<void, decltype(Free)> Byte(omp_target_alloc(1, omp_get_default_device()),
                                                     Free);
    void *Context = nullptr;
    call("cuPointerGetAttribute", &Context, ContextAttribute, Byte.get());
    call("cuCtxSetCurrent", Context);
  }
};

/// LLVM's OpenMP puts the host to sleep until each kernel ends, and waking it takes long and
/// varies. This makes the process spin instead, as CUDA programs do by default. Returns whether it
/// could.
inline bool spinWhileWaiting() {
  constexpr unsigned Spin = 1;
  try {
    const Driver Api;
    int Device = 0;
    Api.call("cuCtxGetDevice", &Device);
    Api.call("cuDevicePrimaryCtxSetFlags_v2", Device, Spin);
    return true;
  } catch (const Unavailable &) {
    return false;
  }
}

/// Lets transfers use memory of the program's own at the bus's full rate, where the driver can.
inline void lockPages(void *Start, size_t Bytes) try {
  Driver().call("cuMemHostRegister_v2", Start, Bytes, 0U);
} catch (const Unavailable &) {
}

inline void unlockPages(void *Start) try {
  Driver().call("cuMemHostUnregister", Start);
} catch (const Unavailable &) {
}

} // namespace bench::cuda

#endif
