// Finds Clang, and what it needs for each GPU but cannot find by itself.
#ifndef APPROX_TOOLS_APPROX_CLANG_TOOLCHAIN_H
#define APPROX_TOOLS_APPROX_CLANG_TOOLCHAIN_H

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace approx {

/// Each error says how to get what is missing.
struct Toolchain {
  static llvm::Expected<Toolchain> find();

  /// LLVM's `bin` and `lib`.
  std::string Programs, Libraries;

  /// The architectures of this machine's GPUs.
  std::vector<std::string> localGpus() const;
};

/// `Given` is the user's `--cuda-path`, or empty.
llvm::Expected<std::string> findCuda(llvm::StringRef Given);
llvm::Expected<std::string> findRocmDeviceLibraries();

} // namespace approx

#endif
