// One run of the outputs of `every`, in one memory, and its saved values. It touches none of the
// bytes between them, which may be another thread's.
#ifndef APPROX_RUNTIME_HOST_SAVEDRUN_H
#define APPROX_RUNTIME_HOST_SAVEDRUN_H

#include "Offload.h"
#include "device/Scalars.h"

#include <vector>

namespace approx::host {

/// Its stride is positive.
struct TypedRun {
  Scalar Type;
  Run Where;

  size_t extent() const { return (Where.Count - 1) * Where.Stride + Type.Size; }
};

class SavedRun {
public:
  /// `Live` is the first element's copy. `Copier` is a kernel for runs with gaps, or null.
  SavedRun(const TypedRun &Outputs, offload::Place Live, void *Copier)
      : Outputs(Outputs), Live(Live), Copier(Copier), Packed{Live.Device} {}
  SavedRun(const SavedRun &) = delete;
  ~SavedRun();

  /// The outputs may have been mapped anew.
  void moveTo(char *Address) { Live.Address = Address; }

  /// For increments: before the statement runs.
  void prepare() { Values = fetch(); }
  void save();
  void restore();

private:
  const TypedRun Outputs;
  offload::Place Live;
  void *const Copier;
  /// The values without gaps, in the same memory. Increments are kept on the host instead.
  offload::Place Packed;
  std::vector<char> Values;

  size_t packedSize() const { return Outputs.Where.Count * Outputs.Type.Size; }
  void move(bool Restores);
  std::vector<char> fetch();
};

} // namespace approx::host

#endif
