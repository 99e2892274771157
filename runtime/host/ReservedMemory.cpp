#include "ReservedMemory.h"

#include "VendorLibrary.h"

#include <sys/mman.h>

namespace approx::host {
namespace {

/// Of CUDA's virtual memory, on every GPU that has it.
constexpr size_t Granule = size_t(2) << 20;

/// `CUmemLocation`, `CUmemAllocationProp` and `CUmemAccessDesc`, for a GPU's own memory.
struct CudaLocation {
  int Type, Device;
};
struct CudaProperties {
  int Type, HandleTypes;
  CudaLocation Where;
  uint64_t Unused[2];
};
struct CudaAccess {
  CudaLocation From;
  int Flags;
};
constexpr int CudaPinned = 1, CudaOnDevice = 1, CudaReadWrite = 3;

} // namespace

ReservedMemory::ReservedMemory(offload::Place Neighbour, bool IsCpuDevice, size_t Wanted)
    : Start{Neighbour.Device}, Size(Wanted) {
  if (void *Pages = IsCpuDevice ? mmap(nullptr, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                : MAP_FAILED;
      Pages != MAP_FAILED) {
    Kind = OfSystem;
    Start.Address = static_cast<char *>(Pages);
  } else if (const size_t Rounded = (Size + Granule - 1) / Granule * Granule;
             Size >= Granule && (CudaDevice = cudaDeviceOf(Neighbour.Address)) >= 0 &&
             call(cudaDriver(), "cuMemAddressReserve", &Start.Address, Rounded, Granule,
                  uint64_t(0), uint64_t(0))) {
    Kind = OfCuda;
    Size = Rounded;
  } else {
    Start = offload::allocate(Start.Device, Size);
    IsBacked = true;
  }
}

bool ReservedMemory::back() {
  if (IsBacked || Kind == OfSystem)
    return IsBacked = IsBacked || !mprotect(Start.Address, Size, PROT_READ | PROT_WRITE);
  const CudaProperties Properties = {CudaPinned, 0, {CudaOnDevice, CudaDevice}, {}};
  const CudaAccess Access = {Properties.Where, CudaReadWrite};
  uint64_t Handle = 0;
  if (!call(cudaDriver(), "cuMemCreate", &Handle, Size, &Properties, uint64_t(0)))
    return false;
  IsBacked = call(cudaDriver(), "cuMemMap", Start.Address, Size, size_t(0), Handle, uint64_t(0));
  // The mapping keeps the memory.
  call(cudaDriver(), "cuMemRelease", Handle);
  return IsBacked && call(cudaDriver(), "cuMemSetAccess", Start.Address, Size, &Access, size_t(1));
}

ReservedMemory::~ReservedMemory() {
  if (Kind == OfCuda && IsBacked)
    call(cudaDriver(), "cuMemUnmap", Start.Address, Size);
  if (Kind == OfCuda)
    call(cudaDriver(), "cuMemAddressFree", Start.Address, Size);
  else if (Kind == OfSystem)
    munmap(Start.Address, Size);
  else
    offload::release(Start);
}

} // namespace approx::host
