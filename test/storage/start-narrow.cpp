// An array of reals is converted on the host, and has no wide copy until something needs one.
// RUN: %cxx -O1 %s -o %t && env APPROX_REPORT=%t.json %t
// RUN: python3 -c "import json; assert [each['widened_arrays'] for each in json.load(open('%t.json'))['regions'] if each['label'] == 'large'] == [{'Large': {'omp_get_mapped_ptr': 1}}]"
// RUN: echo 'pair = "storage(float: Coarser)"' > %t.toml && not env APPROX_CONFIG=%t.toml %t 2>&1 | FileCheck %s
// CHECK: has no array 'Coarser'; did you mean 'Coarse'?
#include "Check.h"

#include <approx.h>
#include <fstream>
#include <omp.h>
#include <vector>

namespace {

constexpr double Third = 1.0 / 3, FloatThird = 1.0F / 3, HalfThird = 1365.0 / 4096;

struct Holder {
  double *Values;
  int Count;
};
#pragma omp declare mapper(Holder Own) map(Own, Own.Values[0 : Own.Count])

long residentBytes() {
  long Size = 0, Resident = 0;
  std::ifstream("/proc/self/statm") >> Size >> Resident;
  return Resident * 4096;
}

bool isCpuDevice() {
  int Threads = 0;
#pragma omp target map(from : Threads)
#if defined(__NVPTX__) || defined(__AMDGCN__)
  Threads = 0;
#else
  Threads = 1;
#endif
  return Threads;
}

void testLarge() {
  constexpr long Count = (1 << 24) + 5;
  std::vector<double> Values(Count, 1);
  double *Large = Values.data();
  const bool IsOnCpu = isCpuDevice();
  const long Before = residentBytes();
#pragma approx storage(float : Large) label("large")
#pragma omp target data map(Large[0 : Count])
  {
#pragma omp target teams distribute parallel for
    for (long I = 0; I < Count; ++I)
      Large[I] /= 3;
#pragma omp target update from(Large[0 : Count])
    HOLDS(Large[0] == FloatThird && Large[Count - 1] == FloatThird);
    Large[Count - 2] = 5;
#pragma omp target update to(Large[Count - 2 : 1])
    HOLDS(!IsOnCpu || residentBytes() - Before < Count * 6);
    const auto *Wide = static_cast<double *>(omp_get_mapped_ptr(Large, omp_get_default_device()));
    HOLDS(!IsOnCpu || (residentBytes() - Before > Count * 10 && Wide[Count - 2] == 5));
    Values.assign(Count, 0);
  }
  HOLDS(Large[Count / 2] == FloatThird && Large[Count - 2] == 5);
}

/// The thirds that a kernel computes into `Fine` and `Coarse`.
std::pair<double, double> thirds() {
  double Fine[4] = {1, 1, 1, 1}, Coarse[4] = {1, 1, 1, 1},
         Unwritten[4] = {Third, Third, Third, Third};
#pragma approx storage(float : Fine, Unwritten) storage(half : Coarse) label("pair")
#pragma omp target teams distribute parallel for map(Fine, Coarse, Unwritten)
  for (int I = 0; I < 4; ++I) {
    Fine[I] /= 3 + int(Unwritten[I]);
    Coarse[I] /= 3;
  }
  // What no kernel wrote comes back with all its digits.
  HOLDS(Unwritten[3] == Third);
  return {Fine[3], Coarse[3]};
}

/// The last reference is a mapper's, which the runtime must count too.
void testMapper() {
  double Storage[4] = {1, 1, 1, 1}, *Values = Storage;
  Holder Own = {Values, 4};
#pragma approx storage(float : Values)
#pragma omp target enter data map(to : Values[0 : 4])
#pragma omp target enter data map(to : Own)
#pragma omp target exit data map(release : Values[0 : 4])
  HOLDS(omp_target_is_present(Values, omp_get_default_device()));
#pragma omp target
  Values[1] = 7;
#pragma omp target exit data map(from : Own)
  HOLDS(Storage[1] == 7 && !omp_target_is_present(Values, omp_get_default_device()));
}

} // namespace

int main() {
  testLarge();
  HOLDS(thirds() == std::pair(FloatThird, HalfThird));
  approx_set("pair", "storage(half: Fine)");
  HOLDS(thirds() == std::pair(HalfThird, Third));
  approx_set("pair", "storage(float)");
  HOLDS(thirds() == std::pair(FloatThird, FloatThird));
  testMapper();
}
