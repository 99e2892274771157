// libomptarget's entry points, defined again as the runtime defines them.
#include "Spy.h"

#include <dlfcn.h>

using namespace approx::openmp;

#define REAL(Name) reinterpret_cast<decltype(&Name)>(dlsym(RTLD_NEXT, #Name))

static void record(const Maps &Listed) {
  Items.clear();
  for (int I = 0; I < Listed.Count; ++I)
    Items.push_back({Listed.Bases[I], Listed.Pointers[I], Listed.Sizes[I], Listed.Types[I]});
}

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
#define SPY(Name, Step, NoWait)                                                                    \
  extern "C" void Name(void *Location, int64_t Device, int32_t Count, void **Bases,                \
                       void **Pointers, int64_t *Sizes, int64_t *Types, void **Names,              \
                       void **Mappers, int32_t, void *, int32_t, void *) {                         \
    record({Count, Bases, Pointers, Sizes, Types, Names, Mappers});                                \
    REAL(Name)                                                                                     \
    (Location, Device, Count, Bases, Pointers, Sizes, Types, Names, Mappers, 0, {}, 0, {});        \
  }
APPROX_DATA_ENTRY_POINTS(SPY)

extern "C" int __tgt_target_kernel(void *Location, int64_t Device, int32_t Teams, int32_t Threads,
                                   void *Id, KernelArguments *Arguments) {
  Launched = *Arguments;
  KernelId = Id;
  record(Arguments->maps());
  return REAL(__tgt_target_kernel)(Location, Device, Teams, Threads, Id, Arguments);
}

extern "C" void __tgt_register_lib(ImageList *Images) {
  Registered = Images;
  REAL(__tgt_register_lib)(Images);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

int launch(void *Id, KernelArguments &Arguments) {
  return __tgt_target_kernel(nullptr, -1, 1, 1, Id, &Arguments);
}

void beginData(Item Own) {
  __tgt_target_data_begin_mapper(nullptr, -1, 1, &Own.Base, &Own.Pointer, &Own.Size, &Own.Type, {},
                                 {}, 0, {}, 0, {});
}
