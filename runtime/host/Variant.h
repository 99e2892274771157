// A kernel with its clauses chosen. It has a version for each mix of its arrays' formats, which was
// built with the program or is specialized on first use.
#ifndef APPROX_RUNTIME_HOST_VARIANT_H
#define APPROX_RUNTIME_HOST_VARIANT_H

#include "Request.h"
#include "SpecializedKernel.h"

#include <list>
#include <optional>

namespace approx::host {

PointerPath pathOf(const std::vector<PointerUse> &Pointers, size_t Index);

class Variant {
public:
  struct Recipe {
    /// Of the versions that were built for it, if any.
    std::optional<VersionKind> Built;
    KernelRequest Request;
    /// Runs in its place if it cannot be specialized. Without one, that stops the program.
    Variant *Substitute;
  };

  Variant(KernelEntry &Kernel, Recipe Made) : Kernel(Kernel), Made(std::move(Made)) {}

  const KernelEntry &entry() const { return Kernel; }

  /// With all arrays wide: the kernel's id, or for the host its function.
  void *wideOn(int Device);

  /// The version that ran last on the device, or else one that tells roughly what the kernel
  /// touches but has no `Id`. Null if nothing is known. One thread at a time may use a device's
  /// versions.
  KernelVersion *likelyOn(int Device);
  /// A version that takes these pointers to have these formats, as far as it can. Null if there is
  /// none and none can be made.
  KernelVersion *withFormats(int Device, const std::map<PointerPath, FloatFormat> &Formats);

private:
  struct OnDevice {
    std::list<KernelVersion> Built;
    KernelVersion Rough, *Last = nullptr;
  };

  KernelEntry &Kernel;
  const Recipe Made;
  std::mutex Lock;
  std::map<int, OnDevice> Devices;
  /// By the narrow arrays.
  std::map<std::map<PointerPath, FloatFormat>, SpecializedKernel> Specialized;

  OnDevice &versionsOn(int Device);
  KernelVersion *specialize(int Device, const std::map<PointerPath, FloatFormat> &Narrow);
};

} // namespace approx::host

#endif
