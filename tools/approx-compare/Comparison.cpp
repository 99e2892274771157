#include "Comparison.h"

#include "llvm/Support/Format.h"

using namespace llvm;

namespace approx {
namespace {

constexpr int JsonVersion = 1;

void printPair(const std::vector<double> &Off, const std::vector<double> &On, const char *Row,
               const char *Gain, raw_ostream &Out) {
  for (const auto &[Name, Own] : {std::pair("off", Spread(Off)), {"on", Spread(On)}})
    Out << "  " << left_justify(Name, 9) << format(Row, Own.Median, Own.Least, Own.Most);
  const Spread Ratio = gainOf(Off, On);
  Out << "  " << left_justify(Gain, 9)
      << format("%.2fx (%.2f to %.2f)\n", Ratio.Median, Ratio.Least, Ratio.Most);
}

void printErrors(const ErrorsByOutput &Outputs, raw_ostream &Out) {
  if (Outputs.empty())
    return;
  Out << left_justify("error of", 22);
  for (const char *Name : MetricNames)
    Out << right_justify(Name, 11);
  for (const auto &[Name, Found] : Outputs) {
    Out << "\n  " << left_justify(Name, 20);
    for (const double Error : Found)
      Out << format("%11.3g", Error);
  }
  Out << '\n';
}

void printRegions(const std::vector<RegionReport> &Regions, raw_ostream &Out) {
  if (!Regions.empty())
    Out << left_justify("region", 22) << right_justify("visits", 14) << "  approximated\n";
  for (const RegionReport &Region : Regions) {
    const auto Visits = double(Region.Visits);
    Out << "  " << left_justify(Region.Label, 20)
        << format("%14.0f  %11.1f%%  ", Visits,
                  100 * double(Region.Approximated) / std::max(Visits, 1.0))
        << Region.Clauses << '\n';
    for (const auto &[Cause, Count] : Region.WidenedBy)
      Out << "    " << Count << " widenings by " << Cause << '\n';
  }
}

json::Value pairToJson(const std::vector<double> &Off, const std::vector<double> &On,
                       StringRef Gain) {
  const auto Of = [](const Spread &Own) {
    return json::Object{{"median", jsonNumber(Own.Median)},
                        {"least", jsonNumber(Own.Least)},
                        {"most", jsonNumber(Own.Most)}};
  };
  return json::Object{
      {"off", Of(Spread(Off))}, {"on", Of(Spread(On))}, {Gain, Of(gainOf(Off, On))}};
}

json::Value errorsToJson(const ErrorsByOutput &Outputs) {
  json::Object All;
  for (const auto &[Name, Found] : Outputs) {
    json::Object Own;
    for (const auto &[Metric, Error] : zip(MetricNames, Found))
      Own[Metric] = jsonNumber(Error);
    All[jsonText(Name)] = std::move(Own);
  }
  return json::Value(std::move(All));
}

} // namespace

std::string Comparison::whyNoEnergy() const {
  if (Off.Joules.size() < Off.Seconds.size() || On.Joules.size() < On.Seconds.size())
    return "no GPU's counter can be read for what is timed";
  return std::min(Spread(Off.Seconds).Median, Spread(On.Seconds).Median) < ShortestMetered
             ? "too short to measure; the counters need a second or more"
             : "";
}

std::vector<std::string> Comparison::faults(const Setup &How) const {
  std::vector<std::string> Found;
  for (const auto &[Name, Errors] : On.Errors) {
    if (isLost(Errors))
      Found.push_back("the output '" + Name +
                      "' holds NaN or infinity where the exact one does not");
    else if (!(Errors[How.Judged] <= How.Bound))
      Found.push_back(std::string("the ") + MetricNames[How.Judged] + " error of '" + Name +
                      "' is above " + How.BoundText);
  }
  return Found;
}

void Comparison::print(const Setup &How, raw_ostream &Out) const {
  Out << "time of " << Timed << ", median of " << Off.Seconds.size() << " (least to most)\n";
  printPair(Off.Seconds, On.Seconds, "%.6f s (%.6f to %.6f)\n", "speedup", Out);
  if (const std::string Why = whyNoEnergy(); !Why.empty()) {
    Out << "energy: " << Why << '\n';
  } else {
    Out << "energy of the GPUs\n";
    printPair(Off.Joules, On.Joules, "%.1f J (%.1f to %.1f)\n", "saving", Out);
  }
  printErrors(On.Errors, Out);
  if (!On.FromReference.empty())
    Out << left_justify(std::string(MetricNames[How.Judged]) + " against reference", 28)
        << "exact  approximate\n";
  for (const auto &[Name, Found] : On.FromReference)
    Out << "  " << left_justify(Name, 20)
        << format("%11.3g  %11.3g\n", Off.FromReference.at(Name)[How.Judged], Found[How.Judged]);
  printRegions(Regions, Out);
  for (const auto &[Name, Found] : Off.Errors)
    if (Found[Mismatch] > 0)
      Out << "note: '" << Name << "' differs between exact runs too, by "
          << format("%.3g", Found[How.Judged]) << " (" << MetricNames[How.Judged] << ")\n";
  for (const std::string &Fault : faults(How))
    Out << Fault << '\n';
}

json::Value Comparison::toJson(const Setup &How) const {
  json::Object All{
      {"version", JsonVersion},
      {"command", json::Array(map_range(How.Program, jsonText))},
      {"timed", Timed},
      {"runs", Off.Seconds.size()},
      {"seconds", pairToJson(Off.Seconds, On.Seconds, "speedup")},
      {"joules", whyNoEnergy().empty() ? pairToJson(Off.Joules, On.Joules, "saving") : nullptr},
      {"metric", MetricNames[How.Judged]},
      {"max_error", jsonNumber(How.Bound)},
      {"passed", faults(How).empty()},
      {"errors", errorsToJson(On.Errors)},
      {"errors_between_exact_runs", errorsToJson(Off.Errors)},
      {"regions", Regions}};
  if (!On.FromReference.empty())
    All["against_reference"] = json::Object{{"off", errorsToJson(Off.FromReference)},
                                            {"on", errorsToJson(On.FromReference)}};
  return json::Value(std::move(All));
}

} // namespace approx
