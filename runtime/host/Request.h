// What is asked of the specializer, as tools/approx-specialize/Request.cpp reads it. The text is
// also the cache's key, so the tuner builds it with this same code to compile ahead.
#ifndef APPROX_RUNTIME_HOST_REQUEST_H
#define APPROX_RUNTIME_HOST_REQUEST_H

#include "approx/Contract.h"

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace approx::host {

/// The way to a pointer: a parameter's position, and then the offset of each member.
using PointerPath = std::vector<int32_t>;

/// Those that APPROX_NUMBERS=variable leaves to run time. The others shape the code.
constexpr field::Set TunedNumbers =
    field::Numbers & ~(1U << field::History | 1U << field::TableSize | 1U << field::Tables |
                       1U << field::Grain | 1U << field::Teams | 1U << field::Threads);

struct RegionChoice {
  uint64_t Identity;
  bool Counts = false, IsLeftOut = false;
  /// Without them it is as written.
  std::vector<double> Values = {};
  field::Set Variable = 0;
  std::vector<std::string> Wide = {};
  std::string Network = "";

  /// Takes only what these techniques read, so that clauses with the same code make the same
  /// request.
  void replaceClauses(uint32_t Techniques, const double *Given, field::Set Varying,
                      const std::vector<std::string> &WideNames, const std::string &OwnNetwork);

  auto key() const {
    return std::tie(Identity, Counts, IsLeftOut, Values, Variable, Wide, Network);
  }
  bool operator<(const RegionChoice &Other) const { return key() < Other.key(); }
};

struct KernelRequest {
  std::string Kernel;
  uint32_t Surrounding = 0;
  bool Walks = false, Checks = false, Idles = false;
  std::vector<RegionChoice> Regions = {};

  std::string textFor(const std::map<PointerPath, FloatFormat> &Formats) const;
};

} // namespace approx::host

#endif
