// approx_output and the timer: what a run leaves for the tools.
#include "Energy.h"
#include "Messages.h"
#include "Storage.h"
#include "approx/Records.h"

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

std::mutex Lock;
std::optional<Clock::time_point> TimerStart;
/// Never destroyed, since a destructor may stop the timer.
EnergyReading &energyAtStart() {
  static auto *const Reading = new EnergyReading;
  return *Reading;
}

/// Does nothing unless APPROX_OUTPUT names a folder.
void record(std::string_view Name, RecordType Type, size_t ValueSize, size_t Count,
            const void *Values) {
  static const std::string Folder = environment("APPROX_OUTPUT");
  if (Folder.empty())
    return;
  const std::string Path =
      Folder + "/" + std::to_string(rankOfProcess()) + "-" + std::to_string(getpid()) + ".records";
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
  const size_t Size = ValueSize * Count;
  const offload::Place From = Size ? offload::locate(Values) : offload::Place();
  std::vector<char> Piece(std::min(Size, PieceSize));
  for (size_t Done = 0; Done < Size; Done += Piece.size()) {
    Piece.resize(std::min(Size - Done, PieceSize));
    copyCurrent(offload::onHost(Piece.data()), From + ptrdiff_t(Done), Piece.size());
    Put(Piece.data(), Piece.size());
  }
  std::fclose(File);
}

} // namespace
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
  const std::lock_guard Held(Lock);
  record(Name, RecordType(Type), Size, Count, Values);
}

void approx_timer_start() {
  const std::lock_guard Held(Lock);
  if (environment("APPROX_ENERGY") == "on")
    energyAtStart() = readEnergy();
  TimerStart = Clock::now();
}

void approx_timer_stop() {
  const Clock::time_point Now = Clock::now();
  const std::lock_guard Held(Lock);
  if (!TimerStart)
    stop("approx_timer_stop was called without approx_timer_start");
  const double Seconds = std::chrono::duration<double>(Now - *TimerStart).count();
  TimerStart.reset();
  for (const auto &[Device, Joules] :
       energyAtStart().empty() ? EnergyReading() : energySince(energyAtStart()))
    record(Device, RecordType::Joules, sizeof Joules, 1, &Joules);
  record("", RecordType::Seconds, sizeof Seconds, 1, &Seconds);
}
