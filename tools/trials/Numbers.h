// Reads numbers as programs print them.
#ifndef APPROX_TOOLS_TRIALS_NUMBERS_H
#define APPROX_TOOLS_TRIALS_NUMBERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <istream>

namespace approx {

using NumberSink = llvm::function_ref<void(double)>;

/// Passes over whatever is no number. Returns whether there was any such word.
bool readNumbers(llvm::StringRef Text, NumberSink Found);

/// Also passes over comment lines, and a first line that has words where the second has none.
void readTable(std::istream &File, NumberSink Found);

} // namespace approx

#endif
