// The pipeline as Clang runs it, on one file for one target.
#include "Pipeline.h"
#include "approx/BuildId.h"
#include "kernels/DeviceModule.h"
#include "kernels/HostModule.h"
#include "support/PassPluginApi.h"

using namespace llvm;

namespace approx {
namespace {

void registerForFile(PassBuilder &Builder) {
  const auto OnDevice = std::make_shared<std::optional<DeviceFile>>();
  const auto Lower = [=](Module &M, const BuildOptions &Options) {
    if (isDeviceModule(M))
      return OnDevice->emplace(readManifest(Options, M.getContext())).lower(M, Options);
    const bool HasRegions = findHook(M, Hook::Site);
    lowerHostModule(M, Options);
    return HasRegions;
  };
  registerPipeline(Builder, {Lower, [=](Module &M) {
                               if (*OnDevice)
                                 (*OnDevice)->summarize(M);
                             }});
}

} // namespace
} // namespace approx

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ApproxOffload", approx::BuildId, approx::registerForFile};
}
