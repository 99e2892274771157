// What a run has left in its folder, in the format of include/approx/Records.h.
#ifndef APPROX_TOOLS_TRIALS_OUTPUTS_H
#define APPROX_TOOLS_TRIALS_OUTPUTS_H

#include "approx/Records.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace approx {

/// The values of one call of `approx_output`, in a mapped file.
struct Values {
  RecordHeader Header;
  const char *Bytes;

  double operator[](size_t Index) const;
};

struct Outputs {
  /// Pools the processes, in the order of their ranks.
  static llvm::Expected<Outputs> read(llvm::StringRef Folder);

  /// An output that was named several times has several parts.
  std::map<std::string, std::vector<Values>> Named;
  /// Of the slowest process, and of all devices. Nothing where the program has no timer.
  std::optional<double> Seconds, Joules;
  /// The seconds that the slowest process took to get its kernels, and whether any was not in the
  /// cache.
  double Specializing = 0;
  bool Compiled = false;

private:
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Files;
  std::map<std::string, double> JoulesOfDevices;

  llvm::Error readFile(llvm::StringRef Path);
};

/// Those whose names end so, in order.
std::vector<std::string> filesIn(llvm::StringRef Folder, llvm::StringRef Ending);

} // namespace approx

#endif
