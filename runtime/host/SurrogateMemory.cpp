#include "SurrogateMemory.h"

#include "Messages.h"
#include "Observation.h"
#include "approx/Surrogates.h"

#include <atomic>
#include <memory>

namespace approx::host {

char *SurrogateMemory::on(int Device) {
  const auto [Known, IsNew] = Copies.try_emplace(Device);
  Copy &Own = Known->second;
  if (IsNew)
    Own.Start = offload::allocate(Device, SurrogateBytes);
  if (!Own.Start.Address)
    return nullptr;
  if (IsNew) {
    std::string Zeros(ClearedBytes, '\0');
    offload::copy(Own.Start, offload::onHost(Zeros.data()), sizeof(model::Network));
    Zeros[offsetof(model::Recording, IsAsked)] = Records;
    offload::copy(Own.Start + NetworkBytes, offload::onHost(Zeros.data()), Zeros.size());
  }
  if (Own.Network != Network) {
    std::string Sent = Own.Network = Network;
    Sent.resize(std::max(Sent.size(), sizeof(model::Network)));
    offload::copy(Own.Start, offload::onHost(Sent.data()), Sent.size());
  }
  return Own.Start.Address;
}

/// The file holds the `Recording`, its rows, and the label.
void SurrogateMemory::leaveSamples(offload::Place Start, const std::string &Label) const {
  static std::atomic<int> Files = 0;
  const auto Head = std::make_unique<model::Recording>();
  offload::copy(offload::onHost(Head.get()), Start, sizeof *Head);
  const int Columns = Head->Keys + Head->Results;
  if (!Head->Visits)
    return;
  std::string Bytes(sizeof *Head +
                        std::min(Head->Visits, model::Recording::capacity(Columns)) * 8 * Columns,
                    '\0');
  offload::copy(offload::onHost(Bytes.data()), Start, Bytes.size());
  leaveFile(processName() + "-" + std::to_string(Files++) + ".samples", Bytes + Label);
}

void SurrogateMemory::release(const std::string &Label) {
  for (const auto &[Device, Own] : Copies) {
    if (Own.Start.Address && Records)
      leaveSamples(Own.Start + NetworkBytes, Label);
    // Other threads may still be running the host's code.
    if (Own.Start.Address && Device != offload::Host)
      offload::release(Own.Start);
  }
}

std::string explainRefusal(uint64_t Cause) {
  constexpr const char *Causes[] = {
      "",
      "more than four of its inputs vary; try 'memo(model)', or a smaller region",
      "an input varies that cannot be an axis, such as an integer or an element of a long array",
      "the region costs less than a look-up",
      "filling a table would cost more than these visits could save",
      "a table of that error would not fit its memory",
      "its table missed the error on the region's own results, as when it reads more than its 'in'",
      "the threads of a team get different results from it"};
  return std::string("'memo(table)' ran exact, since ") + Causes[Cause];
}

} // namespace approx::host
