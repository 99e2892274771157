#include "Study.h"

#include <sqlite3.h>

using namespace llvm;

namespace approx::tune {
namespace {

constexpr int FormatVersion = 1, ApplicationId = 0x41505058;

std::string textOf(sqlite3_stmt *Row, int Column) {
  const unsigned char *Text = sqlite3_column_text(Row, Column);
  return Text ? reinterpret_cast<const char *>(Text) : "";
}

} // namespace

Error Study::query(const char *Sql, const std::vector<Value> &Arguments,
                   function_ref<void(sqlite3_stmt *)> EachRow) {
  const std::lock_guard Held(Lock);
  sqlite3_stmt *Statement = nullptr;
  int Status = sqlite3_prepare_v2(Database, Sql, -1, &Statement, nullptr);
  for (int Position = 1; Statement && Position <= int(Arguments.size()); ++Position) {
    const Value &Given = Arguments[Position - 1];
    if (const auto *Whole = std::get_if<int>(&Given))
      sqlite3_bind_int(Statement, Position, *Whole);
    else if (const auto *Real = std::get_if<double>(&Given))
      sqlite3_bind_double(Statement, Position, *Real);
    else if (const auto *Text = std::get_if<std::string>(&Given))
      sqlite3_bind_text(Statement, Position, Text->data(), int(Text->size()), SQLITE_STATIC);
  }
  while (Statement && (Status = sqlite3_step(Statement)) == SQLITE_ROW)
    if (EachRow)
      EachRow(Statement);
  const std::string Why =
      Status == SQLITE_BUSY ? "another approx-tune is using it" : sqlite3_errmsg(Database);
  sqlite3_finalize(Statement);
  return Status == SQLITE_DONE ? Error::success()
                               : createStringError("the study '" + Path + "': " + Why);
}

Error Study::prepare() {
  int Application = 0, Version = 0, Tables = 0;
  if (Error Fault =
          query("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                "FROM pragma_application_id, pragma_user_version",
                {}, [&](sqlite3_stmt *Row) {
                  Application = sqlite3_column_int(Row, 0);
                  Version = sqlite3_column_int(Row, 1);
                  Tables = sqlite3_column_int(Row, 2);
                }))
    return Fault;
  if (Tables && (Application != ApplicationId || Version != FormatVersion))
    return createStringError(
        "'" + Path + "' is " +
        (Application == ApplicationId ? "a study of a later release" : "not a study"));

  // The lock lasts until the process ends, however it does.
  for (const std::string &Sql : std::vector<std::string>{
           "PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE",
           "PRAGMA application_id = " + std::to_string(ApplicationId),
           "PRAGMA user_version = " + std::to_string(FormatVersion),
           "CREATE TABLE IF NOT EXISTS runs (subject TEXT, purpose TEXT, configuration TEXT, "
           "repeat INTEGER, "
           "seconds REAL, wall REAL, joules REAL, error REAL, failure TEXT, regions TEXT, "
           "UNIQUE (subject, purpose, configuration, repeat))",
           "COMMIT"})
    if (Error Fault = query(Sql.c_str()))
      return Fault;
  return query("SELECT total(subject = ?1), total(subject != ?1) FROM runs", {Subject},
               [&](sqlite3_stmt *Row) {
                 OwnRuns = sqlite3_column_int(Row, 0);
                 OtherRuns = sqlite3_column_int(Row, 1);
               });
}

Expected<std::unique_ptr<Study>> Study::open(const std::string &Path, const std::string &Subject) {
  auto Opened = std::make_unique<Study>();
  Opened->Path = Path;
  Opened->Subject = Subject;
  if (sqlite3_open(Path.c_str(), &Opened->Database) != SQLITE_OK)
    return createStringError("the study '" + Path + "': " + sqlite3_errmsg(Opened->Database));
  if (Error Fault = Opened->prepare())
    return Fault;
  return Opened;
}

Study::~Study() { sqlite3_close(Database); }

Expected<std::optional<Record>> Study::find(const RunKey &Key) {
  std::optional<Record> Found;
  if (Error Fault =
          query("SELECT seconds, wall, joules, error, failure, regions FROM runs "
                "WHERE subject = ? AND purpose = ? AND configuration = ? AND repeat = ?",
                {Subject, Key.Purpose, Key.Configuration, Key.Repeat}, [&](sqlite3_stmt *Row) {
                  const bool IsMetered = sqlite3_column_type(Row, 2) != SQLITE_NULL;
                  Found = {sqlite3_column_double(Row, 0),
                           sqlite3_column_double(Row, 1),
                           IsMetered ? std::optional(sqlite3_column_double(Row, 2)) : std::nullopt,
                           sqlite3_column_double(Row, 3),
                           textOf(Row, 4),
                           textOf(Row, 5)};
                }))
    return Fault;
  return Found;
}

Error Study::add(const RunKey &Key, const Record &Done) {
  return query("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {Subject, Key.Purpose, Key.Configuration, Key.Repeat, Done.Seconds, Done.Wall,
                Done.Joules ? Value(*Done.Joules) : nullptr, Done.Error, Done.Failure,
                Done.Regions});
}

} // namespace approx::tune
