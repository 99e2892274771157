// Converts between an array and its narrow shadow.
#ifndef APPROX_RUNTIME_DEVICE_CONVERSION_H
#define APPROX_RUNTIME_DEVICE_CONVERSION_H

#include "Scalars.h"
#include "approx/NarrowArrays.h"

namespace approx::device {

/// Cells [First, End) of an array. Both addresses are those of cell 0.
struct Conversion {
  char *Wide, *Narrow;
  int64_t First, End;
  ElementLayout Element;
  FloatFormat Format;
  bool Widens;
};

APPROX_INLINE Scalar realOfSize(int Size) {
  return {0, 0, ScalarType::Real, uint8_t(Size), false, false};
}

APPROX_INLINE Scalar narrowReal(FloatFormat Format) {
  Scalar Narrow = realOfSize(sizeOf(Format));
  if (Format == FloatFormat::BFloat16)
    Narrow.Type = ScalarType::BFloat16;
  return Narrow;
}

/// The launch's threads share the cells.
APPROX_INLINE void convert(const Conversion &C) {
  const Scalar Wide = realOfSize(C.Element.CellSize), Narrow = narrowReal(C.Format);
  const int64_t Step = int64_t(lanes::teams()) * lanes::threads();
  for (int64_t Cell = C.First + int64_t(lanes::team()) * lanes::threads() + lanes::thread();
       Cell < C.End; Cell += Step) {
    if (C.Element.Period > 1 && !(C.Element.Reals >> Cell % C.Element.Period & 1))
      continue;
    char *WideCell = C.Wide + Cell * Wide.Size, *NarrowCell = C.Narrow + Cell * Narrow.Size;
    if (C.Widens)
      store(Wide, WideCell, fromDouble(Wide, toDouble(Narrow, load(Narrow, NarrowCell))));
    else
      store(Narrow, NarrowCell, fromDouble(Narrow, toDouble(Wide, load(Wide, WideCell))));
  }
}

} // namespace approx::device

#endif
