// What Spy.cpp last saw pass to libomptarget.
#ifndef APPROX_TEST_ABI_SPY_H
#define APPROX_TEST_ABI_SPY_H

#include "approx/OpenMPAbi.h"

#include <vector>

struct Item {
  void *Base, *Pointer;
  int64_t Size, Type;
};
inline std::vector<Item> Items;
inline approx::openmp::KernelArguments Launched;
inline void *KernelId;
inline approx::openmp::ImageList *Registered;

/// These call libomptarget as the runtime does.
int launch(void *Id, approx::openmp::KernelArguments &Arguments);
void beginData(Item Own);

#endif
