#include "Request.h"

#include "clauses/Clauses.h"

#include <nlohmann/json.hpp>

namespace approx::host {

void RegionChoice::replaceClauses(uint32_t Techniques, const double *Given, field::Set Varying,
                                  const std::vector<std::string> &WideNames,
                                  const std::string &OwnNetwork) {
  static const Clauses Defaults;
  Values.assign(Defaults.Values.begin(), Defaults.Values.end());
  Varying &= ~(1U << field::Threads);
  for (unsigned Field = 0; Field < field::Count; ++Field) {
    // Only the host reads the numbers of `idle`, and that of the teams.
    if (!(field::ReadersOf[Field] & Techniques & ~Idle) || Field == field::OnlyKernels ||
        Field == field::Teams)
      continue;
    Variable |= Varying & 1U << Field;
    if (!(Varying >> Field & 1))
      Values[Field] = Given[Field];
    else if (Field == field::History || Field == field::TableSize)
      for (Values[Field] = EnvironmentSizeRoom; Values[Field] < Given[Field];)
        Values[Field] *= 2;
  }
  Values[field::Techniques] = Techniques;
  if (Techniques & Precision)
    Wide = WideNames;
  if (Techniques & MemoModel)
    Network = OwnNetwork;
}

std::string KernelRequest::textFor(const std::map<PointerPath, FloatFormat> &Formats) const {
  nlohmann::json Listed = nlohmann::json::array(), Arrays = nlohmann::json::array();
  for (const RegionChoice &Region : Regions)
    Listed.push_back({{"identity", Region.Identity},
                      {"counts", Region.Counts},
                      {"left_out", Region.IsLeftOut},
                      {"values", Region.Values},
                      {"variable", Region.Variable},
                      {"wide", Region.Wide},
                      {"network", Region.Network}});
  for (const auto &[Path, Format] : Formats)
    if (isNarrow(Format))
      Arrays.push_back({{"path", Path}, {"format", int(Format)}});
  return nlohmann::json{
      {"kernel", Kernel}, {"surrounding", Surrounding}, {"walks", Walks},  {"checks", Checks},
      {"idles", Idles},   {"regions", Listed},          {"arrays", Arrays}}
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace approx::host
