// Each kernel's numbers of teams and threads. A kernel's time depends on its own alone, so one run
// tries a shape on all of them.
#ifndef APPROX_TOOLS_APPROX_TUNE_LAUNCHSEARCH_H
#define APPROX_TOOLS_APPROX_TUNE_LAUNCHSEARCH_H

#include <functional>
#include <map>
#include <string>

namespace approx::tune {

struct OpenNumbers {
  bool Teams, Threads;
};

/// By label: a `launch` clause, and a kernel's seconds.
using Shapes = std::map<std::string, std::string>;
using KernelTimes = std::map<std::string, double>;

/// The runs that it takes at most.
constexpr int LaunchTrials = 8;

/// `Time` gives nothing for a run that fails. Only kernels that gain get a clause.
Shapes searchLaunches(const std::map<std::string, OpenNumbers> &Kernels,
                      const std::function<KernelTimes(const Shapes &)> &Time);

} // namespace approx::tune

#endif
