// approx-compare: runs a program with approximation off and on, and prints what it gains and loses.
#include "Metrics.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace llvm;
using namespace approx;

namespace {

constexpr int OverBound = 1, Failed = 2;

cl::OptionCategory Category("Options");
cl::list<std::string> Command(cl::Positional, cl::OneOrMore, cl::desc("-- command..."),
                              cl::cat(Category));
cl::opt<unsigned> Runs("runs", cl::init(5), cl::desc("Timed runs of each kind (default 5)"),
                       cl::cat(Category));
cl::opt<std::string>
    MaxError("max-error", cl::value_desc("bound"),
             cl::desc("End with status 1 if an output's error is above this, such as 0.1% or 1e-3"),
             cl::cat(Category));
cl::opt<Metric>
    Chosen("metric", cl::init(L1), cl::desc("The error that --max-error bounds"),
           cl::values(clEnumValN(L1, "l1", "sum |a - e| / sum |e| (the default)"),
                      clEnumValN(L2, "l2", "the same with Euclidean norms"),
                      clEnumValN(Mape, "mape", "the mean of |a - e| / |e|"),
                      clEnumValN(Max, "max", "max |a - e| / max |e|"),
                      clEnumValN(Mismatch, "mismatch", "the share of values that differ")),
           cl::cat(Category));

ExitOnError OrExit("approx-compare: error: ", Failed);

double readBound(StringRef Text) {
  const double Scale = Text.consume_back("%") ? 0.01 : 1;
  double Bound = 0;
  if (Text.getAsDouble(Bound) || !(Bound >= 0))
    OrExit(createStringError("--max-error takes a number such as 0.1% or 1e-3, not '" + MaxError +
                             "'"));
  return Bound * Scale;
}

struct Spread {
  explicit Spread(std::vector<double> Values) {
    sort(Values);
    Least = Values.front();
    Most = Values.back();
    Median = (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
  }

  double Least, Median, Most;
};

void printTimes(const std::vector<double> &Off, const std::vector<double> &On, bool UsedTimer) {
  const Spread Exact(Off), Approximate(On);
  std::vector<double> Ratios;
  for (const auto &[Slow, Fast] : zip(Off, On))
    Ratios.push_back(Slow / Fast);
  const Spread Gain(Ratios);
  outs() << "time of " << (UsedTimer ? "the program's timer" : "the whole process")
         << ", median of " << Off.size() << " (least to most)\n"
         << format("  off      %.6f s (%.6f to %.6f)\n", Exact.Median, Exact.Least, Exact.Most)
         << format("  on       %.6f s (%.6f to %.6f)\n", Approximate.Median, Approximate.Least,
                   Approximate.Most)
         << format("  speedup  %.2fx (%.2f to %.2f)\n", Exact.Median / Approximate.Median,
                   Gain.Least, Gain.Most);
}

void printErrors(const std::map<std::string, Errors> &Outputs) {
  if (Outputs.empty())
    return;
  outs() << left_justify("error of", 22);
  for (const char *Name : MetricNames)
    outs() << right_justify(Name, 11);
  for (const auto &[Name, Found] : Outputs) {
    outs() << "\n  " << left_justify(Name, 20);
    for (const double Error : Found)
      outs() << format("%11.3g", Error);
  }
  outs() << '\n';
}

void printRegions(const json::Array &Regions) {
  if (!Regions.empty())
    outs() << left_justify("region", 22) << right_justify("visits", 14) << "  approximated\n";
  for (const json::Value &Entry : Regions) {
    const json::Object &Region = *Entry.getAsObject();
    const double Visits = Region.getNumber("visits").value_or(0);
    outs() << "  " << left_justify(Region.getString("label").value_or(""), 20)
           << format("%14.0f  %11.1f%%  ", Visits,
                     100 * Region.getNumber("approximated").value_or(0) / std::max(Visits, 1.0))
           << Region.getString("clauses").value_or("") << '\n';
  }
}

void keepWorst(std::map<std::string, Errors> &Worst, const std::map<std::string, Errors> &Found) {
  for (const auto &[Name, Own] : Found)
    for (int I = 0; I < MetricCount; ++I)
      Worst[Name][I] = std::max(Worst[Name][I], Own[I]);
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &Out) { Out << "ApproxOffload " APPROX_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(Argc, Argv, "runs a program with approximation off and on\n",
                                   &errs()))
    return Failed;
  const double Bound = MaxError.getNumOccurrences() ? readBound(MaxError) : HUGE_VAL;
  if (Runs == 0)
    OrExit(createStringError("--runs must be at least 1"));

  // Counting visits takes time, so it is done in the run that warms up.
  const json::Array Regions = OrExit(Trial::run(Command, Trial::Mode::OnWithReport)).Regions;
  const Trial Reference = OrExit(Trial::run(Command, Trial::Mode::Off));
  std::vector<double> Off = {Reference.Seconds}, On;
  std::map<std::string, Errors> Worst, Noise;
  while (On.size() < Runs) {
    const bool Exact = Off.size() == On.size();
    const Trial Next = OrExit(Trial::run(Command, Exact ? Trial::Mode::Off : Trial::Mode::On));
    (Exact ? Off : On).push_back(Next.Seconds);
    keepWorst(Exact ? Noise : Worst, OrExit(compareOutputs(Reference, Next)));
  }

  printTimes(Off, On, Reference.UsedTimer);
  printErrors(Worst);
  printRegions(Regions);
  for (const auto &[Name, Found] : Noise)
    if (Found[Mismatch] > 0)
      outs() << "note: '" << Name << "' differs between exact runs too, by "
             << format("%.3g", Found[Chosen]) << " (" << MetricNames[Chosen] << ")\n";

  if (Worst.empty() && MaxError.getNumOccurrences())
    OrExit(createStringError(
        "the program names no result with approx_output, so no error can be bounded"));
  int Status = 0;
  for (const auto &[Name, Found] : Worst)
    if (!(Found[Chosen] <= Bound)) {
      outs() << "the " << MetricNames[Chosen] << " error of '" << Name << "' is above " << MaxError
             << '\n';
      Status = OverBound;
    }
  return Status;
}
