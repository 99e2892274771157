#include "Precompiler.h"

#include "Space.h"
#include "approx/Kernels.h"
#include "clauses/Config.h"
#include "runtime/host/KernelCache.h"
#include "runtime/host/Request.h"
#include "runtime/host/SpecializerProcess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"

#include <set>
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace approx::tune {
namespace {

/// Nothing for a region that is as written.
std::optional<Override> overrideOf(const Settings &Chosen, const std::string &Label) {
  const auto Found = Chosen.find(Label);
  Override Parsed;
  if (Found == Chosen.end() || Found->second == AsWritten ||
      parseOverride("", Found->second, Parsed))
    return std::nullopt;
  return Parsed;
}

host::KernelRequest requestOf(const Activity &Kernel) {
  return {Kernel.Name, 0, (Kernel.Flags & KernelEntry::OwnsSchedule) != 0};
}

FloatFormat formatOf(const Settings &Chosen, const Activity::Binding &Bound) {
  const std::optional<Override> Own = overrideOf(Chosen, Bound.Label);
  if (!Own || !Own->Parsed.has(Storage))
    return FloatFormat::AsWritten;
  const auto Named = Own->Arrays.find(withoutSpaces(Bound.Array));
  return Own->Arrays.empty()          ? Own->Parsed.choice<FloatFormat>(field::StoredAs)
         : Named == Own->Arrays.end() ? FloatFormat::AsWritten
                                      : Named->second;
}

} // namespace

Precompiler::Precompiler(const Measurement &Counted, std::string Folder)
    : Seen(Counted.Seen.value_or(Observed())), Regions(Counted.Regions), Folder(std::move(Folder)) {
  for (unsigned I = 0; I < hardware_concurrency().compute_thread_count(); ++I)
    Workers.emplace_back(&Precompiler::work, this);
}

Precompiler::~Precompiler() {
  {
    const std::lock_guard Held(Lock);
    IsEnding = true;
  }
  Changed.notify_all();
  for (std::thread &Worker : Workers)
    Worker.join();
}

/// As runtime/host/Kernel.cpp would ask. A wrong guess costs only the time.
std::vector<Precompiler::Task> Precompiler::tasksOf(const Activity &Kernel, const Settings &Chosen,
                                                    bool Varying) const {
  if (Kernel.Saved.empty() || Kernel.Flags & KernelEntry::IsOpen)
    return {};
  host::KernelRequest Request = requestOf(Kernel);
  bool Differs = false;
  for (const Activity::Region &Inside : Kernel.Regions) {
    host::RegionChoice &Own = Request.Regions.emplace_back(host::RegionChoice{Inside.Identity});
    std::optional<Override> Wanted = overrideOf(Chosen, Inside.Label);
    for (const RegionReport &Region : Regions)
      if (const json::Array *Values = Region.Offers.getArray("values");
          Values && Wanted && Region.Label == Inside.Label)
        Wanted->Parsed.Values[field::Selected] =
            double(find(*Values, Wanted->Selected) - Values->begin());
    const uint32_t Techniques = Wanted ? Wanted->Parsed.Techniques & Inside.Techniques : 0;
    Request.Idles |= (Techniques & Idle) != 0;
    if (Wanted)
      Own.replaceClauses(Techniques, Wanted->Parsed.Values.data(), Varying ? host::TunedNumbers : 0,
                         Wanted->Wide, hexOf(Wanted->Model.Network));
    Differs |= Techniques || (Wanted && any_of(Regions, [&](const RegionReport &Region) {
                                return Region.Label == Inside.Label && !Region.offers("auto");
                              }));
  }
  if (!Differs)
    Request.Regions.clear();
  std::set<Task> Tasks;
  for (const std::vector<Activity::Binding> &Bound :
       Kernel.Bindings.empty() ? std::vector<std::vector<Activity::Binding>>(1) : Kernel.Bindings) {
    std::map<host::PointerPath, FloatFormat> Formats;
    for (const Activity::Binding &Array : Bound)
      if (const FloatFormat Format = formatOf(Chosen, Array); isNarrow(Format))
        Formats[Array.Path] = Format;
    if (!Kernel.Regions.empty() || !Formats.empty())
      Tasks.insert({&Kernel, Request.textFor(Formats)});
  }
  return {Tasks.begin(), Tasks.end()};
}

uint64_t Precompiler::compile(const Task &Own) const {
  const auto Saved = MemoryBuffer::getFile(Folder + "/" + Own.Kernel->Saved + ".ir");
  std::string Unused;
  const std::string Result =
      !Saved ? "" : host::throughCache(fromHex(Own.Kernel->Saved) + Own.Request, [&] {
        return host::runSpecializer(Own.Kernel->Specializer,
                                    Own.Request + '\n' + (*Saved)->getBuffer().str(), Unused);
      });
  SpecializedHeader Header = {};
  std::memcpy(&Header, Result.data(), std::min(Result.size(), sizeof Header));
  return Header.CodeDigest;
}

void Precompiler::work() {
  // On Linux this is for the thread alone, and for what it starts.
  setpriority(PRIO_PROCESS, gettid(), PRIO_MAX - 1);
  std::unique_lock Held(Lock);
  while (Changed.wait(Held, [&] { return IsEnding || !Queue.empty(); }), !IsEnding) {
    const Task Own = Queue.front();
    Queue.pop_front();
    if (!Digests.emplace(Own, std::nullopt).second)
      continue;
    Held.unlock();
    const uint64_t Digest = compile(Own);
    Held.lock();
    Digests[Own] = Digest;
    Changed.notify_all();
  }
}

void Precompiler::await(std::unique_lock<std::mutex> &Held, const std::function<bool()> &IsDone) {
  const auto Start = std::chrono::steady_clock::now();
  Changed.notify_all();
  Changed.wait(Held, IsDone);
  Waited += std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
}

void Precompiler::foresee(const std::vector<Settings> &Likely, bool Varying) {
  // Where kernels run on the host's cores, or are timed by them, none is idle.
  if (!Seen.HasDeviceClock)
    return;
  const std::lock_guard Held(Lock);
  Queue.clear();
  for (const Settings &Chosen : Likely)
    for (const Activity &Kernel : Seen.Parts)
      append_range(Queue, tasksOf(Kernel, Chosen, Varying));
  Changed.notify_all();
}

void Precompiler::foreseeControls() {
  const std::lock_guard Held(Lock);
  for (const Activity &Kernel : Seen.HasDeviceClock ? ArrayRef(Seen.Parts) : ArrayRef<Activity>())
    for (const Activity::Region &LeftOut : Kernel.Regions) {
      host::KernelRequest Request = requestOf(Kernel);
      for (const Activity::Region &Inside : Kernel.Regions)
        Request.Regions
            .emplace_back(host::RegionChoice{Inside.Identity, false, Inside.Label == LeftOut.Label})
            .replaceClauses(0, nullptr, 0, {}, "");
      if (!Kernel.Saved.empty() && !(Kernel.Flags & KernelEntry::IsOpen))
        Queue.push_back({&Kernel, Request.textFor({})});
    }
  Changed.notify_all();
}

void Precompiler::rest() {
  std::unique_lock Held(Lock);
  Queue.clear();
  await(Held, [&] {
    return all_of(Digests, [](const auto &Entry) { return Entry.second.has_value(); });
  });
}

std::string Precompiler::prepare(const Settings &Chosen, bool Varying) {
  std::vector<Task> Tasks;
  // By label: whether the digests stand for its arithmetic.
  std::map<std::string, bool> IsCompiled;
  for (const Activity &Kernel : Seen.Parts) {
    const std::vector<Task> Own = tasksOf(Kernel, Chosen, Varying);
    append_range(Tasks, Own);
    for (const Activity::Region &Inside : Kernel.Regions)
      IsCompiled.emplace(Inside.Label, true).first->second &= !Own.empty();
  }
  std::unique_lock Held(Lock);
  Queue.insert(Queue.begin(), Tasks.begin(), Tasks.end());
  await(Held, [&] {
    return all_of(Tasks, [&](const Task &Own) { return Digests.count(Own) && Digests[Own]; });
  });

  std::string Code;
  for (const Task &Own : Tasks)
    Code += (*Digests[Own] ? utohexstr(*Digests[Own]) : Own.Request) + "\n";
  for (const auto &[Label, Clauses] : Chosen)
    for (const StringRef Clause : splitClauses(Clauses))
      if (Clause != "off" &&
          !(IsCompiled[Label] && is_contained({"precision", "math", "wide"}, nameOfClause(Clause))))
        Code += Label + " " + Clause.str() + "\n";
  return Code;
}

} // namespace approx::tune
