// The pipeline as Clang runs it, on one file for one target.
#include "Pipeline.h"
#include "approx/BuildId.h"
#include "kernels/DeviceModule.h"
#include "kernels/HostModule.h"

#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

namespace approx {
namespace {

void registerForFile(PassBuilder &Builder) {
  const auto Wanted = std::make_shared<std::optional<Manifest>>();
  const auto Lower = [=](Module &M, const BuildOptions &Options) {
    const bool HasHooks = findHook(M, Hook::Site);
    if (!isDeviceModule(M)) {
      lowerHostModule(M, Options);
      return HasHooks;
    }
    lowerDeviceModule(M, Wanted->emplace(readManifest(Options, M.getContext())), Options);
    return HasHooks || !(*Wanted)->Regions.empty();
  };
  registerPipeline(Builder, {Lower, [=](Module &M) {
                               if (*Wanted)
                                 summarizeDeviceModule(M, **Wanted);
                             }});
}

} // namespace
} // namespace approx

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ApproxOffload", approx::BuildId, approx::registerForFile};
}
