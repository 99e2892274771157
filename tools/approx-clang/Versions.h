// What the driver must do differently for LLVM 19 and LLVM 22.
#ifndef APPROX_TOOLS_APPROX_CLANG_VERSIONS_H
#define APPROX_TOOLS_APPROX_CLANG_VERSIONS_H

#include <string>

namespace approx {

inline const std::string Version = std::to_string(APPROX_LLVM);

#if APPROX_LLVM == 19

constexpr const char *OffloadPackage = "libomp-19-dev";
/// From CUDA 13 on, a cubin has a header that its offload runtime does not recognize.
constexpr int NewestCuda = 12;
constexpr const char *NewerCudaFault = "and a program that LLVM 19 builds with it crashes at its "
                                       "start. An ApproxOffload that is built "
                                       "for LLVM 22 takes CUDA 13";
/// For the version of AMD's code objects that Clang makes.
constexpr const char *RocmAbiLibrary = "oclc_abi_version_500.bc";
/// Whether each GPU's link asks for `-lompdevice`.
constexpr bool LinksDeviceRuntime = false;
/// Whether the link of AMD kernels crashes below -O2.
constexpr bool MustOptimizeAmdLink = true;

#else

constexpr const char *OffloadPackage = "liboffload-22-dev";
constexpr int NewestCuda = 13;
constexpr const char *NewerCudaFault = "which is newer than any that LLVM 22 knows";
constexpr const char *RocmAbiLibrary = "oclc_abi_version_600.bc";
constexpr bool LinksDeviceRuntime = true;
constexpr bool MustOptimizeAmdLink = false;

#endif

} // namespace approx

#endif
