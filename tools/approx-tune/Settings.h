// A choice of clauses for each label, as text.
#ifndef APPROX_TOOLS_APPROX_TUNE_SETTINGS_H
#define APPROX_TOOLS_APPROX_TUNE_SETTINGS_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace approx::tune {

/// The clauses for each label, "off", or `AsWritten`.
using Settings = std::map<std::string, std::string>;

/// The text of a file for APPROX_CONFIG.
std::string configurationOf(const Settings &Chosen);
/// On one line, without the regions that are off.
std::string summaryOf(const Settings &Chosen);

/// Each is a name, and what stands in its parentheses if it has any.
std::vector<llvm::StringRef> splitClauses(llvm::StringRef Text);
llvm::StringRef nameOfClause(llvm::StringRef Clause);

} // namespace approx::tune

#endif
