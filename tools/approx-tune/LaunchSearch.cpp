#include "LaunchSearch.h"

#include <array>

namespace approx::tune {

Shapes searchLaunches(const std::map<std::string, OpenNumbers> &Kernels,
                      const std::function<KernelTimes(const Shapes &)> &Time) {
  constexpr double LeastGain = 1.05;
  /// Teams and threads, or 0.
  using Numbers = std::array<int, 2>;
  // The last gives each thread one iteration, since the runtime starts no team without work.
  constexpr Numbers Steps[LaunchTrials - 1] = {{512, 0}, {1024, 0}, {1 << 24, 0}, {0, 64},
                                               {0, 256}, {0, 512},  {0, 1024}};
  const auto ShapesOf = [](const std::map<std::string, Numbers> &All) {
    Shapes Made;
    for (const auto &[Label, Own] : All)
      if (Own != Numbers())
        Made[Label] = "launch(" + std::to_string(Own[0]) + ":" + std::to_string(Own[1]) + ")";
    return Made;
  };

  std::map<std::string, Numbers> Best;
  KernelTimes Least = Kernels.empty() ? KernelTimes() : Time({});
  for (const auto [Teams, Threads] : Steps) {
    std::map<std::string, Numbers> Tried;
    for (const auto &[Label, Open] : Kernels)
      if (Teams ? Open.Teams : Open.Threads)
        Tried[Label] = {Teams ? Teams : Best[Label][0], Threads};
    for (const auto &[Label, Seconds] : Tried.empty() ? KernelTimes() : Time(ShapesOf(Tried)))
      if (Tried.count(Label) && LeastGain * Seconds < Least[Label]) {
        Least[Label] = Seconds;
        Best[Label] = Tried[Label];
      }
  }
  return ShapesOf(Best);
}

} // namespace approx::tune
