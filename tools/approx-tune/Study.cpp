#include "Study.h"

#include "llvm/Support/FormatVariadic.h"

#include <cfloat>
#include <sqlite3.h>

using namespace llvm;

namespace approx::tune {
namespace {

constexpr int FormatVersion = 2, ApplicationId = 0x41505058;

std::string textOf(sqlite3_stmt *Row, int Column) {
  const unsigned char *Text = sqlite3_column_text(Row, Column);
  return Text ? reinterpret_cast<const char *>(Text) : "";
}

/// JSON has no infinity.
double representable(double Value) {
  return std::isnan(Value) ? DBL_MAX : std::min(Value, DBL_MAX);
}

/// What format 1 had no column for.
std::string detailsOf(const Measurement &Done) {
  json::Object Errors, Growth;
  for (const auto &[Name, Own] : Done.Errors)
    Errors[jsonText(Name)] = json::Array(map_range(Own, representable));
  for (const auto &[Name, Curve] : Done.Growth) {
    json::Object Points;
    for (const auto &[Launch, Error] : Curve)
      Points[std::to_string(Launch)] = representable(Error);
    Growth[Name] = std::move(Points);
  }
  return formatv("{0}", json::Value(json::Object{
                            {"in_seconds", Done.IsInSeconds},
                            {"timed", Done.Timed},
                            {"process_seconds", Done.ProcessSeconds},
                            {"partial_report", Done.HasPartialReport},
                            {"observed", Done.Seen},
                            {"names_outputs", Done.NamesOutputs},
                            {"sampled", Done.IsSampled},
                            {"lasting", Done.IsLasting},
                            {"movement", jsonNumber(Done.Movement)},
                            {"errors", std::move(Errors)},
                            {"growth", std::move(Growth)},
                            {"warnings", json::Array(map_range(Done.Warnings, jsonText))}}));
}

Error readDetails(StringRef Text, Measurement &Into) {
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return Parsed.takeError();
  std::map<std::string, std::vector<double>> Errors;
  std::map<std::string, std::map<std::string, double>> Growth;
  json::Path::Root Where("details");
  if (json::ObjectMapper Fields(*Parsed, Where);
      !Fields || !Fields.map("in_seconds", Into.IsInSeconds) || !Fields.map("timed", Into.Timed) ||
      !Fields.map("process_seconds", Into.ProcessSeconds) ||
      !Fields.map("partial_report", Into.HasPartialReport) || !Fields.map("observed", Into.Seen) ||
      !Fields.map("names_outputs", Into.NamesOutputs) || !Fields.map("sampled", Into.IsSampled) ||
      !Fields.map("lasting", Into.IsLasting) || !Fields.map("movement", Into.Movement) ||
      !Fields.map("errors", Errors) || !Fields.map("growth", Growth) ||
      !Fields.map("warnings", Into.Warnings))
    return Where.getError();
  for (const auto &[Name, Own] : Errors)
    copy(ArrayRef(Own).take_front(ErrorCount), Into.Errors[Name].begin());
  for (const auto &[Name, Points] : Growth)
    for (const auto &[Launch, Error] : Points)
      Into.Growth[Name][std::atol(Launch.c_str())] = Error;
  return Error::success();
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
  if (Tables && (Application != ApplicationId || Version > FormatVersion))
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
           Version < 2 ? "ALTER TABLE runs ADD COLUMN details TEXT" : "SELECT 1", "COMMIT"})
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

Expected<std::optional<Measurement>> Study::find(const RunKey &Key) {
  std::optional<Measurement> Found;
  std::string Regions, Details;
  if (Error Fault =
          query("SELECT seconds, wall, joules, error, failure, regions, details FROM runs "
                "WHERE subject = ? AND purpose = ? AND configuration = ? AND repeat = ?",
                {Subject, Key.Purpose, Key.Configuration, Key.Repeat}, [&](sqlite3_stmt *Row) {
                  Measurement &Own = Found.emplace();
                  Own.Seconds = sqlite3_column_double(Row, 0);
                  Own.ProcessSeconds = Own.Wall = sqlite3_column_double(Row, 1);
                  if (sqlite3_column_type(Row, 2) != SQLITE_NULL)
                    Own.Joules = sqlite3_column_double(Row, 2);
                  Own.Error = sqlite3_column_double(Row, 3);
                  Own.Failure = textOf(Row, 4);
                  Regions = textOf(Row, 5);
                  Details = textOf(Row, 6);
                }))
    return Fault;
  if (Error Fault = Regions.empty()
                        ? Error::success()
                        : json::parse<std::vector<RegionReport>>(Regions).moveInto(Found->Regions))
    return createFileError(Path, std::move(Fault));
  if (Error Fault = Details.empty() ? Error::success() : readDetails(Details, *Found))
    return createFileError(Path, std::move(Fault));
  return Found;
}

Error Study::add(const RunKey &Key, const Measurement &Done) {
  return query("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {Subject, Key.Purpose, Key.Configuration, Key.Repeat, Done.Seconds, Done.Wall,
                Done.Joules ? Value(*Done.Joules) : nullptr, Done.Error, Done.Failure,
                Done.Regions.empty() ? "" : formatv("{0}", json::Value(Done.Regions)).str(),
                detailsOf(Done)});
}

} // namespace approx::tune
