#include "Candidates.h"

#include "approx/Techniques.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace approx::tune {
namespace {

std::vector<std::string> listIn(const json::Object &Offers, StringRef Name) {
  std::vector<std::string> Listed;
  json::Path::Root Unused;
  if (const json::Value *List = Offers.get(Name))
    fromJSON(*List, Listed, Unused);
  return Listed;
}

/// A configuration's line must suit every region with its label.
Offer commonOffer(ArrayRef<RegionReport> Regions, StringRef Label) {
  std::optional<Offer> Common;
  for (const RegionReport &Region : Regions) {
    if (Region.Label != Label)
      continue;
    const json::Object &Offers = Region.Offers;
    Offer Own = {Region.Label,
                 listIn(Offers, "techniques"),
                 listIn(Offers, "fills"),
                 listIn(Offers, "precision"),
                 listIn(Offers, "storage"),
                 int(Offers.getInteger("history").value_or(0)),
                 int(Offers.getInteger("table").value_or(0))};
    Own.Values = listIn(Offers, "values");
    Common = Common.value_or(Own);
    for (const auto List :
         {&Offer::Techniques, &Offer::Values, &Offer::Fills, &Offer::Precisions, &Offer::Storages})
      erase_if(*Common.*List,
               [&](const std::string &Name) { return !is_contained(Own.*List, Name); });
    Common->History = std::min(Common->History, Own.History);
    Common->Table = std::min(Common->Table, Own.Table);
    Common->HasClauses |= !Region.offers("auto");
    Common->LaunchesKernels |= Region.offers("launches_kernels");
  }
  return *Common;
}

void dropFormatsFrom(std::vector<std::string> &Formats, int64_t Size) {
  erase_if(Formats, [&](StringRef Name) {
    return sizeOf(FloatFormat(find(FormatNames, Name) - FormatNames)) >= Size;
  });
}

/// A program of an earlier release tells neither.
struct RealSizes {
  int64_t Computed = 0, Stored = 0;
  /// Of the arrays that every region with the label has.
  std::map<std::string, int64_t> Cells;
};

RealSizes realSizesOf(ArrayRef<RegionReport> Regions, StringRef Label) {
  std::optional<RealSizes> Sizes;
  for (const RegionReport &Region : Regions) {
    if (Region.Label != Label)
      continue;
    RealSizes Own = {Region.Offers.getInteger("widest_real").value_or(INT32_MAX), INT32_MAX, {}};
    json::Path::Root Unused;
    if (const json::Value *Cells = Region.Offers.get("cell_sizes");
        Cells && fromJSON(*Cells, Own.Cells, Unused))
      Own.Stored = *max_element(make_second_range(Own.Cells));
    if (Sizes && Sizes->Cells != Own.Cells)
      Own.Cells.clear();
    Sizes = {std::max(Own.Computed, Sizes ? Sizes->Computed : 0),
             std::max(Own.Stored, Sizes ? Sizes->Stored : 0), Own.Cells};
  }
  return *Sizes;
}

std::vector<std::string> variablesOf(ArrayRef<RegionReport> Regions, StringRef Label) {
  std::optional<std::vector<std::string>> Common;
  for (const RegionReport &Region : Regions) {
    std::vector<std::string> Own;
    if (const json::Array *Listed = Region.Offers.getArray("variables"))
      for (const json::Value &Variable : *Listed)
        Own.push_back(Variable.getAsArray()->front().getAsString()->str());
    if (Region.Label == Label)
      erase_if(*(Common = Common.value_or(Own)),
               [&](const std::string &Name) { return !is_contained(Own, Name); });
  }
  return *Common;
}

} // namespace

std::vector<Offer> offersOf(const Measurement &Counted, const std::string &Label,
                            ArrayRef<std::string> Without) {
  Offer Common = commonOffer(Counted.Regions, Label);
  const RealSizes Sizes = realSizesOf(Counted.Regions, Label);
  erase_if(Common.Techniques, [&](StringRef Name) {
    return is_contained(Without, Name.split('(').first) ||
           (Name == "memo(table)" && is_contained(Without, "table")) ||
           (Name == "memo(model)" && is_contained(Without, "model")) ||
           (Name == "math(fast)" && !Sizes.Computed);
  });
  dropFormatsFrom(Common.Precisions, Sizes.Computed);
  dropFormatsFrom(Common.Storages, Sizes.Stored);
  Common.Variables = variablesOf(Counted.Regions, Label);
  std::vector<Offer> Offers = {Common};
  if (Common.HasClauses || Sizes.Cells.empty() || !Counted.Seen ||
      !is_contained(Common.Techniques, "storage"))
    return Offers;

  std::map<std::pair<std::string, std::string>, int64_t> Bytes;
  for (const Activity &Kernel : Counted.Seen->Parts)
    for (const std::vector<Activity::Binding> &Bound : Kernel.Bindings)
      for (const Activity::Binding &Array : Bound)
        Bytes[{Array.Label, Array.Array}] = Array.Bytes;
  double Total = 0;
  for (const int64_t Size : make_second_range(Bytes))
    Total += double(Size);
  Offers.front().Storages.clear();
  for (const auto &[Name, Cell] : Sizes.Cells) {
    if (!Bytes.count({Label, Name}))
      continue;
    Offers.push_back({Label,
                      {"storage"},
                      {},
                      {},
                      Common.Storages,
                      0,
                      0,
                      false,
                      double(Bytes[{Label, Name}]) / Total,
                      Name});
    dropFormatsFrom(Offers.back().Storages, Cell);
  }
  return Offers;
}

Settings settingsAt(const Point &At, ArrayRef<RegionSpace> Spaces, ArrayRef<RegionReport> Regions) {
  Settings Chosen;
  for (const RegionReport &Region : Regions)
    Chosen[Region.Label] = "off";
  // By the label, and the clause.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> Arrays;
  for (const auto &[Space, Own] : zip(Spaces, At))
    if (Space.Array.empty())
      Chosen[Space.Label] = Space.clausesOf(Own);
    else if (Own.Storage)
      Arrays[{Space.Label, Space.clausesOf(Own)}].push_back(Space.Array);
  for (const auto &[Key, Names] : Arrays) {
    std::string &Clauses = Chosen[Key.first];
    Clauses = (Clauses == "off" ? "" : Clauses + " ") + StringRef(Key.second).drop_back().str() +
              ": " + join(Names, ", ") + ")";
  }
  return Chosen;
}

} // namespace approx::tune
