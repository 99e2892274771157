#include "ModelFile.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace approx {
namespace {

constexpr int ModelVersion = 1;

std::string checksumOf(const ModelFile &Own) {
  return std::to_string(XXH64(Own.Network.data(), Own.Network.size(), Own.Code));
}

/// A kernel indexes its arrays by these numbers.
bool isWhole(const std::string &Bytes) {
  const auto *N = reinterpret_cast<const model::Network *>(Bytes.data());
  const auto IsUpTo = [](int32_t Count, int Most) { return Count >= 0 && Count <= Most; };
  return Bytes.size() >= sizeof *N && IsUpTo(N->Keys, MaxScalars) &&
         IsUpTo(N->Results, model::MostOutputs) && IsUpTo(N->Inputs, model::MostInputs) &&
         IsUpTo(N->Width, model::MostWidth) && Bytes.size() == N->size() &&
         std::all_of(N->uses(), N->uses() + N->Keys,
                     [&](const model::KeyUse &Use) { return Use.Input < N->Inputs; });
}

} // namespace

std::string hexOf(std::string_view Bytes) {
  std::string Text;
  for (const unsigned char Byte : Bytes)
    Text += {"0123456789abcdef"[Byte >> 4], "0123456789abcdef"[Byte & 15]};
  return Text;
}

std::string bytesOf(const std::string &Hex) {
  std::string Bytes;
  for (size_t I = 0; I + 1 < Hex.size(); I += 2) {
    uint8_t Byte = 0;
    std::from_chars(&Hex[I], &Hex[I + 2], Byte, 16);
    Bytes += char(Byte);
  }
  return Bytes;
}

Fault readSmallFile(const std::string &Path, const std::string &What, std::string &Into) {
  constexpr size_t MostBytes = size_t(1) << 20;
  Into.resize(MostBytes + 1);
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> File(std::fopen(Path.c_str(), "rb"),
                                                              std::fclose);
  if (File)
    Into.resize(std::fread(Into.data(), 1, Into.size(), File.get()));
  if (!File || std::ferror(File.get()))
    return "cannot read the " + What + " '" + Path + "': " + std::strerror(errno);
  if (Into.size() > MostBytes)
    return Path + ": a " + What + " holds at most 1 MiB";
  return std::nullopt;
}

Fault ModelFile::read(const std::string &From) {
  std::string Text;
  const Fault Failed = readSmallFile(Path = From, "model", Text);
  return Failed ? Failed : parse(Text);
}

Fault ModelFile::parse(std::string_view Text) {
  const std::string Damaged = "the model '" + Path + "' is damaged: ";
  try {
    const nlohmann::json Read = nlohmann::json::parse(Text);
    if (Read.at("version") != ModelVersion)
      return "the model '" + Path + "' is of another version; this release reads version 1";
    Read.at("label").get_to(Label);
    Read.at("error").get_to(Error);
    Code = std::strtoull(Read.at("code").get<std::string>().c_str(), nullptr, 10);
    Network = bytesOf(Read.at("network"));
    if (Read.at("checksum") != checksumOf(*this))
      return Damaged + "its checksum is wrong";
  } catch (const nlohmann::json::exception &Why) {
    return Damaged + std::string(Why.what()).substr(0, 200);
  }
  return isWhole(Network) ? Fault() : Damaged + "its network has not the size that it claims";
}

Fault ModelFile::checkFits(const std::string &OwnLabel, uint64_t OwnCode) const {
  // A label by line number moves when lines are added above.
  const auto NameOf = [](const std::string &Own) { return Own.substr(0, Own.rfind(':')); };
  const std::string Start = "the model '" + Path + "' ";
  if (!OwnCode)
    return Start + "cannot serve a template whose instantiations differ";
  if (NameOf(Label) != NameOf(OwnLabel) || (Code != OwnCode && Label != OwnLabel))
    return Start + "was fitted to another region, '" + Label + "'";
  if (Code != OwnCode)
    return Start + "was fitted to code that has since changed; approx-tune fits a new one";
  return std::nullopt;
}

std::string ModelFile::text() const {
  const nlohmann::ordered_json Written = {
      {"version", ModelVersion},       {"label", Label},
      {"code", std::to_string(Code)},  {"error", Error},
      {"checksum", checksumOf(*this)}, {"network", hexOf(Network)}};
  return Written.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

} // namespace approx
