#include "Report.h"

#include "Messages.h"
#include "Observer.h"
#include "Specializer.h"

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace approx::host {
namespace {

constexpr int ReportVersion = 1;

[[noreturn]] void stopUnwritable(const std::string &Path) {
  stop("cannot write the report '" + Path + "': " + std::strerror(errno));
}

struct Row {
  const Region *First;
  uint64_t Visits = 0, Approximated = 0, Launches = 0;
  double Seconds = 0;
  Region::WideningCounts Widenings = {};
  std::set<std::string> Notes = {};
  uint64_t Tables = 0, Evaluations = 0;
};

/// A header's region is one row, however many libraries hold a copy of it.
std::vector<Row> rowsOf(const std::list<Region> &Regions) {
  std::vector<Row> Rows;
  std::map<uint64_t, size_t> Places;
  for (const Region &R : Regions) {
    const auto [Place, IsNew] = Places.insert({R.compiled().Identity, Rows.size()});
    if (IsNew)
      Rows.push_back({&R});
    Row &Sum = Rows[Place->second];
    Sum.Visits += R.visits();
    Sum.Approximated += R.approximated();
    Sum.Launches += R.launches();
    Sum.Tables += R.tables();
    Sum.Evaluations += R.evaluations();
    Sum.Seconds += R.seconds();
    for (const auto &[Cause, Count] : R.widenings())
      Sum.Widenings[Cause] += Count;
    Sum.Notes.insert(R.notes().begin(), R.notes().end());
  }
  std::sort(Rows.begin(), Rows.end(), [](const Row &A, const Row &B) {
    return strverscmp(A.First->location().c_str(), B.First->location().c_str()) < 0;
  });
  return Rows;
}

void printTable(const std::vector<Row> &Rows) {
  std::fprintf(stderr, "%-24s %14s %14s  %s\n", "region", "visits", "approximated", "clauses");
  for (const auto &[R, Visits, Approximated, Launches, Seconds, Widenings, Notes, Tables,
                    Evaluations] : Rows) {
    std::fprintf(stderr, "%-24s %14" PRIu64 " %14" PRIu64 "  %s", R->label().c_str(), Visits,
                 Approximated, R->clauses().c_str());
    if (const auto Error = R->guard().estimatedError())
      std::fprintf(stderr, "  [estimated error %.3g, %" PRIu64 " back-offs]", *Error,
                   R->guard().backOffs());
    std::fputc('\n', stderr);
    for (const auto &[Cause, Count] : Widenings)
      std::fprintf(stderr, "  %" PRIu64 " widenings by %s, of %s\n", Count, Cause.second.c_str(),
                   Cause.first.c_str());
    if (Evaluations)
      std::fprintf(stderr, "  %" PRIu64 " tables, from %" PRIu64 " more runs of the region\n",
                   Tables, Evaluations);
    for (const std::string &Note : Notes)
      std::fprintf(stderr, "  note: %s\n", Note.c_str());
  }
  if (const auto [Seconds, Compiled, Loaded] = SpecializingTime::totals(); Compiled + Loaded)
    std::fprintf(stderr,
                 "specializing took %.3g s: %" PRIu64 " kernels compiled, %" PRIu64
                 " from the cache\n",
                 Seconds, Compiled, Loaded);
}

using Json = nlohmann::ordered_json;

Json formatNames(FormatSet Formats) {
  Json Names = Json::array();
  for (const FloatFormat Format : AllFormats)
    if (Formats & bitOf(Format))
      Names.push_back(FormatNames[int(Format)]);
  return Names;
}

/// What a configuration may choose.
Json offersOf(const Region &R) {
  const Descriptor &Compiled = R.compiled();
  Json Offers = {{"auto", R.isAuto()}, {"techniques", techniqueNames(Compiled.Techniques & ~Auto)}};
  if (Compiled.Techniques & Perfo)
    Offers["fills"] =
        std::vector(FillNames + int(Compiled.LeastFill), FillNames + int(Compiled.Fill) + 1);
  if (Compiled.Techniques & MemoOut)
    Offers["history"] = Compiled.History;
  if (Compiled.Techniques & MemoIn)
    Offers["table"] = Compiled.TableSize;
  if (Compiled.Techniques & Precision)
    Offers["precision"] = formatNames(Compiled.Formats);
  if (Compiled.Techniques & Storage) {
    Offers["storage"] = formatNames(Compiled.StorageFormats);
    std::string Listed;
    for (const auto &[Name, CellSize] : R.arrays()) {
      Listed += (Listed.empty() ? "" : ", ") + Name;
      Offers["cell_sizes"][Name] = CellSize;
    }
    Offers["arrays"] = Listed;
  }
  if (Compiled.Techniques & Arithmetic) {
    Offers["widest_real"] = Compiled.WidestReal;
    Offers["launches_kernels"] = (Compiled.Traits & Descriptor::LaunchesKernels) != 0;
  }
  if (!R.hasGeneralArithmetic())
    for (const auto &[Name, Place] : R.variables())
      Offers["variables"].push_back({Name, Place});
  for (const auto &[Number, Spelling] : R.values())
    Offers["values"].push_back(Spelling);
  if (Compiled.Techniques & MemoModel && Compiled.Code)
    Offers["code"] = std::to_string(Compiled.Code);
  if (Compiled.Techniques & LaunchShape) {
    Offers["open_teams"] = (Compiled.Traits & Descriptor::HasOpenTeams) != 0;
    Offers["open_threads"] = (Compiled.Traits & Descriptor::HasOpenThreads) != 0;
  }
  if (Compiled.Traits & Descriptor::IsPart)
    Offers["part"] = true;
  if (Compiled.Traits & Descriptor::IsImplicit)
    Offers["implicit"] = true;
  if (Compiled.Traits & Descriptor::IsKernelStatement)
    Offers["kernel_statement"] = true;
  return Offers;
}

std::string toJson(const std::vector<Row> &Rows) {
  Json Regions = Json::array();
  for (const auto &[R, Visits, Approximated, Launches, Seconds, Widenings, Notes, Tables,
                    Evaluations] : Rows) {
    Json &Entry = Regions.emplace_back(Json{{"label", R->label()},
                                            {"location", R->location()},
                                            {"clauses", R->clauses()},
                                            {"visits", Visits},
                                            {"approximated", Approximated},
                                            {"launches", Launches},
                                            {"seconds", Seconds},
                                            {"offers", offersOf(*R)}});
    if (Evaluations) {
      Entry["tables"] = Tables;
      Entry["table_evaluations"] = Evaluations;
    }
    if (!Notes.empty())
      Entry["notes"] = Notes;
    if (R->compiled().Techniques & Storage) {
      uint64_t Total = 0;
      std::map<std::string, uint64_t> ByCause;
      Entry["widened_arrays"] = Json::object();
      for (const auto &[Cause, Count] : Widenings) {
        Total += Count;
        ByCause[Cause.second] += Count;
        Entry["widened_arrays"][Cause.first][Cause.second] = Count;
      }
      Entry["widenings"] = Total;
      Entry["widened_by"] = ByCause;
    }
    if (!R->isGuarded())
      continue;
    const auto Error = R->guard().estimatedError();
    Entry["estimated_error"] = Error ? Json(*Error) : Json();
    Entry["backoffs"] = R->guard().backOffs();
  }
  const auto [Seconds, Compiled, Loaded] = SpecializingTime::totals();
  const Json Report = {
      {"version", ReportVersion},
      {"regions", Regions},
      {"specializing", {{"seconds", Seconds}, {"compiled", Compiled}, {"cached", Loaded}}}};
  return Report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace

std::string reserveReport(const std::string &Given) {
  if (Given == "-")
    return Given;
  std::filesystem::path Path = Given;
  // A script may start several processes, and the tools pool them.
  if (Observation::get().IsAsked)
    Path.replace_extension(processName() + Path.extension().string());
  else if (const int Rank = rankOfProcess())
    Path.replace_extension(std::to_string(Rank) + Path.extension().string());
  std::FILE *File = std::fopen(Path.c_str(), "a");
  if (!File)
    stopUnwritable(Path);
  std::fclose(File);
  return std::filesystem::absolute(Path);
}

void writeReport(const std::string &Path, const std::list<Region> &Regions) {
  if (Path == "-")
    return printTable(rowsOf(Regions));
  std::FILE *File = std::fopen(Path.c_str(), "w");
  if (!File || std::fputs(toJson(rowsOf(Regions)).c_str(), File) < 0 || std::fclose(File))
    stopUnwritable(Path);
}

} // namespace approx::host
