#include "SpecializedKernel.h"

#include "Messages.h"
#include "OpenFile.h"

#include <cstring>
#include <dlfcn.h>

namespace approx::host {
namespace {

std::string_view imageIn(const std::string &Result) {
  SpecializedHeader Header;
  std::memcpy(&Header, Result.data(), sizeof Header);
  return std::string_view(Result).substr(Result.size() - Header.ImageSize);
}

} // namespace

bool SpecializedKernel::obtain(int Device, SpecializingTime &Timed) {
  const SavedFile::OnTarget &Saved = SavedFile::on(File, Device);
  std::string &Result = Results[Saved.digest()];
  if (Result.empty())
    Result = specializeKernel(File, Saved, Request, Timed, Failure);
  return !Result.empty();
}

/// libomptarget loads every list of images on every device, so a list needs one for each.
bool SpecializedKernel::registerImages(int Device, SpecializingTime &Timed) {
  std::map<std::string, std::string_view> Distinct;
  for (int Other = 0; Other < offload::deviceCount(); ++Other) {
    if (Other != Device && File.TargetCount == 1)
      continue;
    if (!obtain(Other, Timed))
      return false;
    const std::string Digest = SavedFile::on(File, Other).digest();
    Distinct[Digest] = imageIn(Results[Digest]);
  }
  for (const auto &[Digest, Image] : Distinct)
    Images.push_back({Image.begin(), Image.end(), std::begin(Entries), std::end(Entries)});
  Registered = {int32_t(Images.size()), Images.data(), std::begin(Entries), std::end(Entries)};
  offload::registerImages(Registered);
  return true;
}

/// Each of these returns the image's table of addresses, or null.
char *SpecializedKernel::loadOnHost(KernelVersion &Into) {
  OpenFile Image = OpenFile::inMemory();
  Image.write(std::string(imageIn(Results[SavedFile::on(File, offload::Host).digest()])));
  // The dynamic linker knows a library by its path, so the number must not be used again.
  void *Library = dlopen(("/proc/self/fd/" + std::to_string(Image.release())).c_str(), RTLD_NOW);
  if (!Library) {
    Failure = dlerror();
    return nullptr;
  }
  Into.Id = dlsym(Library, specialized::Kernel);
  return static_cast<char *>(dlsym(Library, specialized::Addresses));
}

char *SpecializedKernel::loadOnDevice(int Device, KernelVersion &Into) {
  const std::string &Result = Results[SavedFile::on(File, Device).digest()];
  readSummary(Result.data() + offsetof(SpecializedHeader, Summary), Device, Into);
  char *Tables[2] = {};
  if (!offload::askDevice(&LocatorId, Device, Tables, sizeof Tables))
    Failure = "device " + std::to_string(Device) + " cannot load it";
  Into.Id = &Id;
  Into.Members.Address = Tables[1];
  return Tables[0];
}

KernelVersion *SpecializedKernel::on(int Device) {
  if (const auto Known = Loaded.find(Device); Known != Loaded.end())
    return &Known->second;
  if (!Failure.empty())
    return nullptr;
  // The exact program loads its own code too, so that is not counted.
  const SavedFile::OnTarget &Saved = SavedFile::on(File, Device);
  SpecializingTime Timed;
  if (!obtain(Device, Timed) ||
      (Device != offload::Host && Images.empty() && !registerImages(Device, Timed)))
    return nullptr;
  KernelVersion Version;
  char *Table = Device == offload::Host ? loadOnHost(Version) : loadOnDevice(Device, Version);
  if (!Table)
    return nullptr;
  const std::string Addresses =
      Saved.read(Saved.Header.Addresses, Saved.Header.AddressCount * sizeof(void *));
  offload::copy({Device, Table}, offload::onHost(Addresses.data()), Addresses.size());
  return &(Loaded[Device] = std::move(Version));
}

} // namespace approx::host
