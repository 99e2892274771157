// Reads numbers as programs print them.
#ifndef APPROX_TOOLS_TRIALS_NUMBERS_H
#define APPROX_TOOLS_TRIALS_NUMBERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <istream>
#include <optional>

namespace approx {

struct TextSink {
  llvm::function_ref<void(double)> Number;
  /// Gets all of one line that is not read as numbers. A comment keeps its mark.
  llvm::function_ref<void(llvm::StringRef)> PassedOver;
};

void readNumbers(llvm::StringRef Text, const TextSink &Found);

/// Also passes over comment lines, and the lines with words that stand above a table.
void readTable(std::istream &File, const TextSink &Found);

inline bool isComment(llvm::StringRef Line) {
  return Line.starts_with("#") || Line.starts_with("!");
}

/// Of two texts that were passed over: the largest relative difference of whatever may be a number
/// in them. Nothing if they differ in more.
std::optional<double> differenceOf(llvm::StringRef Exact, llvm::StringRef Approximate);

} // namespace approx

#endif
