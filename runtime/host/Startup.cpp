// Linked into executables only, and last. Its constructor therefore runs when every region that
// the program starts with is known.
#include "Messages.h"

APPROX_EXPORT void __approx_check_labels();

/// The passes define this in a file that calls `dlopen`, which may bring more regions.
extern "C" __attribute__((weak, visibility("default"))) const char __approx_loads_libraries;

extern "C" __attribute__((constructor)) void __approx_startup() {
  if (!&__approx_loads_libraries)
    __approx_check_labels();
}
