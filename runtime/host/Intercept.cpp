// OpenMP's entry points, defined again. They are found before libomptarget's, also by code that
// approx-clang did not compile, so nothing reads an array's wide copy while it is stale.
#include "Messages.h"
#include "Runtime.h"
#include "Storage.h"

namespace approx::host {
namespace {

void intercept(const offload::Transfer &Call) {
  if (DeviceStorage *Storage = DeviceStorage::of(Call.Device))
    Storage->transfer(Call);
  else
    offload::transfer(Call);
}

} // namespace
} // namespace approx::host

using namespace approx;
using namespace approx::host;

// The `nowait` forms have more parameters, which OpenMP ignores.
#define APPROX_INTERCEPT(Name, Kind, NoWait)                                                       \
  APPROX_EXPORT void Name(void *Location, int64_t Device, int32_t Count, void **Bases,             \
                          void **Pointers, int64_t *Sizes, int64_t *Types, void **Names,           \
                          void **Mappers) {                                                        \
    intercept({offload::Transfer::Kind,                                                            \
               Location,                                                                           \
               Device,                                                                             \
               {Count, Bases, Pointers, Sizes, Types, Names, Mappers},                             \
               NoWait});                                                                           \
  }

APPROX_INTERCEPT(__tgt_target_data_begin_mapper, Begin, false)
APPROX_INTERCEPT(__tgt_target_data_begin_nowait_mapper, Begin, true)
APPROX_INTERCEPT(__tgt_target_data_end_mapper, End, false)
APPROX_INTERCEPT(__tgt_target_data_end_nowait_mapper, End, true)
APPROX_INTERCEPT(__tgt_target_data_update_mapper, Update, false)
APPROX_INTERCEPT(__tgt_target_data_update_nowait_mapper, Update, true)

APPROX_EXPORT int32_t __tgt_target_kernel(void *Location, int64_t Device, int32_t Teams,
                                          int32_t Threads, void *Kernel,
                                          offload::KernelArguments *Arguments) {
  return Runtime::get().launch(nullptr, nullptr,
                               {Location, Device, Teams, Threads, Kernel, Arguments});
}

APPROX_EXPORT void *omp_get_mapped_ptr(const void *Pointer, int Device) {
  if (DeviceStorage *Storage = DeviceStorage::of(Device))
    Storage->lend(Pointer, "omp_get_mapped_ptr");
  return offload::mapped(Pointer, Device);
}

APPROX_EXPORT int omp_target_associate_ptr(const void *Pointer, const void *Memory, size_t Size,
                                           size_t Offset, int Device) {
  const int Status = offload::associate(Pointer, Memory, Size, Offset, Device);
  if (DeviceStorage *Storage = Status ? nullptr : DeviceStorage::of(Device))
    Storage->setAssociated(Pointer, true);
  return Status;
}

APPROX_EXPORT int omp_target_disassociate_ptr(const void *Pointer, int Device) {
  const int Status = offload::disassociate(Pointer, Device);
  if (DeviceStorage *Storage = Status ? nullptr : DeviceStorage::of(Device))
    Storage->setAssociated(Pointer, false);
  return Status;
}

APPROX_EXPORT int omp_target_memcpy(void *Destination, const void *Source, size_t Size,
                                    size_t DestinationOffset, size_t SourceOffset,
                                    int DestinationDevice, int SourceDevice) {
  const auto At = [](int Device, const void *Start, size_t Offset) {
    return offload::Place{Device, Start ? offload::onHost(Start).Address + Offset : nullptr};
  };
  const offload::Place To = At(DestinationDevice, Destination, DestinationOffset),
                       From = At(SourceDevice, Source, SourceOffset);
  int Status = 0;
  DeviceStorage::aroundCopy(To, From, Size, [&] { Status = offload::tryCopy(To, From, Size); });
  return Status;
}
