#include "regions/RuntimeKernels.h"

#include "support/Emitter.h"
#include "support/KernelFunctions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace approx {
namespace {

std::string nameIn(const Module &M, StringRef Entry) {
  return ("__approx_" + Entry + "_" + utohexstr(xxh3_64bits(M.getSourceFileName()))).str();
}

/// Each takes two addresses and five numbers.
Function *addKernel(Module &Device, StringRef Entry) {
  SmallVector<Type *> Parameters(openmp::HiddenKernelParameters + 2,
                                 nullPointer(Device)->getType());
  Parameters.append(5, word(Device, 0)->getType());
  Function *Kernel = createBareKernel(Device, nameIn(Device, Entry), Parameters);
  Emitter(&Kernel->getEntryBlock())
      .run(Entry, SmallVector<Value *>(make_pointer_range(
                      drop_begin(Kernel->args(), openmp::HiddenKernelParameters))));
  return Kernel;
}

} // namespace

Constant *converterId(Module &Host) { return kernelId(Host, nameIn(Host, "convert")); }
Constant *stridedCopierId(Module &Host) { return kernelId(Host, nameIn(Host, "copy_strided")); }

Constant *idleHelperId(Module &Host) { return kernelId(Host, nameIn(Host, "idle")); }
Function *addIdleHelper(Module &Device) { return addKernel(Device, "idle"); }

void addRuntimeKernels(Module &Device, uint32_t Techniques) {
  if (Techniques & Storage)
    addKernel(Device, "convert");
  if (Techniques & Every)
    addKernel(Device, "copy_strided");
}

} // namespace approx
