// The control half of approx.h, and what the passes call from host code.
#include "DeviceStorage.h"
#include "IdleLaunch.h"
#include "Messages.h"
#include "Observer.h"
#include "Runtime.h"

#pragma GCC visibility push(default)
#include "approx.h"
#pragma GCC visibility pop

using namespace approx;
using namespace approx::host;

static double fromEnvironment(field::Id Field, double Default) {
  double Values[field::Count];
  field::Set Found = 1U << Field;
  stopAt(readEnvironment(Found, Values));
  return Found ? Values[Field] : Default;
}

void approx_set_enabled(int On) { Runtime::get().setEnabled(On); }

void approx_set(const char *Label, const char *Clauses) {
  if (!Label)
    stop("approx_set needs a label, not a null pointer");
  Runtime::get().setClauses(Label, Clauses);
}

int approx_rt_get_step() {
  static const double Step = fromEnvironment(field::Stride, DefaultEnvironmentStep);
  return int(std::min<double>(Step, INT32_MAX));
}

float approx_rt_get_percentage() {
  static const double Rate = fromEnvironment(field::Rate, 0);
  return float(Rate);
}

APPROX_EXPORT void __approx_add_regions(const RegionEntry *Entries, int64_t Count) {
  Runtime::get().add(Entries, Count);
}

APPROX_EXPORT void __approx_remove_regions(const RegionEntry *Entries, int64_t Count) {
  Runtime::get().remove(Entries, Count);
}

APPROX_EXPORT void __approx_check_labels() { Runtime::get().checkLabels(); }
APPROX_EXPORT void __approx_host_launch() { Runtime::get().beginHostLaunch(); }

/// The array is noted even while approximation is off, which a later phase may change. Under
/// -fapprox-auto that would slow a program that nobody has tuned.
APPROX_EXPORT void __approx_request_storage(Site *S, ElementLayout Element, const void *Start,
                                            ArrayInfo Listed, void *Converter) {
  S->Approximated = S->Active && S->Techniques & Storage;
  Region *Owner = S->Condition ? Runtime::get().find(S->Block) : nullptr;
  if (Owner && (!(Owner->compiled().Traits & Descriptor::IsImplicit) ||
                isNarrow(Owner->storedAs(Listed)) || Observation::get().Exports))
    DeviceStorage::request({Owner, S, Start, Element, Listed, Converter});
}

APPROX_EXPORT void __approx_request_idle(const Site *S) {
  IdleLaunch::request(S->Active && S->Techniques & Idle
                          ? IdleRequest{S->Block, uint32_t(S->Period), S->Threshold}
                          : IdleRequest());
}

APPROX_EXPORT void __approx_describe(const char *Description, const void *Start) {
  if (Observer *Watching = Observer::ifEnabled())
    Watching->Arrays.describe(Description, Start);
}

APPROX_EXPORT void __approx_end_storage_requests(const Site *S) { DeviceStorage::endRequests(S); }

APPROX_EXPORT int32_t __approx_launch(void *Location, int64_t Device, int32_t Teams,
                                      int32_t Threads, void *Exact,
                                      offload::KernelArguments *Arguments, KernelEntry *Kernel,
                                      uint64_t Surrounding) {
  return Runtime::get().launch(Kernel, Surrounding,
                               {Location, Device, Teams, Threads, Exact, Arguments});
}

APPROX_EXPORT void *__approx_host_version(KernelEntry *Kernel, uint64_t Surrounding) {
  return Runtime::get().hostVersion(*Kernel, Surrounding);
}
