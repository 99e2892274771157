// approx_output and the timer: what a run leaves for the tools.
#include "Outputs.h"

#include "DeviceStorage.h"
#include "Energy.h"
#include "Mappings.h"
#include "Messages.h"
#include "Observer.h"
#include "ProcessWide.h"

#include <cerrno>
#include <chrono>
#include <cstring>
#include <mutex>
#include <optional>
#include <unistd.h>
#include <vector>

#pragma GCC visibility push(default)
#include "approx.h"
#pragma GCC visibility pop

namespace approx::host {
namespace {

using Clock = std::chrono::steady_clock;

struct Timer {
  /// Also guards the file of records.
  std::mutex Lock;
  std::optional<Clock::time_point> Start;
  double UncountedAtStart = 0;
  EnergyReading EnergyAtStart;

  static Timer &get() { return processWide<Shared::Timer, Timer>(); }
};

double uncountedSeconds() { return SpecializingTime::totals().Seconds + Observer::pausedSeconds(); }

/// The copy that a kernel used last, for each part of an output that is mapped.
std::vector<std::pair<offload::Place, size_t>> currentCopiesOf(Range Values) {
  std::vector<std::pair<offload::Place, size_t>> Found;
  for (const Mappings::Piece &Part : Mappings::get().piecesOf(Values)) {
    offload::Place From =
        Part.Copies.empty() ? offload::onHost(Part.OnHost.Begin) : Part.Copies.front();
    if (Part.Copies.empty() && offload::deviceCount() && offload::isOutsideHostMemory(From.Address))
      From.Device = offload::resolveDevice(-1);
    Found.emplace_back(From, Part.OnHost.size());
  }
  return Found;
}

/// Does nothing unless APPROX_OUTPUT names a folder.
void record(std::string_view Name, RecordType Type, size_t ValueSize, size_t Count,
            const void *Values) {
  static const std::string &Folder = *new std::string(environment("APPROX_OUTPUT"));
  if (Folder.empty())
    return;
  const std::string Path = Folder + "/" + processName() +
                           (Type >= RecordType::Compiling ? "-specializing" : "") + ".records";
  const Timeline::Span Uncounted(nullptr);
  std::FILE *File = std::fopen(Path.c_str(), "ab");
  const auto Put = [&](const void *Data, size_t Size) {
    if (!File || std::fwrite(Data, 1, Size, File) != Size || std::fflush(File))
      stop("cannot write '" + Path + "', in APPROX_OUTPUT: " + std::strerror(errno));
  };
  if (!File || std::ftell(File) == 0)
    Put(RecordsMagic.data(), RecordsMagic.size());
  const RecordHeader Header = {Type, uint32_t(ValueSize), Name.size(), Count};
  Put(&Header, sizeof Header);
  Put(Name.data(), Name.size());

  constexpr size_t PieceSize = size_t(16) << 20;
  std::vector<char> Piece;
  if (Type > RecordType::Real)
    Put(Values, ValueSize);
  else
    for (const auto &[From, Size] : currentCopiesOf({Values, int64_t(ValueSize * Count)}))
      for (size_t Done = 0; Done < Size; Done += Piece.size()) {
        Piece.resize(std::min(Size - Done, PieceSize));
        copyCurrent(offload::onHost(Piece.data()), From + ptrdiff_t(Done), Piece.size());
        Put(Piece.data(), Piece.size());
      }
  std::fclose(File);
}

} // namespace

/// The caller may hold the locks of `storage`, for which a thread in approx_output may be waiting.
/// So these go into a file of their own, under a lock of the caller's.
void recordSeconds(RecordType Type, double Seconds) {
  record("", Type, sizeof Seconds, 1, &Seconds);
}

} // namespace approx::host

using namespace approx;
using namespace approx::host;

void approx_output_typed(const char *Name, const void *Values, size_t Count, approx_type Type,
                         size_t Size) {
  if (!Name || (!Values && Count))
    stop("approx_output needs a name and values, not a null pointer");
  const bool Known = Size == 4 || Size == 8 || (Type != APPROX_REAL && (Size == 1 || Size == 2));
  if (!Known)
    stop("approx_output: '" + std::string(Name) + "' must hold integers, floats or doubles");
  const std::lock_guard Held(Timer::get().Lock);
  record(Name, RecordType(Type), Size, Count, Values);
}

void approx_timer_start() {
  Timer &Own = Timer::get();
  const std::lock_guard Held(Own.Lock);
  if (environment("APPROX_ENERGY") == "on")
    Own.EnergyAtStart = readEnergy();
  Own.UncountedAtStart = uncountedSeconds();
  Own.Start = Clock::now();
}

void approx_timer_stop() {
  const Clock::time_point Now = Clock::now();
  Timer &Own = Timer::get();
  const std::lock_guard Held(Own.Lock);
  if (!Own.Start)
    stop("approx_timer_stop was called without approx_timer_start");
  const double Uncounted = uncountedSeconds() - Own.UncountedAtStart;
  const double Seconds =
      std::max(std::chrono::duration<double>(Now - *Own.Start).count() - Uncounted, 0.0);
  Own.Start.reset();
  for (const auto &[Device, Joules] :
       Own.EnergyAtStart.empty() ? EnergyReading() : energySince(Own.EnergyAtStart))
    record(Device, RecordType::Joules, sizeof Joules, 1, &Joules);
  record("", RecordType::Seconds, sizeof Seconds, 1, &Seconds);
}
