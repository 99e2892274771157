#include "Fit.h"

#include "Training.h"

#include <cstdio>
#include <future>
#include <thread>

namespace approx::fit {

std::variant<std::vector<Fitted>, std::string> fitNetworks(Samples Given, double Bound,
                                                           double Effort) {
  const std::vector<int> Widths = {4, 6, 8, 10, 12, 16, 24};
  // The program may pass on less of the error than the region has, or more.
  const double Target = 0.4 * Bound, Nearest = 4 * Bound;
  constexpr double OperationsInSecond = 5e9;
  const auto Prepared = Features::of(std::move(Given));
  if (const auto *Why = std::get_if<std::string>(&Prepared))
    return *Why;

  const size_t Cores = std::max(std::thread::hardware_concurrency(), 1U);
  const double Rounds = std::ceil(double(Widths.size()) / double(Cores));
  std::vector<Fitted> Kept;
  double Least = HUGE_VAL;
  for (size_t First = 0; First < Widths.size() && Least > Target; First += Cores) {
    std::vector<std::future<Fitted>> Running;
    for (size_t I = First; I < std::min(First + Cores, Widths.size()); ++I)
      Running.push_back(std::async(std::launch::async, train,
                                   std::cref(std::get<Features>(Prepared)), Widths[I], Target,
                                   Effort * OperationsInSecond / Rounds));
    for (std::future<Fitted> &Own : Running)
      if (Fitted Done = Own.get(); Done.Error < Least && Least > Target) {
        Least = Done.Error;
        if (Least <= Nearest)
          Kept.insert(Kept.begin(), std::move(Done));
      }
  }
  if (!Kept.empty())
    return Kept;
  char Text[64];
  std::snprintf(Text, sizeof Text, "the best network errs by %.3g%%", 100 * Least);
  return std::isfinite(Least) ? Text : "the budget is too short to train a network of its size";
}

} // namespace approx::fit
