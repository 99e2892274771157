// Clauses from outside the source: configurations, approx_set, and HPAC's variables.
#ifndef APPROX_CLAUSES_CONFIG_H
#define APPROX_CLAUSES_CONFIG_H

#include "clauses/Clauses.h"
#include "clauses/ModelFile.h"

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
  /// The value in its `choice`.
  std::string Selected = "";
  /// With no path, the tuner asks for samples.
  ModelFile Model = {};
};

std::string withoutSpaces(std::string Text);

/// By label.
using Configuration = std::map<std::string, Override>;

/// A model's path starts from `Folder`.
[[nodiscard]] Fault parseOverride(std::string Origin, std::string Text, Override &Into,
                                  const std::string &Folder = "");
[[nodiscard]] Fault parseConfig(const std::string &Path, std::string_view Text,
                                Configuration &Into);
[[nodiscard]] Fault readConfigFile(const std::string &Path, Configuration &Into);

/// Fails unless the region at `Where` can do what is wanted.
[[nodiscard]] Fault checkOffered(const Override &Wanted, const Descriptor &Offered,
                                 const std::string &Where);

/// Those of a `choice`: each one's number, and its spelling.
using ValueList = std::vector<std::pair<std::string, std::string>>;
/// Sets `Index` to the value that is spelled so, or that is the same number.
[[nodiscard]] Fault findValue(const std::string &Wanted, const ValueList &Listed, double &Index);

/// Reads those of the `Fields` that HPAC's variables set, and takes the others out of the set.
[[nodiscard]] Fault readEnvironment(field::Set &Fields, double *Values);

} // namespace approx

#endif
