// What a run has left in its folder, in the format of include/approx/Records.h.
#ifndef APPROX_TOOLS_TRIALS_OUTPUTS_H
#define APPROX_TOOLS_TRIALS_OUTPUTS_H

#include "approx/Records.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace approx {

/// The values of one call of `approx_output`, or one field of an array, in a mapped file.
struct Values {
  RecordType Type;
  uint32_t Size;
  const char *Bytes;
  /// Each element holds `PerElement` values in a row.
  uint64_t Elements, Stride, PerElement;

  uint64_t count() const { return Elements * PerElement; }
  double at(uint64_t Element, uint64_t Index = 0) const;
};

struct Outputs {
  /// Pools the processes, in the order of their ranks.
  static llvm::Expected<Outputs> read(llvm::StringRef Folder);

  /// An output that was named several times has several parts.
  std::map<std::string, std::vector<Values>> Named;
  struct Copy {
    Values Field;
    /// Of `ArrayHeader`.
    uint32_t Flags;
  };
  /// Of the mapped arrays: the checkpoint or 0, the field's name, and whether it stood on the
  /// device.
  using CopyKey = std::tuple<uint32_t, std::string, bool>;
  /// In the order in which they were last written.
  std::map<CopyKey, std::vector<Copy>> Mapped;
  /// For each output that was read from text: a line for each of its lines that had more than
  /// numbers.
  std::map<std::string, llvm::StringRef> PassedOver;
  /// Of the slowest process, and of all devices. Nothing where the program has no timer.
  std::optional<double> Seconds, Joules;
  /// The seconds that the slowest process took to get its kernels, and whether any was not in the
  /// cache.
  double Specializing = 0;
  bool Compiled = false;

  /// Lets the system take back the pages that were read. They are read again when needed.
  void releaseMemory() const;

private:
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Files;
  std::map<std::string, double> JoulesOfDevices;

  llvm::Expected<llvm::StringRef> map(llvm::StringRef Path);
  llvm::Error readFile(llvm::StringRef Path);
  llvm::Error addArray(const RecordHeader &Header, llvm::StringRef Name);
};

/// Those whose names end so, in order.
std::vector<std::string> filesIn(llvm::StringRef Folder, llvm::StringRef Ending);

} // namespace approx

#endif
