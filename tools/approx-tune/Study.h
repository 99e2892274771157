// The SQLite file that keeps every finished run, so that a search can be taken up again.
#ifndef APPROX_TOOLS_APPROX_TUNE_STUDY_H
#define APPROX_TOOLS_APPROX_TUNE_STUDY_H

#include "tools/trials/Trial.h"

#include <memory>
#include <mutex>
#include <optional>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace approx::tune {

/// Names a run. The search asks for the same ones again when it resumes.
struct RunKey {
  /// Such as "search" or "confirm".
  std::string Purpose;
  /// The file's text, or empty for an exact run.
  std::string Configuration;
  int Repeat = 0;
};

class Study {
public:
  /// One file holds the runs of several subjects: a changed program starts anew, and loses nothing.
  static llvm::Expected<std::unique_ptr<Study>> open(const std::string &Path,
                                                     const std::string &Subject);
  ~Study();

  /// Any thread may call these. A run is on the disk when `add` returns, in the place of one with
  /// its key.
  llvm::Expected<std::optional<Measurement>> find(const RunKey &Key);
  llvm::Error add(const RunKey &Key, const Measurement &Done);

  /// When it was opened.
  int OwnRuns = 0, OtherRuns = 0;

private:
  using Value = std::variant<std::nullptr_t, int, double, std::string>;

  std::string Path, Subject;
  sqlite3 *Database = nullptr;
  std::mutex Lock;

  llvm::Error query(const char *Sql, const std::vector<Value> &Arguments = {},
                    llvm::function_ref<void(sqlite3_stmt *)> EachRow = {});
  llvm::Error prepare();
};

} // namespace approx::tune

#endif
