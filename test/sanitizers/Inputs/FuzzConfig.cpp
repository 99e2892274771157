// For libFuzzer: a configuration is refused with its place, or has every number in range.
#include "clauses/Config.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Text, size_t Size) {
  using namespace approx;
  Configuration Read;
  if (const Fault Refusal = parseConfig("file", {Text, Size}, Read)) {
    if (Refusal->rfind("file:", 0) != 0)
      std::abort();
    return 0;
  }
  for (const auto &[Label, Wanted] : Read)
    for (unsigned Field = 0; Field < field::Count; ++Field)
      if (checkRange(field::Id(Field), Wanted.Parsed.Values[Field]))
        std::abort();
  return 0;
}
