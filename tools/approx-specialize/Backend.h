// From IR to an image that OpenMP can load, with the options and the tools that built the program.
#ifndef APPROX_TOOLS_APPROX_SPECIALIZE_BACKEND_H
#define APPROX_TOOLS_APPROX_SPECIALIZE_BACKEND_H

#include "Pipeline.h"
#include "support/Emitter.h"

#include "llvm/Target/TargetMachine.h"

namespace approx::specializer {

class Backend {
public:
  /// `Kernel` names the processor. Fails if a tool is missing, before any time is spent.
  static llvm::Expected<Backend> forKernel(const llvm::Function &Kernel,
                                           const BuildOptions &Options);

  /// For AMD, Clang leaves OpenMP's device library to the link.
  llvm::Error linkDeviceLibrary(llvm::Module &M) const;
  void optimize(llvm::Module &M, const PipelineSteps &Steps) const;
  llvm::Expected<std::string> emitImage(const llvm::Module &Optimized) const;

private:
  /// A tool and its options, less its input and output.
  using Command = std::vector<std::string>;

  explicit Backend(const BuildOptions &Options) : Options(Options) {}

  const BuildOptions &Options;
  std::unique_ptr<llvm::TargetMachine> Machine;
  /// What makes the image from LLVM's output, in order.
  std::vector<Command> Commands;

  std::string libraries() const { return (Options.text("llvm") + "/lib").str(); }
  std::string deviceLibraryFor(const llvm::Module &M) const;
  std::vector<Command> commandsFor(Vendor Target) const;
};

} // namespace approx::specializer

#endif
