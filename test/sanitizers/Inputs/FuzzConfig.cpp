// For libFuzzer: a configuration is refused with its place, or has every number in range.
#include "runtime/host/Config.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Text, size_t Size) {
  using namespace approx;
  try {
    for (const auto &[Label, Wanted] : host::parseConfig("file", {Text, Size}))
      for (unsigned Field = 0; Field < field::Count; ++Field)
        if (checkRange(field::Id(Field), Wanted.Parsed.Values[Field]))
          std::abort();
  } catch (const std::string &Message) {
    if (Message.rfind("file:", 0) != 0)
      std::abort();
  }
  return 0;
}
