// The regions of a run, from the reports of all its processes.
#ifndef APPROX_TOOLS_TRIALS_REPORTS_H
#define APPROX_TOOLS_TRIALS_REPORTS_H

#include "llvm/Support/JSON.h"

namespace approx {

/// One directive. docs/runtime.md explains the fields.
struct RegionReport {
  std::string Label, Location, Clauses;
  int64_t Visits = 0, Approximated = 0, Launches = 0;
  /// Of the slowest process.
  double Seconds = 0;
  std::map<std::string, int64_t> WidenedBy;
  /// For each array that was widened, the first cause.
  std::map<std::string, std::string> WidenedArrays;
  llvm::json::Object Offers;

  bool offers(llvm::StringRef Trait) const { return Offers.getBoolean(Trait).value_or(false); }
};

bool fromJSON(const llvm::json::Value &From, RegionReport &Into, llvm::json::Path Where);
llvm::json::Value toJSON(const RegionReport &Region);

/// All those of the regions with this label, and the approximated ones.
std::pair<int64_t, int64_t> visitsOf(llvm::ArrayRef<RegionReport> Regions, llvm::StringRef Label);

/// Sets `IsPartial` if a process ended without writing its report, as a forked worker may.
llvm::Expected<std::vector<RegionReport>> readReports(llvm::StringRef Folder, bool &IsPartial);

/// JSON takes neither infinity nor text that is not UTF-8.
llvm::json::Value jsonNumber(std::optional<double> Value);
std::string jsonText(llvm::StringRef Text);

} // namespace approx

#endif
