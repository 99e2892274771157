#include "Report.h"

#include "Messages.h"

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
  uint64_t Visits = 0, Approximated = 0;
};

/// A header's region is one row, however many libraries hold a copy of it.
std::vector<Row> rowsOf(const std::list<Region> &Regions) {
  std::vector<Row> Rows;
  std::map<std::array<std::string, 3>, size_t> Places;
  for (const Region &R : Regions) {
    const auto [Place, IsNew] =
        Places.insert({{R.label(), R.location(), R.clauses()}, Rows.size()});
    if (IsNew)
      Rows.push_back({&R});
    Rows[Place->second].Visits += R.visits();
    Rows[Place->second].Approximated += R.approximated();
  }
  return Rows;
}

void printTable(const std::vector<Row> &Rows) {
  std::fprintf(stderr, "%-24s %14s %14s  %s\n", "region", "visits", "approximated", "clauses");
  for (const auto &[R, Visits, Approximated] : Rows) {
    std::fprintf(stderr, "%-24s %14" PRIu64 " %14" PRIu64 "  %s", R->label().c_str(), Visits,
                 Approximated, R->clauses().c_str());
    if (const auto Error = R->guard().estimatedError())
      std::fprintf(stderr, "  [estimated error %.3g, %" PRIu64 " back-offs]", *Error,
                   R->guard().backOffs());
    std::fputc('\n', stderr);
  }
}

std::string toJson(const std::vector<Row> &Rows) {
  using Json = nlohmann::ordered_json;
  Json Regions = Json::array();
  for (const auto &[R, Visits, Approximated] : Rows) {
    Json &Entry = Regions.emplace_back(Json{{"label", R->label()},
                                            {"location", R->location()},
                                            {"clauses", R->clauses()},
                                            {"visits", Visits},
                                            {"approximated", Approximated}});
    if (!R->isGuarded())
      continue;
    const auto Error = R->guard().estimatedError();
    Entry["estimated_error"] = Error ? Json(*Error) : Json();
    Entry["backoffs"] = R->guard().backOffs();
  }
  const Json Report = {{"version", ReportVersion}, {"regions", Regions}};
  return Report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace

std::string reserveReport(const std::string &Path) {
  if (Path == "-")
    return Path;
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
