// Calls into a vendor's library that the program was not linked with.
#ifndef APPROX_RUNTIME_HOST_VENDORLIBRARY_H
#define APPROX_RUNTIME_HOST_VENDORLIBRARY_H

#include <dlfcn.h>

namespace approx::host {

/// False if the library or the function is missing. All of them return 0 for success.
template <class... Parameters> bool call(void *Library, const char *Name, Parameters... Arguments) {
  void *Function = Library ? dlsym(Library, Name) : nullptr;
  return Function && reinterpret_cast<int (*)(Parameters...)>(Function)(Arguments...) == 0;
}

/// Null unless the process already uses it.
inline void *cudaDriver() {
  static void *const Library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return Library;
}

/// CUDA's number for the GPU that an address belongs to, or -1.
inline int cudaDeviceOf(const void *Address) {
  constexpr int DeviceOrdinal = 9;
  int Ordinal = -1;
  return call(cudaDriver(), "cuPointerGetAttribute", &Ordinal, DeviceOrdinal, Address) ? Ordinal
                                                                                       : -1;
}

} // namespace approx::host

#endif
