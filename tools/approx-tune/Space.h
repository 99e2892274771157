// The settings that the tuner chooses among, laid out so that neighbours behave alike.
#ifndef APPROX_TOOLS_APPROX_TUNE_SPACE_H
#define APPROX_TOOLS_APPROX_TUNE_SPACE_H

#include <string>
#include <tuple>
#include <vector>

namespace approx::tune {

/// What all the regions with one label have compiled in, as a report's `offers` spells it.
struct Offer {
  std::string Label;
  std::vector<std::string> Techniques, Fills, Precisions, Storages;
  int History = 0, Table = 0;
  /// It has clauses of its own, which may use run-time values that no configuration can.
  bool HasClauses = false;
  /// Of the exact run's time, or 1 where that is not known. For an array, of all arrays' bytes.
  double Share = 1;
  /// Set where this stands for one array of the label's, which has only `storage`.
  std::string Array = "";
  /// Its arithmetic is to be confined with `only(kernels)`.
  bool LaunchesKernels = false;
  /// Those that `wide` could name.
  std::vector<std::string> Variables = {};
  /// Those of a `choice`, and the paths of the models that were fitted, the most accurate first.
  std::vector<std::string> Values = {}, Models = {};
  /// The relative error that the region's results may roughly have.
  double Accuracy = 1e-3;
};

/// One technique's settings. Each rung skips more than the one before, and so mostly errs more.
struct Ladder {
  /// By variant, then by rung. The variants differ in something else, such as the fill.
  std::vector<std::vector<std::string>> Clauses;
  int FirstVariant = 0, FirstRung = 0;

  int rungs() const { return int(Clauses.front().size()); }
};

/// Indices into a `RegionSpace`. All zeros are "off".
struct Choice {
  int Technique = 0, Variant = 0, Rung = 0, Arithmetic = 0, Storage = 0;
  /// Of `Variables`, in order.
  std::vector<int> Wide = {};

  /// Keeps the formats.
  void dropTechnique() { Technique = Variant = Rung = 0; }

  auto key() const { return std::tie(Technique, Variant, Rung, Arithmetic, Storage, Wide); }
  bool operator<(const Choice &Other) const { return key() < Other.key(); }
  bool operator==(const Choice &Other) const { return key() == Other.key(); }
};

/// A choice for each region.
using Point = std::vector<Choice>;

/// Stands for a region that the configuration leaves out.
constexpr const char *AsWritten = "as written";

struct RegionSpace {
  explicit RegionSpace(const Offer &Offered);

  std::string Label, Array;
  double Share;
  /// The first of each is empty.
  std::vector<Ladder> Techniques;
  /// Of `Techniques`, or 0.
  int IdleLadder = 0;
  /// Its ladders are then its values, which may well be exact.
  bool IsChoice;
  std::vector<std::string> Arithmetics, Storages;
  std::vector<std::string> Variables;

  bool isAsWritten(const Choice &C) const {
    return Techniques[C.Technique].Clauses[0][0] == AsWritten;
  }
  bool holds(const Choice &C) const;
  std::string clausesOf(const Choice &C) const;
  std::vector<Choice> allChoices() const;
};

} // namespace approx::tune

#endif
