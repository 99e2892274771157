// Arrays whose addresses differ by the size of the table of stamps must not wake each other.
// RUN: %cc -O2 %s -o %t && env APPROX_REPORT=%t.json %t
// RUN: python3 %S/Inputs/skipped.py %t.json near=0.4 far=0.85
#include <sys/mman.h>

enum { Count = 1 << 19, Steps = 40, SmallestTable = 1 << 28, Page = 4096 };
static double Busy[Count], Quiet[Count];

int main(void) {
  double *Near = Busy, *Far = Quiet;
#pragma omp target enter data map(to : Near[ : Count])
  // The CPU device's memory comes from the top of the free addresses, a page more than is asked
  // for.
  const size_t Gap = SmallestTable - sizeof Quiet - Page;
  if (mmap(0, Gap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
    return 2;
#pragma omp target enter data map(to : Far[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
#pragma approx idle(1000) label("near")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Near[I] += I < Count / 5 * 2;
#pragma approx idle(1000) label("far")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Far[I] *= 2;
  }
}
