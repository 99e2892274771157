// What Clang is given in place of each plugin. It needs nothing of LLVM's, so it loads into any
// Clang and can say that it is the wrong one. The plugin itself would crash there.
#define LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING 1
#include "llvm-passes/support/PassPluginApi.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>

namespace {

[[noreturn]] void refuse(const std::string &Why) {
  std::fprintf(stderr, "error: %s\n", Why.c_str());
  std::_Exit(1);
}

/// 0 before LLVM 16, and in a Clang that is linked statically.
unsigned runningVersion() {
  unsigned Major = 0, Minor = 0, Patch = 0;
  if (void *Ask = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(Ask)(&Major, &Minor, &Patch);
  return Major;
}

void *loadCore() {
  Dl_info Own = {};
  dladdr(reinterpret_cast<void *>(&loadCore), &Own);
  const std::string Path = Own.dli_fname, Wanted = std::to_string(APPROX_LLVM);
  if (const unsigned Running = runningVersion(); Running != APPROX_LLVM)
    refuse("'" + Path + "' was built for LLVM " + Wanted + ", but this is " +
           (Running ? "LLVM " + std::to_string(Running) : "an older or a statically linked LLVM") +
           ". Use approx-clang or Clang " + Wanted + ".");
  void *Loaded =
      dlopen((Path.substr(0, Path.rfind('/') + 1) + APPROX_CORE).c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (!Loaded)
    refuse(dlerror());
  return Loaded;
}

void *const Core = loadCore();

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  void *Describe = dlsym(Core, "llvmGetPassPluginInfo");
  if (!Describe)
    refuse("'" APPROX_CORE "' has no passes");
  return reinterpret_cast<decltype(&llvmGetPassPluginInfo)>(Describe)();
}
