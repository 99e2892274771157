// Finds Clang, and what it needs for each GPU but cannot find by itself.
#ifndef APPROX_TOOLS_APPROX_CLANG_TOOLCHAIN_H
#define APPROX_TOOLS_APPROX_CLANG_TOOLCHAIN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace approx {

/// Each error says how to get what is missing.
struct Toolchain {
  /// `Own` is the product's `lib/approx`.
  static llvm::Expected<Toolchain> find(const std::string &Own);

  /// LLVM's `bin` and `lib`, and the folder with libomptarget.
  std::string Programs, Libraries, Runtimes;
  /// The parts of OpenMP that LLVM's own prefix lacks, in `include` and `lib`. It may not exist.
  std::string Added;

  /// Each returns the folder that holds it.
  llvm::Expected<std::string> findHostRuntime() const;
  llvm::Expected<std::string> findDeviceRuntime(bool IsAmd) const;

  /// The architectures of this machine's GPUs.
  std::vector<std::string> localGpus() const;
};

/// `Given` is the user's `--cuda-path`, or empty.
llvm::Expected<std::string> findCuda(llvm::StringRef Given);
llvm::Expected<std::string> findRocmDeviceLibraries(llvm::ArrayRef<std::string> Architectures);

} // namespace approx

#endif
