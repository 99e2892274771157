#include "Comparison.h"

#include "llvm/Support/Format.h"

using namespace llvm;

namespace approx {
namespace {

constexpr int JsonVersion = 1;
constexpr const char *LevelNames[] = {"kernels", "device", "process"};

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
    for (const double Error : ArrayRef(Found).take_front(MetricNames.size()))
      Out << format("%11.3g", Error);
  }
  Out << '\n';
}

void printRegions(const std::vector<RegionReport> &Regions, raw_ostream &Out) {
  if (!Regions.empty())
    Out << left_justify("region", 22) << right_justify("visits", 14) << "  approximated\n";
  for (const RegionReport &Region : Regions) {
    if (Region.offers("implicit") && !isActive(Region))
      continue;
    const auto Visits = double(Region.Visits);
    Out << "  " << left_justify(Region.Label, 20)
        << format("%14.0f  %11.1f%%  ", Visits,
                  100 * double(Region.Approximated) / std::max(Visits, 1.0))
        << Region.Clauses << '\n';
    for (const auto &[Cause, Count] : Region.WidenedBy)
      Out << "    " << Count << " widenings by " << Cause << '\n';
    for (const auto &[Array, Cause] : Region.WidenedArrays)
      Out << "    '" << Array << "' was widened by " << Cause << '\n';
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
    Own["absolute"] = jsonNumber(Found[Absolute]);
    All[jsonText(Name)] = std::move(Own);
  }
  return json::Value(std::move(All));
}

} // namespace

bool isActive(const RegionReport &Region) {
  return Region.Clauses != "off" &&
         !(Region.offers("auto") && StringRef(Region.Clauses).contains("auto"));
}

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
    const Bound &Limit = How.Accepted.of(Name);
    if (!isLost(Errors) && !(How.Accepted.errorOf(Name, Errors) <= Limit.Limit))
      Found.push_back(std::string("the ") +
                      (Limit.IsAbsolute ? "absolute" : MetricNames[How.Accepted.Judged]) +
                      " error of '" + Name + "' is above " + Limit.Text);
  }
  if (!Failure.empty())
    Found.push_back(Failure);
  return Found;
}

void Comparison::print(const Setup &How, raw_ostream &Out) const {
  Out << "time of " << Timed << ", median of " << Off.Seconds.size() << " (least to most)\n";
  printPair(Off.Seconds, On.Seconds,
            IsInSeconds ? "%.6f s (%.6f to %.6f)\n" : "%.6f (%.6f to %.6f)\n", "speedup", Out);
  for (const auto &[Name, Slow, Fast] : zip(LevelNames, Off.Levels, On.Levels))
    if (!Slow.empty() && Slow.size() == Fast.size())
      Out << "  " << left_justify(Name, 9)
          << format("%.6f s to %.6f s, %.2fx\n", Spread(Slow).Median, Spread(Fast).Median,
                    gainOf(Slow, Fast).Median);
  if (const std::string Why = whyNoEnergy(); !Why.empty()) {
    Out << "energy: " << Why << '\n';
  } else {
    Out << "energy of the GPUs\n";
    printPair(Off.Joules, On.Joules, "%.1f J (%.1f to %.1f)\n", "saving", Out);
  }
  printErrors(On.Errors, Out);
  if (!On.FromReference.empty())
    Out << left_justify(std::string(MetricNames[How.Accepted.Judged]) + " against reference", 28)
        << "exact  approximate\n";
  for (const auto &[Name, Found] : On.FromReference)
    Out << "  " << left_justify(Name, 20)
        << format("%11.3g  %11.3g\n", Off.FromReference.at(Name)[How.Accepted.Judged],
                  Found[How.Accepted.Judged]);
  printRegions(Regions, Out);
  for (const auto &[Name, Found] : Off.Errors)
    if (Found[Mismatch] > 0)
      Out << "note: '" << Name << "' differs between exact runs too, by "
          << format("%.3g", Found[How.Accepted.Judged]) << " (" << MetricNames[How.Accepted.Judged]
          << ")\n";
  Tested->printGrowth(Out);
  for (const std::string &Warning : Tested->Warnings)
    Out << "warning: " << Warning << '\n';
  for (const std::string &Fault : faults(How))
    Out << Fault << '\n';
  const Spread Gain = gainOf(Off.Seconds, On.Seconds);
  Out << format("Approximation makes it %.2f times as fast, in the time of ", Gain.Median) << Timed
      << (Gain.Least <= 1 && Gain.Most >= 1 ? ", which is within the runs' own spread.\n" : ".\n")
      << Tested->summary();
}

json::Value Comparison::toJson(const Setup &How) const {
  json::Object All{
      {"version", JsonVersion},
      {"command", json::Array(map_range(How.Program, jsonText))},
      {"timed", Timed},
      {"runs", Off.Seconds.size()},
      {"seconds", pairToJson(Off.Seconds, On.Seconds, "speedup")},
      {"joules", whyNoEnergy().empty() ? pairToJson(Off.Joules, On.Joules, "saving") : nullptr},
      {"metric", MetricNames[How.Accepted.Judged]},
      {"max_error", jsonNumber(How.Accepted.General.Limit)},
      {"passed", faults(How).empty()},
      {"errors", errorsToJson(On.Errors)},
      {"errors_between_exact_runs", errorsToJson(Off.Errors)},
      {"regions", Regions},
      {"warnings", json::Array(map_range(Tested->Warnings, jsonText))},
      {"checked", json::Array(map_range(Tested->Checked, jsonText))},
      {"not_checked", json::Array(map_range(Tested->Unchecked, jsonText))}};
  for (const auto &[Name, Slow, Fast] : zip(LevelNames, Off.Levels, On.Levels))
    if (!Slow.empty() && Slow.size() == Fast.size())
      All[std::string(Name) + "_seconds"] = pairToJson(Slow, Fast, "speedup");
  if (const std::optional<GrowthCurve> &Curve = Tested->Growth) {
    json::Array Points;
    for (const auto &[Launch, Error] : Curve->Errors)
      Points.push_back(json::Array{Launch, jsonNumber(Error)});
    All["growth"] =
        json::Object{{"output", jsonText(Curve->Output)}, {"errors", std::move(Points)}};
  }
  if (!On.FromReference.empty())
    All["against_reference"] = json::Object{{"off", errorsToJson(Off.FromReference)},
                                            {"on", errorsToJson(On.FromReference)}};
  return json::Value(std::move(All));
}

} // namespace approx
