// Launch shapes, for the exact program and for the winner alike.
#include "Tuner.h"

using namespace llvm;

namespace approx::tune {

static Settings withShapes(Settings Chosen, const Shapes &Added) {
  for (const auto &[Label, Clause] : Added)
    Chosen[Label] = (Chosen[Label] == "off" ? "" : Chosen[Label] + " ") + Clause;
  return Chosen;
}

Settings Tuner::shaped(const Settings &Chosen) {
  std::map<std::string, OpenNumbers> Open;
  // `idle` sizes each launch for the work that is left.
  for (const auto &[Label, Numbers] : OpenLaunches)
    if (Chosen.at(Label) != AsWritten && !StringRef(Chosen.at(Label)).starts_with("idle"))
      Open[Label] = Numbers;
  std::vector<Settings> Likely;
  for (const int Threads : {0, 64, 256, 512, 1024}) {
    Shapes Alike;
    for (const auto &[Label, Numbers] : Open)
      Alike[Label] = "launch(0:" + std::to_string(Numbers.Threads ? Threads : 0) + ")";
    Likely.push_back(withShapes(Chosen, Alike));
  }
  Compiler->foresee(Likely, /*Varying=*/false);
  const Settings Best = withShapes(Chosen, searchLaunches(Open, [&](const Shapes &Tried) {
                                     const Measurement Done =
                                         measureOne({"launch",
                                                     configurationOf(withShapes(Chosen, Tried)),
                                                     0,
                                                     {true, Found.Tested->NeedsWhole}});
                                     KernelTimes Times;
                                     for (const std::string &Label : make_first_range(Open))
                                       if (isWithin(Done) && Done.Seen)
                                         Times[Label] = Done.Seen->secondsOf(Label);
                                     return Times;
                                   }));
  Compiler->rest();
  return Best;
}

void Tuner::shapeExactProgram() {
  if (OpenLaunches.empty() || (ShapedExact = shaped(settingsOf({}))) == settingsOf({}))
    return;
  const std::string Configuration = configurationOf(ShapedExact);
  std::vector<double> Costs;
  for (int Repeat = 0; Repeat < 3; ++Repeat) {
    const Measurement Done = measureOne({"finalist", Configuration, Repeat});
    Costs.push_back(isWithin(Done) ? costOf(Done) : HUGE_VAL);
  }
  if (const double Gain = ExactCost / Spread(Costs).Median; Gain >= LeastGain) {
    Found.GainOfShapes = Gain;
    Found.Attempts.push_back(attemptOf(ShapedExact, measureOne({"finalist", Configuration})));
  }
}

} // namespace approx::tune
