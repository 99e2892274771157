// One run of the user's program, and what it left behind.
#ifndef APPROX_TOOLS_APPROX_COMPARE_TRIAL_H
#define APPROX_TOOLS_APPROX_COMPARE_TRIAL_H

#include "approx/Records.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace approx {

/// The values of one call of `approx_output`, in a mapped file.
struct Values {
  RecordHeader Header;
  const char *Bytes;

  double operator[](size_t Index) const;
};

struct Trial {
  enum class Mode { Off, On, OnWithReport };

  /// Fails if the program does.
  static llvm::Expected<Trial> run(llvm::ArrayRef<std::string> Command, Mode How);

  double Seconds = 0;
  /// False if the program has no timer, so that the whole process was timed.
  bool UsedTimer = false;
  /// An output that was named several times has several parts.
  std::map<std::string, std::vector<Values>> Outputs;
  llvm::json::Array Regions;

private:
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Files;

  llvm::Error readRecords(llvm::StringRef Path);
  llvm::Error readReport(llvm::StringRef Path);
};

} // namespace approx

#endif
