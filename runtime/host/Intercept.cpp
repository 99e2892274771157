// OpenMP's entry points, defined again. They are found before libomptarget's, also by code that
// approx-clang did not compile, so nothing reads an array's wide copy while it is stale.
#include "ChangeMap.h"
#include "DeviceStorage.h"
#include "Mappings.h"
#include "Messages.h"
#include "Observer.h"
#include "Runtime.h"
#include "Transfers.h"

#include <algorithm>

namespace approx::host {
namespace {

/// `Device` is numbered as the memory routines do, for which -1 is the host.
offload::Place placeOf(int Device, const void *Start, size_t Offset = 0) {
  return {Device < 0 ? offload::Host : offload::resolveDevice(Device),
          Start ? offload::onHost(Start).Address + Offset : nullptr};
}

/// For `idle`, which then expects the array to change at any time.
void lendArray(int Device, const void *Address) {
  if (ChangeMap *Changes = Device < 0 ? nullptr : ChangeMap::of(Device)) {
    const std::lock_guard Held(Changes->Lock);
    Changes->Arrays.lend(Address);
  }
}

DeviceStorage::Access accessOf(int Device, const void *Start, size_t Offset, size_t Size,
                               bool Writes) {
  const offload::Place Where = placeOf(Device, Start, Offset);
  if (Mappings *Tracked = Mappings::ifEnabled(); Tracked && Writes && Start)
    Tracked->noteCopy(Where, Size);
  if (Writes)
    lendArray(Device, Where.Address);
  return {Where, Size, !Writes, Writes};
}

/// From a block's first byte to its last. Null arrays only ask how many dimensions there may be.
DeviceStorage::Access accessOfBlock(int Device, const void *Start, size_t ElementSize, int Rank,
                                    const size_t *Volume, const size_t *Offsets,
                                    const size_t *Dimensions, bool Writes) {
  if (!Start || !Volume || !Offsets || !Dimensions || Rank < 1 ||
      std::count(Volume, Volume + Rank, 0))
    return {};
  size_t First = 0, Last = 0;
  for (int Axis = 0; Axis < Rank; ++Axis) {
    First = First * Dimensions[Axis] + Offsets[Axis];
    Last = Last * Dimensions[Axis] + Offsets[Axis] + Volume[Axis] - 1;
  }
  DeviceStorage::Access Whole =
      accessOf(Device, Start, First * ElementSize, (Last - First + 1) * ElementSize, Writes);
  Whole.Reads = true;
  return Whole;
}

void noteAssociation(const void *Pointer, size_t Size, int Device) {
  if (DeviceStorage *Storage = DeviceStorage::of(Device))
    Storage->setAssociated(Pointer, Size > 0);
  if (Mappings *Tracked = Mappings::ifEnabled())
    Tracked->noteSection(Device, {Pointer, int64_t(Size)});
}

} // namespace
} // namespace approx::host

using namespace approx;
using namespace approx::host;

#define APPROX_INTERCEPT(Name, Kind, NoWait)                                                       \
  APPROX_EXPORT void Name(void *Location, int64_t Device, int32_t Count, void **Bases,             \
                          void **Pointers, int64_t *Sizes, int64_t *Types, void **Names,           \
                          void **Mappers) {                                                        \
    host::transfer({offload::Transfer::Kind,                                                       \
                    Location,                                                                      \
                    Device,                                                                        \
                    {Count, Bases, Pointers, Sizes, Types, Names, Mappers},                        \
                    NoWait});                                                                      \
  }
APPROX_DATA_ENTRY_POINTS(APPROX_INTERCEPT)

APPROX_EXPORT int32_t __tgt_target_kernel(void *Location, int64_t Device, int32_t Teams,
                                          int32_t Threads, void *Kernel,
                                          offload::KernelArguments *Arguments) {
  return Runtime::get().launch(nullptr, 0, {Location, Device, Teams, Threads, Kernel, Arguments});
}

APPROX_EXPORT void __tgt_push_mapper_component(void *Handle, void *Base, void *Start, int64_t Size,
                                               int64_t Type, void *Name) {
  DeviceStorage::noteMapperSection({{Start, Size}, Type});
  APPROX_OPENMPS(__tgt_push_mapper_component)(Handle, Base, Start, Size, Type, Name);
}

// The memory routines. libomptarget's own calls of one from another do not come here, so each is
// defined.

APPROX_EXPORT void *omp_target_alloc(size_t Size, int Device) {
  void *Memory = APPROX_OPENMPS(omp_target_alloc)(Size, Device);
  const offload::Place Start = placeOf(Device, Memory);
  if (!Memory || Start.Device == offload::Host)
    return Memory;
  if (Observer *Watching = Observer::ifEnabled())
    Watching->noteAllocation(Start, Size);
  if (ChangeMap *Changes = ChangeMap::of(Start.Device)) {
    const std::lock_guard Held(Changes->Lock);
    Changes->Arrays.noteAllocation({Memory, int64_t(Size)});
  }
  return Memory;
}

APPROX_EXPORT void omp_target_free(void *Memory, int Device) {
  if (const offload::Place Start = placeOf(Device, Memory);
      Memory && Start.Device != offload::Host) {
    if (Observer *Watching = Observer::ifEnabled())
      Watching->noteRelease(Start);
    if (ChangeMap *Changes = ChangeMap::of(Start.Device)) {
      const std::lock_guard Held(Changes->Lock);
      Changes->Arrays.all().erase(Start.Address);
    }
  }
  APPROX_OPENMPS(omp_target_free)(Memory, Device);
}

