#include "tools/approx-tune/LaunchSearch.h"

#include <cstdio>
#include <gtest/gtest.h>

namespace approx::tune {
namespace {

TEST(LaunchSearch, GivesEachKernelItsOwnBestInFewRuns) {
  int Runs = 0;
  const Shapes Found =
      searchLaunches({{"sum", {true, true}}, {"stream", {false, true}}, {"flat", {true, true}}},
                     [&](const Shapes &Tried) {
                       ++Runs;
                       KernelTimes Times;
                       for (const std::string Label : {"sum", "stream", "flat"}) {
                         int Teams = 0, Threads = 0;
                         if (Tried.count(Label))
                           std::sscanf(Tried.at(Label).c_str(), "launch(%d:%d)", &Teams, &Threads);
                         if (Threads == 1024)
                           return KernelTimes();
                         EXPECT_FALSE(Label == "stream" && Teams);
                         Times[Label] = Label == "sum"      ? 4 - (Teams == 1024) - (Threads == 512)
                                        : Label == "stream" ? 2 - 0.5 * (Threads == 256)
                                                            : 1 - 0.02 * (Threads == 64);
                       }
                       return Times;
                     });
  EXPECT_EQ(Found, (Shapes{{"stream", "launch(0:256)"}, {"sum", "launch(1024:512)"}}));
  EXPECT_EQ(Runs, LaunchTrials);
}

} // namespace
} // namespace approx::tune
