#include "SavedFile.h"

#include "Messages.h"
#include "Timeline.h"

#include <cstring>
#include <utility>

namespace approx::host {

const char *readSummary(const char *Bytes, int Device, KernelVersion &Into) {
  KernelSummary Summary;
  std::memcpy(&Summary, Bytes, sizeof Summary);
  Into.HasUnknownAccesses = Summary.HasUnknownAccesses;
  Into.Members = {Device, reinterpret_cast<char *>(Summary.Members)};
  Into.Pointers.resize(Summary.PointerCount);
  Bytes += sizeof Summary;
  for (PointerUse &Use : Into.Pointers)
    std::memcpy(&Use, std::exchange(Bytes, Bytes + sizeof Use), sizeof Use);
  return Bytes;
}

std::string SavedFile::OnTarget::read(const void *Start, size_t Size) const {
  std::string Bytes(Size, 0);
  offload::copy(offload::onHost(Bytes.data()), {Device, offload::onHost(Start).Address}, Size);
  return Bytes;
}

const SavedFile::OnTarget &SavedFile::on(FileEntry &File, int Device) {
  SavedFile &Own = stateIn<SavedFile>(File.State);
  const std::lock_guard Held(Own.Lock);
  const auto [Found, IsNew] = Own.Targets.try_emplace(Device, OnTarget{Device, {}, {}});
  OnTarget &Target = Found->second;
  if (!IsNew)
    return Target;
  const Timeline::Span Uncounted(nullptr);
  const SavedModule *Where = File.OnHost;
  if (Device != offload::Host && !offload::askDevice(File.Locator, Device, &Where, sizeof(void *)))
    stop("cannot run a kernel on device " + std::to_string(Device));
  std::memcpy(&Target.Header, Target.read(Where, sizeof(SavedModule)).data(), sizeof(SavedModule));
  const std::string Summaries = Target.read(Target.Header.Summaries, Target.Header.SummariesSize);
  for (const char *At = Summaries.data(); At != Summaries.data() + Summaries.size();) {
    uint64_t Name = 0;
    std::memcpy(&Name, At + offsetof(KernelSummary, Name), sizeof Name);
    At = readSummary(At, Device, Target.Built[Name]);
  }
  return Target;
}

} // namespace approx::host
