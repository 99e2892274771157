// Modular powers on the device against GMP, and the errors for bad moduli and settings.
// RUN: %cxx -O2 -I %root/benchmarks %s -lgmp -o %t && %t
#include "Check.h"
#include "modexp/Cases.h"

#include <approx/multiword_power.h>

using namespace modexp;
using approx::PowerSettings;

namespace {

template <int Lanes, int Bits>
std::vector<Unsigned<Bits>> powersOf(const Cases<Bits> &Batch, PowerSettings Settings) {
  std::vector<Unsigned<Bits>> Results(Batch.size());
  approx::powerMod<Lanes>(Batch.size(), Batch.Bases.data(), Batch.Exponents.data(),
                          Batch.Moduli.data(), Results.data(), Settings);
  return Results;
}

template <int Lanes, int Bits> void check(size_t Seeded, PowerSettings Settings) {
  const int Length = Settings.ExponentLength ? Settings.ExponentLength : Bits;
  Cases<Bits> Batch;
  Batch.addEdges(Length);
  Batch.addSeeded(Settings.Method.Window, 0, Seeded);
  EQUAL(Batch.countWrong(powersOf<Lanes>(Batch, Settings).data(), Batch.size(), Length), 0);
}

bool isRefused(const Cases<256> &Batch, PowerSettings Settings, const char *Reason) {
  try {
    powersOf<2>(Batch, Settings);
  } catch (const std::invalid_argument &Error) {
    return strstr(Error.what(), Reason);
  }
  return false;
}

void checkErrors() {
  Cases<256> Batch;
  HOLDS(powersOf<2>(Batch, {}).empty());
  Batch.addSeeded(1, 0, 300);
  HOLDS(isRefused(Batch, {{0}}, "window"));
  HOLDS(isRefused(Batch, {{7}}, "window"));
  HOLDS(isRefused(Batch, {{}, 48}, "team size"));
  HOLDS(isRefused(Batch, {{}, 0}, "team size"));
  HOLDS(isRefused(Batch, {{}, 1024}, "team size"));
  HOLDS(isRefused(Batch, {{}, 32, 257}, "exponent's length"));
  Batch.Moduli[299] = fromGmp<256>(twoTo(255));
  HOLDS(isRefused(Batch, {}, "modulus 299 is even, but Montgomery multiplication needs an odd"));
  Batch.Moduli[0] = {};
  HOLDS(isRefused(Batch, {}, "modulus 0 is zero"));
}

} // namespace

int main() {
  check<2, 256>(10000, {});
  for (int Window = 1; Window <= approx::PowerMethod::WidestWindow; ++Window)
    for (const bool HasSquaring : {false, true})
      check<2, 256>(37, {{Window, HasSquaring}, 32 * Window, HasSquaring ? 256 : 1 + 17 * Window});
  check<1, 64>(1001, {});
  check<8, 1536>(11, {{3}, 64, 20});
  checkErrors();
}
