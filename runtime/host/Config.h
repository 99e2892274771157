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
std::map<std::string, Override> readConfigFile(const std::string &Path);
void checkCompiledIn(const Override &Wanted, const Descriptor &Compiled, const std::string &Where);

/// Reads the numbers of a `memo` that has none into `Values`, and returns a bit for each field.
uint32_t readMemoEnvironment(uint32_t Techniques, double *Values);

/// The value of a variable that sets `Field`, if it is set.
std::optional<double> readNumberVariable(const char *Name, field::Id Field);

} // namespace approx::host

#endif
