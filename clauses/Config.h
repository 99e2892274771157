// Clauses from outside the source: configurations, approx_set, and HPAC's variables.
#ifndef APPROX_CLAUSES_CONFIG_H
#define APPROX_CLAUSES_CONFIG_H

#include "clauses/Clauses.h"

#include <map>

namespace approx {

/// What replaces the clauses of the regions with one label.
struct Override {
  /// Such as "tuned.toml:3: label 'price'": how messages about it begin.
  std::string Origin;
  std::string Text;
  /// No technique means "off".
  Clauses Parsed;
  /// The arrays that its `storage` names, by `withoutSpaces`. None means all.
  std::map<std::string, FloatFormat> Arrays = {};
  std::vector<std::string> Wide = {};
};

std::string withoutSpaces(std::string Text);

/// By label.
using Configuration = std::map<std::string, Override>;

/// Each function below returns a message if it fails.
using Fault = std::optional<std::string>;

[[nodiscard]] Fault parseOverride(std::string Origin, std::string Text, Override &Into);
[[nodiscard]] Fault parseConfig(const std::string &Path, std::string_view Text,
                                Configuration &Into);
[[nodiscard]] Fault readConfigFile(const std::string &Path, Configuration &Into);

/// Fails unless the region at `Where` can do what is wanted.
[[nodiscard]] Fault checkOffered(const Override &Wanted, const Descriptor &Offered,
                                 const std::string &Where);

/// Reads those of the `Fields` that HPAC's variables set, and takes the others out of the set.
[[nodiscard]] Fault readEnvironment(field::Set &Fields, double *Values);

} // namespace approx

#endif
