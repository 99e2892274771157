// A kernel that was specialized at run time, as an image of its own beside the program's.
#ifndef APPROX_RUNTIME_HOST_SPECIALIZEDKERNEL_H
#define APPROX_RUNTIME_HOST_SPECIALIZEDKERNEL_H

#include "Specializer.h"

namespace approx::host {

class SpecializedKernel {
public:
  SpecializedKernel(FileEntry &File, std::string Request)
      : File(File), Request(std::move(Request)) {}
  SpecializedKernel(const SpecializedKernel &) = delete;

  /// Null if it cannot be made. For the host, the `Id` is the function itself.
  KernelVersion *on(int Device);
  const std::string &failure() const { return Failure; }

private:
  FileEntry &File;
  const std::string Request;
  std::string Failure;
  /// What the specializer made, by the digest of the saved IR.
  std::map<std::string, std::string> Results;
  std::map<int, KernelVersion> Loaded;

  /// OpenMP keeps pointers to these.
  char Id = 0, LocatorId = 0;
  openmp::OffloadEntry Entries[2] = {{&Id, specialized::Kernel},
                                     {&LocatorId, specialized::Locator}};
  std::vector<openmp::DeviceImage> Images;
  openmp::ImageList Registered = {};

  bool obtain(int Device, SpecializingTime &Timed);
  bool registerImages(int Device, SpecializingTime &Timed);
  char *loadOnHost(KernelVersion &Into);
  char *loadOnDevice(int Device, KernelVersion &Into);
};

} // namespace approx::host

#endif
