// The results as one HTML page, with no script and nothing to fetch.
#include "Findings.h"
#include "tools/trials/Profile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace approx::tune {
namespace {

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>approx-tune</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #1c2430; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: .25rem .6rem; border-bottom: 1px solid #dde2e8; vertical-align: top; }
code { overflow-wrap: anywhere; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
tr.over { color: #6b7480; }
.warning { border-left: 4px solid #c2410c; padding-left: .6rem; }
svg { width: 100%; font-size: 13px; }
.grid { stroke: #e6eaef; } .bound { stroke: #c2410c; stroke-dasharray: 5 4; } .front { fill: none; stroke: #1d4ed8; }
circle.within { fill: #1d4ed8; fill-opacity: .6; } circle.over { fill: none; stroke: #6b7480; }
.winner { fill: none; stroke: #15803d; stroke-width: 3; }
</style>
)";

std::string escaped(StringRef Text) {
  std::string Result;
  raw_string_ostream Out(Result);
  printHTMLEscaped(jsonText(Text), Out);
  return Result;
}

/// Error runs rightward by decades. Errors below the first decade, zero among them, lie on its
/// line.
class Plot {
public:
  Plot(const Findings &Found, double Bound) : Found(Found), Bound(Bound) {
    for (const Findings::Attempt &A : Found.Attempts)
      if (A.Failure.empty() && std::isfinite(A.Error))
        Points.push_back(&A);
    sort(Points, [](const auto *A, const auto *B) { return A->Error < B->Error; });
    const int Centre = Bound > 0 ? int(std::floor(std::log10(Bound))) : -6;
    First = Centre - 5;
    Last = Centre + 3;
    for (const Findings::Attempt *A : Points)
      Top = std::max(Top, 1.05 * A->Gain);
    Top = std::max(Top, Found.Gain ? 1.05 * Found.Gain->Median : 0);
  }

  void draw(raw_ostream &Out) const {
    Out << formatv(R"(<svg viewBox="0 0 {0} {1}" role="img" aria-label="{2} against error">)",
                   Right + 45, Bottom + 50, Found.GainName);
    drawAxes(Out);
    Out << R"(<path class="front" d=")" << formatv("M{0} {1}", Left, y(1));
    double Best = 1;
    for (const Findings::Attempt *A : Points)
      if (A->Gain > Best)
        Out << formatv("H{0}V{1}", x(A->Error), y(Best = A->Gain));
    Out << formatv(R"(H{0}"/>)", Right);
    for (const Findings::Attempt *A : Points)
      Out << formatv(
          R"(<circle class="{0}" cx="{1}" cy="{2}" r="4"><title>{3:f2}x at {4}: {5}</title></circle>)",
          A->Error <= Bound ? "within" : "over", x(A->Error), y(A->Gain), A->Gain,
          percent(A->Error), escaped(summaryOf(A->Tried)));
    if (Found.Gain)
      Out << formatv(R"(<circle class="winner" cx="{0}" cy="{1}" r="9"/>)", x(Found.Error),
                     y(Found.Gain->Median));
    Out << "</svg>\n";
  }

private:
  static constexpr int Left = 60, Right = 870, Ceiling = 20, Bottom = 380;

  const Findings &Found;
  const double Bound;
  std::vector<const Findings::Attempt *> Points;
  int First, Last;
  double Top = 1.2;

  double x(double Error) const {
    return Left +
           (Right - Left) * std::clamp((std::log10(Error) - First) / (Last - First), 0.0, 1.0);
  }
  double y(double Gain) const { return Bottom - (Bottom - Ceiling) * Gain / Top; }

  void drawAxes(raw_ostream &Out) const {
    const auto Label = [&](double X, double Y, StringRef Anchor, const std::string &Text) {
      Out << formatv(R"(<text x="{0}" y="{1}" text-anchor="{2}">{3}</text>)", X, Y, Anchor, Text);
    };
    for (int Decade = First; Decade <= Last; ++Decade) {
      const double At = x(std::pow(10, Decade));
      Out << formatv(R"(<path class="grid" d="M{0} {1}V{2}"/>)", At, Ceiling, Bottom);
      Label(At, Bottom + 18, "middle",
            (Decade == First  ? "≤ "
             : Decade == Last ? "≥ "
                              : "") +
                percent(std::pow(10, Decade)));
    }
    const double Step = std::exp2(std::ceil(std::log2(Top / 8)));
    for (double Gain = 0; Gain < Top; Gain += Step) {
      Out << formatv(R"(<path class="grid" d="M{0} {1}H{2}"/>)", Left, y(Gain), Right);
      Label(Left - 8, y(Gain) + 4, "end", formatv("{0}x", format("%g", Gain)));
    }
    Out << formatv(R"(<path class="bound" d="M{0} {1}V{2}"/>)", x(Bound), Ceiling, Bottom);
    Label(x(Bound), Ceiling - 6, "middle", "bound");
    Label(Left, Ceiling - 6, "middle", Found.GainName);
    Label(0.5 * (Left + Right), Bottom + 42, "middle", "error");
  }
};

/// Both axes go by decades, so that a power of the run's length is a straight line.
void drawGrowth(const GrowthCurve &Curve, const Bounds &Accepted, raw_ostream &Out) {
  constexpr double Left = 90, Right = 860, Ceiling = 20, Bottom = 220;
  const double Bound = Accepted.main().Limit;
  double Least = Bound > 0 ? Bound / 10 : 1e-16, Most = 10 * Least;
  for (const double Error : make_second_range(Curve.Errors)) {
    Least = Error > 0 ? std::min(Least, Error) : Least;
    Most = std::isfinite(Error) ? std::max(Most, Error) : Most;
  }
  const auto First = double(Curve.Errors.begin()->first),
             Last = double(Curve.Errors.rbegin()->first);
  const auto X = [&](int64_t Launch) {
    return Left + (Right - Left) * std::log(double(Launch) / First) / std::log(Last / First);
  };
  const auto Y = [&](double Error) {
    return Bottom - (Bottom - Ceiling) * std::log(std::clamp(Error, Least, Most) / Least) /
                        std::log(Most / Least);
  };
  Out << "<h2>Growth</h2><p>The error of <code>" << escaped(Curve.Output)
      << "</code> after so many launches of <code>" << escaped(Curve.Clock)
      << R"(</code>.<svg viewBox="0 0 915 250" role="img" aria-label="error against launches">)"
      << formatv(
             R"(<path class="bound" d="M{0} {1}H{2}"/><text x="{3}" y="{1}" text-anchor="end">bound</text>)",
             Left, Y(Bound), Right, Left - 8)
      << R"(<polyline class="front" points=")";
  for (const auto &[Launch, Error] : Curve.Errors)
    Out << formatv("{0},{1} ", X(Launch), Y(Error));
  Out << R"("/>)";
  for (const auto &[Launch, Error] : Curve.Errors)
    Out << formatv(
        R"(<text x="{0}" y="{1}" text-anchor="middle">{2}</text><text x="{0}" y="242" text-anchor="middle">{3}</text>)",
        X(Launch), Y(Error) - 8, Accepted.show(Error), Launch);
  Out << "</svg>\n";
}

void listProfile(const Observed &Seen, raw_ostream &Out) {
  Out << R"(<h2>Profile</h2><table><tr><th>Kernel or transfer<th class="number">Share of the device's time)"
         R"(<th class="number">Launches<th>Bound by<th class="number">Gain at most)"
      << '\n';
  for (const ProfileRow &Row : profileOf(Seen))
    Out << formatv(
               R"(<tr><td>{0}<td class="number">{1}<td class="number">{2}<td>{3}<td class="number">{4:f2}x)",
               escaped(Row.Title), percent(Row.Share), Row.Launches ? itostr(Row.Launches) : "",
               Row.Limit, Row.mostGain())
        << '\n';
  Out << "</table>\n";
}

std::string numberCells(const std::optional<Findings::Attempt> &A) {
  if (!A || !A->Failure.empty())
    return R"(<td class="number"><td class="number">)";
  return formatv(R"(<td class="number">{0:f2}x<td class="number">{1})", A->Gain, percent(A->Error));
}

} // namespace

std::string Findings::page(const Setup &How) const {
  std::string Text = Head;
  raw_string_ostream Out(Text);
  Out << "<h1>approx-tune</h1>\n<p><code>" << escaped(quoteCommand(How.Program))
      << "</code>\n<p><strong>" << escaped(verdict(How)) << "</strong>\n";
  for (const std::string &Warning : Tested->Warnings)
    Out << R"(<p class="warning">Warning: )" << escaped(Warning) << ".\n";
  for (const std::string &Sentence : wideStatements())
    Out << "<p>" << escaped(Sentence) << '\n';
  const std::string Sentences = summary(How);
  for (const StringRef Sentence : split(StringRef(Sentences).trim(), '\n'))
    Out << "<p>" << escaped(Sentence) << '\n';
  Plot(*this, How.Accepted.main().Limit).draw(Out);
  Out << "<p>Each dot is one run, filled if it is within the bound. The line is the best seen up "
         "to each error, and the ring is the winner.\n";
  if (Tested->Growth)
    drawGrowth(*Tested->Growth, How.Accepted, Out);
  if (Profile && Profile->seconds(true) > 0)
    listProfile(*Profile, Out);

  Out << formatv(
             R"(<h2>Regions</h2><table><tr><th>Label<th>Directive<th class="number">Share of time)"
             R"(<th class="number">Alone: {0}<th class="number">error)",
             GainName)
      << '\n';
  for (const RegionReport &Region : Regions) {
    const Part &Own = Parts.at(Region.Label);
    const std::string Directive = join(directivesFor(Region), "\n");
    Out << formatv(
               R"(<tr><td>{0}<td><code>{1}</code><br><small>{2}</small><td class="number">{3}{4})",
               escaped(Region.Label), escaped(Directive.empty() ? "off" : Directive),
               escaped(Region.Location), Own.Share > 0 ? percent(Own.Share) : "",
               numberCells(Own.Alone))
        << '\n';
  }
  Out << formatv(
             R"(</table><h2>Trials</h2><table><tr><th class="number">#<th class="number">{0}<th class="number">error<th>Settings)",
             GainName)
      << '\n';
  for (const auto &[Index, A] : enumerate(Attempts))
    Out << formatv(R"(<tr class="{0}"><td class="number">{1}{2}<td><code>{3}</code>{4})",
                   A.Failure.empty() && How.Accepted.holds(A.Error) ? "within" : "over", Index + 1,
                   numberCells(A), escaped(summaryOf(A.Tried)),
                   A.Failure.empty() ? "" : "<br>failed: " + escaped(A.Failure))
        << '\n';
  Out << "</table></html>\n";
  return Text;
}

} // namespace approx::tune
