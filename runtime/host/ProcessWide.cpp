#include "ProcessWide.h"

#include <mutex>

namespace approx::host {

struct SharedObject {
  std::once_flag Made;
  void *Address;
};

// Another release's objects may be laid out differently.
#define APPROX_UNIQUE "__approx_process_" APPROX_VERSION
asm(".pushsection .bss\n.balign 8\n.type " APPROX_UNIQUE ", @gnu_unique_object\n" APPROX_UNIQUE
    ": .zero 32\n.size " APPROX_UNIQUE ", 32\n.popsection");
extern __attribute__((visibility("default")))
SharedObject SharedObjects[int(Shared::Count)] asm(APPROX_UNIQUE);
static_assert(sizeof SharedObjects == 32);

void *processWide(Shared Which, void *(*Make)()) {
  SharedObject &Own = SharedObjects[int(Which)];
  std::call_once(Own.Made, [&] { Own.Address = Make(); });
  return Own.Address;
}

} // namespace approx::host
