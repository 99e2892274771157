// The file of `memo(model)`. docs/surrogates.md describes its format.
#ifndef APPROX_CLAUSES_MODELFILE_H
#define APPROX_CLAUSES_MODELFILE_H

#include "approx/Surrogates.h"

#include <optional>
#include <string>
#include <string_view>

namespace approx {

/// The functions that return one give a message if they fail.
using Fault = std::optional<std::string>;

struct ModelFile {
  std::string Path;
  /// Of the region that it was fitted to.
  std::string Label;
  uint64_t Code = 0;
  /// Its relative L1 error on samples that the fit did not see.
  double Error = 0;
  /// A `model::Network` and its parts.
  std::string Network;

  [[nodiscard]] Fault read(const std::string &From);
  [[nodiscard]] Fault parse(std::string_view Text);
  [[nodiscard]] Fault checkFits(const std::string &OwnLabel, uint64_t OwnCode) const;
  std::string text() const;
};

/// Fails for a file of more than 1 MiB. `What` is such as "configuration".
[[nodiscard]] Fault readSmallFile(const std::string &Path, const std::string &What,
                                  std::string &Into);

std::string hexOf(std::string_view Bytes);
std::string bytesOf(const std::string &Hex);

} // namespace approx

#endif