APPROX_EXPORT void *omp_get_mapped_ptr(const void *Pointer, int Device) {
  if (DeviceStorage *Storage = DeviceStorage::of(Device))
    Storage->lend(Pointer, "omp_get_mapped_ptr");
  lendArray(Device, Pointer);
  return APPROX_OPENMPS(omp_get_mapped_ptr)(Pointer, Device);
}

APPROX_EXPORT int omp_target_associate_ptr(const void *Pointer, const void *Memory, size_t Size,
                                           size_t Offset, int Device) {
  const int Status =
      APPROX_OPENMPS(omp_target_associate_ptr)(Pointer, Memory, Size, Offset, Device);
  if (!Status) {
    noteAssociation(Pointer, Size, Device);
    lendArray(Device, static_cast<const char *>(Memory) + Offset);
  }
  return Status;
}

APPROX_EXPORT int omp_target_disassociate_ptr(const void *Pointer, int Device) {
  const int Status = APPROX_OPENMPS(omp_target_disassociate_ptr)(Pointer, Device);
  if (!Status)
    noteAssociation(Pointer, 0, Device);
  return Status;
}

APPROX_EXPORT int omp_target_memcpy(void *To, const void *From, size_t Size, size_t ToOffset,
                                    size_t FromOffset, int ToDevice, int FromDevice) {
  const DeviceStorage::Access Source = accessOf(FromDevice, From, FromOffset, Size, false),
                              Destination = accessOf(ToDevice, To, ToOffset, Size, true);
  int Status = 0;
  const auto Copy = [&] {
    if (!DeviceStorage::copyWithHost(Destination.Where, Source.Where, Size))
      DeviceStorage::around({Source, Destination}, [&] {
        Status = APPROX_OPENMPS(omp_target_memcpy)(To, From, Size, ToOffset, FromOffset, ToDevice,
                                                   FromDevice);
      });
  };
  if (Observer *Watching = Observer::ifEnabled())
    Watching->aroundCopy(Destination.Where, Source.Where, Size, Copy);
  else
    Copy();
  return Status;
}

APPROX_EXPORT int omp_target_memcpy_async(void *To, const void *From, size_t Size, size_t ToOffset,
                                          size_t FromOffset, int ToDevice, int FromDevice,
                                          int Count, void *Dependences) {
  DeviceStorage::lendAll({accessOf(FromDevice, From, FromOffset, Size, false),
                          accessOf(ToDevice, To, ToOffset, Size, true)},
                         "omp_target_memcpy_async");
  return APPROX_OPENMPS(omp_target_memcpy_async)(To, From, Size, ToOffset, FromOffset, ToDevice,
                                                 FromDevice, Count, Dependences);
}

APPROX_EXPORT int omp_target_memcpy_rect(void *To, const void *From, size_t ElementSize, int Rank,
                                         const size_t *Volume, const size_t *ToOffsets,
                                         const size_t *FromOffsets, const size_t *ToDimensions,
                                         const size_t *FromDimensions, int ToDevice,
                                         int FromDevice) {
  int Status = 0;
  DeviceStorage::around(
      {accessOfBlock(FromDevice, From, ElementSize, Rank, Volume, FromOffsets, FromDimensions,
                     false),
       accessOfBlock(ToDevice, To, ElementSize, Rank, Volume, ToOffsets, ToDimensions, true)},
      [&] {
        Status = APPROX_OPENMPS(omp_target_memcpy_rect)(To, From, ElementSize, Rank, Volume,
                                                        ToOffsets, FromOffsets, ToDimensions,
                                                        FromDimensions, ToDevice, FromDevice);
      });
  return Status;
}

APPROX_EXPORT int omp_target_memcpy_rect_async(void *To, const void *From, size_t ElementSize,
                                               int Rank, const size_t *Volume,
                                               const size_t *ToOffsets, const size_t *FromOffsets,
                                               const size_t *ToDimensions,
                                               const size_t *FromDimensions, int ToDevice,
                                               int FromDevice, int Count, void *Dependences) {
  DeviceStorage::lendAll(
      {accessOfBlock(FromDevice, From, ElementSize, Rank, Volume, FromOffsets, FromDimensions,
                     false),
       accessOfBlock(ToDevice, To, ElementSize, Rank, Volume, ToOffsets, ToDimensions, true)},
      "omp_target_memcpy_rect_async");
  return APPROX_OPENMPS(omp_target_memcpy_rect_async)(
      To, From, ElementSize, Rank, Volume, ToOffsets, FromOffsets, ToDimensions, FromDimensions,
      ToDevice, FromDevice, Count, Dependences);
}

APPROX_EXPORT void *omp_target_memset(void *To, int Byte, size_t Size, int Device) {
  void *Result = nullptr;
  DeviceStorage::around({accessOf(Device, To, 0, Size, true)}, [&] {
    Result = APPROX_OPENMPS(omp_target_memset)(To, Byte, Size, Device);
  });
  return Result;
}

APPROX_EXPORT void *omp_target_memset_async(void *To, int Byte, size_t Size, int Device, int Count,
                                            void *Dependences) {
  DeviceStorage::lendAll({accessOf(Device, To, 0, Size, true)}, "omp_target_memset_async");
  return APPROX_OPENMPS(omp_target_memset_async)(To, Byte, Size, Device, Count, Dependences);
}
