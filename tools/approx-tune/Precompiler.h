// Specializes kernels into the cache before the trials that need them, on all idle cores. It also
// tells which settings come to the same machine code.
#ifndef APPROX_TOOLS_APPROX_TUNE_PRECOMPILER_H
#define APPROX_TOOLS_APPROX_TUNE_PRECOMPILER_H

#include "Settings.h"
#include "tools/trials/Trial.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace approx::tune {

class Precompiler {
public:
  /// `Counted` is a run that has exported its saved IR to the folder.
  Precompiler(const Measurement &Counted, std::string Folder);
  ~Precompiler();

  /// Starts on these, in the place of what it was to do next. `Varying` is as
  /// APPROX_NUMBERS=variable.
  void foresee(const std::vector<Settings> &Likely, bool Varying);
  /// The same for the kernels that leave a region's work out.
  void foreseeControls();
  /// Waits for the kernels. Settings with the same result run the same code on the same data.
  std::string prepare(const Settings &Chosen, bool Varying);
  /// Leaves the cores alone from here on, until it is asked again.
  void rest();

  /// What `prepare` and `rest` have taken, in seconds.
  double waited() const { return Waited; }

private:
  struct Task {
    const Activity *Kernel;
    std::string Request;

    bool operator<(const Task &Other) const { return Request < Other.Request; }
  };

  const Observed Seen;
  const std::vector<RegionReport> Regions;
  const std::string Folder;
  double Waited = 0;

  std::mutex Lock;
  std::condition_variable Changed;
  std::deque<Task> Queue;
  /// The digest of each that was started: nothing while it runs, and 0 if it failed.
  std::map<Task, std::optional<uint64_t>> Digests;
  bool IsEnding = false;
  std::vector<std::thread> Workers;

  std::vector<Task> tasksOf(const Activity &Kernel, const Settings &Chosen, bool Varying) const;
  uint64_t compile(const Task &Own) const;
  void work();
  void await(std::unique_lock<std::mutex> &Held, const std::function<bool()> &IsDone);
};

} // namespace approx::tune

#endif
