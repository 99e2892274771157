// Where the visits that find no table build one together. The work comes in phases of errands. A
// visit takes an errand, runs the region for it and hands in the results, and whoever hands in a
// phase's last starts the next. So a visit only ever waits for others that are running.
#ifndef APPROX_RUNTIME_DEVICE_WORKSHOP_H
#define APPROX_RUNTIME_DEVICE_WORKSHOP_H

#include "TablePlan.h"

namespace approx::table {

enum Phase : uint8_t {
  Closed,
  Opening,
  /// Visits run exact, and leave their inputs and results.
  Sampling,
  Measuring,
  /// The table that there is, against the samples.
  Auditing,
  Probing,
  Filling,
  /// Each cell gets a grade, by an exact result inside it.
  Checking,
  /// A cell beside failed ones fails too. Across a pole, one check can pass by chance.
  Spreading,
  /// The new table, against the samples.
  Judging,
};

/// A phase, its number of errands, and one of them, so that one atomic addition takes the next.
struct Errand {
  uint64_t Word;

  APPROX_INLINE static Errand first(Phase Of, uint64_t Count) {
    return {uint64_t(Of) << 56 | Count << 32};
  }
  APPROX_INLINE Phase phase() const { return Phase(Word >> 56); }
  APPROX_INLINE uint32_t count() const { return Word >> 32 & 0xFFFFFF; }
  APPROX_INLINE uint32_t index() const { return uint32_t(Word); }
  APPROX_INLINE bool exists() const { return phase() > Opening && index() < count(); }
};

/// All that a look-up reads of the workshop: where the table is, and the last epoch that it is good
/// for.
struct Gate {
  static constexpr uint32_t Alignment = 128;
  /// In a table's place: visits run exact, and are not even counted.
  static constexpr uint32_t Resting = Alignment;

  uint64_t Word;

  APPROX_INLINE static Gate to(uint32_t Table, uint64_t Until, uint32_t Serial) {
    return {Until << 32 | (Serial & 0xFFF) << 20 | Table / Alignment};
  }
  APPROX_INLINE uint32_t table() const { return (Word & 0xFFFFF) * Alignment; }
  APPROX_INLINE bool holdsIn(uint64_t Epoch) const {
    return uint32_t((Word >> 32) - Epoch) < 1 << 20;
  }
};

/// A grade's errors are at most twice those of the one before, and the first's an eighth of what
/// the user allows. The last is that of a cell that failed.
constexpr int Grades = 7;
/// Before spreading: far beyond the last grade.
constexpr int Broken = Grades + 2;
constexpr uint32_t CellsToSpread = 16;

struct Workshop {
  /// Every look-up reads the `Gate`, so it shares its cache line with nothing that changes.
  uint64_t Way, Apart[15];
  uint64_t Next;
  uint32_t HandedIn;
  /// Visits that ran exact since it closed, and how many of them open it again.
  uint64_t Misses;
  uint64_t Patience;
  /// The exact results that a table may cost.
  double Credit;
  /// Of the last survey: its code, its launch, and a hash of its fixed keys.
  uint64_t Code, Epoch, Context;
  uint32_t Surveys;
  /// For how many more launches it closes next time.
  uint32_t Rest;
  bool IsAudit, IsSameLaunch, HasEarlier, IsUneven, HasStalled;
  int32_t Round;
  double WantedNodes, Nodes;
  /// The table in use, and the room for others in this launch.
  uint32_t Table, Free, End;
  uint64_t RoomEpoch;
  /// Where the draft has its grades before spreading.
  uint32_t Checked;
  /// The samples' errors, by the grades of their cells.
  double Errors[Grades];
  uint32_t Counts[Grades];
  int32_t KeyOf[MostAxes];
  AxisPlan Plans[MostAxes];
  Grid Draft;
  KeyUse DraftUses[MaxScalars];
  Column Columns[MaxScalars];
  /// By the line, then by the result, then by the point.
  double Probes[MostAxes * ProbesPerAxis * MaxScalars];
};

/// Tables lie in two halves of the rest, so that one can be read while the next is built.
constexpr uint32_t FirstHalf =
                       NetworkBytes + (sizeof(Workshop) / Gate::Alignment + 1) * Gate::Alignment,
                   HalfBytes = (SurrogateBytes - FirstHalf) / 2 / Gate::Alignment * Gate::Alignment;

APPROX_INLINE Workshop &workshopIn(char *Memory) {
  return *reinterpret_cast<Workshop *>(Memory + NetworkBytes);
}
template <class T> APPROX_INLINE T peek(const T &Shared) {
  return __atomic_load_n(&Shared, __ATOMIC_RELAXED);
}
template <class T> APPROX_INLINE void post(T &Shared, T Value) {
  __atomic_store_n(&Shared, Value, __ATOMIC_RELAXED);
}

/// One visit's view of its region.
struct Worker {
  ControlBlock &Block;
  const Layout &L;
  const SurrogateInfo &Info;
  double Accuracy;

  APPROX_INLINE Workshop &shop() const { return workshopIn(Block.In.Memory); }
  template <class T> APPROX_INLINE T *at(uint32_t Offset) const {
    return reinterpret_cast<T *>(Block.In.Memory + Offset);
  }
  APPROX_INLINE Column *results() const { return shop().Columns + L.Keys; }
};

} // namespace approx::table

#endif
