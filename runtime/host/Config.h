// Clauses that arrive at run time: from APPROX_CONFIG, from approx_set, and HPAC's variables.
#ifndef APPROX_RUNTIME_HOST_CONFIG_H
#define APPROX_RUNTIME_HOST_CONFIG_H

#include "clauses/Clauses.h"

#include <map>

namespace approx::host {

/// What replaces the clauses of the regions with one label.
struct Override {
  /// Such as "tuned.toml:3: label 'price'": how messages about it begin.
  std::string Origin;
  std::string Text;
  /// No technique means "off".
  Clauses Parsed;
};

/// These stop the program at a fault.
Override parseOverride(std::string Origin, std::string Text);
std::map<std::string, Override> parseConfig(const std::string &Path, std::string_view Text);
std::map<std::string, Override> readConfigFile(const std::string &Path);
void checkCompiledIn(const Override &Wanted, const Descriptor &Compiled, const std::string &Where);

/// Reads those of the `Wanted` fields that HPAC's variables set, and returns a bit for each.
uint32_t readEnvironment(uint32_t Wanted, double *Values);

} // namespace approx::host

#endif
