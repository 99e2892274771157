// Stands between Clang's code and libomptarget, and reads what passes as OpenMPAbi.h describes it.
// Then it calls libomptarget with structs of its own.
// DEFINE: %{build} = %cxx -fno-approx -O1 -I %root/include %s %S/Inputs/Spy.cpp -o %t
// RUN: %{build} -DAPPROX_LLVM=%llvm && %t
//
// What the header says of the other version does not pass.
// RUN: %{build} -DAPPROX_LLVM=%if llvm19 %{22%} %else %{19%} && not %t
#include "Check.h"
#include "Inputs/Spy.h"

#include <dlfcn.h>

using namespace approx::openmp;

#pragma omp declare target
double Global[3];
#pragma omp end declare target

namespace {

/// Of the latest construct's first entry for this address.
int64_t typeOf(const void *Pointer) {
  for (const Item &Own : Items)
    if (Own.Pointer == Pointer)
      return Own.Type;
  return -1;
}

const OffloadEntry *entryOf(const void *Address) {
  for (const OffloadEntry *Own = Registered->EntriesBegin; Own < Registered->EntriesEnd; ++Own)
    if (Own->Address == Address)
      return Own;
  return nullptr;
}

void checkLaunches() {
  int Values[100] = {}, Scalar = 7, Copied[2] = {1, 2};
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(5) map(Values)          \
    firstprivate(Copied) nowait
  for (int I = 0; I < 100; ++I)
    Values[I] = Scalar + Copied[1];
#pragma omp taskwait
  EQUAL(Values[99], 9);
  EQUAL(Launched.Version, KernelArguments::CurrentVersion);
  EQUAL(Launched.Count, 3);
  EQUAL(Launched.TripCount, 100);
  EQUAL(Launched.NoWait, 1);
  EQUAL(Launched.Teams[0], 3);
  EQUAL(Launched.Threads[0], 5);
  EQUAL(typeOf(Values), To | From | Parameter);

#pragma omp target map(from : Values) firstprivate(Copied) ompx_dyn_cgroup_mem(16)
  Values[0] = Scalar + Copied[1];
  EQUAL(Launched.NoWait, 0);
  EQUAL(Launched.SharedBytes, 16);
  EQUAL(typeOf(Copied), To | Private | Parameter);
  EQUAL(typeOf(reinterpret_cast<void *>(7)) & (Literal | Parameter), Literal | Parameter);
}

/// The runtime's own entries are byte for byte what Clang makes, and its own launches run.
void checkEntries() {
  int Number = 1, *Address = &Number;
#pragma omp target map(Address[0 : 1])
  *Address *= 2;
  HOLDS(Registered && Registered->Count == 1 &&
        Registered->Images->Begin < Registered->Images->End);
  HOLDS(Registered->Images->EntriesEnd == Registered->EntriesEnd);
  const OffloadEntry *Kernel = entryOf(KernelId), *Variable = entryOf(Global);
  HOLDS(Kernel && Variable);
  HOLDS(!strncmp(Kernel->Name, KernelPrefix, strlen(KernelPrefix)));
  const OffloadEntry Own(KernelId, Kernel->Name);
  HOLDS(!memcmp(&Own, Kernel, sizeof Own));
  HOLDS(!strcmp(Variable->Name, "Global"));
  EQUAL(Variable->Size, sizeof Global);

  void *Pointer = Address;
  int64_t Size = sizeof Number, Type = To | From | Parameter;
  KernelArguments Arguments = {KernelArguments::CurrentVersion,
                               1,
                               &Pointer,
                               &Pointer,
                               &Size,
                               &Type,
                               {},
                               {},
                               0,
                               0,
                               0,
                               {1},
                               {1},
                               0};
  EQUAL(launch(KernelId, Arguments), 0);
  EQUAL(Number, 4);
}

void checkMapTypes() {
  double Row[4][2] = {}, *Start = Row[0];
#pragma omp target enter data map(always, close, to : Row)
  EQUAL(typeOf(Row), To | Always | Close);
#pragma omp target data map(present, ompx_hold, alloc : Row)
  EQUAL(typeOf(Row), Present | Hold);
#pragma omp target data use_device_ptr(Start)
  EQUAL(typeOf(Row), Return);
#pragma omp target update from(Row[0 : 2 : 2][0 : 1])
  EQUAL(Items.front().Type, From | Strided);
#pragma omp target exit data map(delete : Row) nowait
#pragma omp taskwait
  EQUAL(typeOf(Row), Delete);

  struct {
    int First, Second;
  } Pair = {};
#pragma omp target data map(Pair.First, Pair.Second)
  {
    int64_t Type = typeOf(&Pair.Second);
    EQUAL((Maps{1, {}, {}, {}, &Type, {}, {}}.parentOf(0)), 0);
  }
}

void checkAttachments() {
  double First = 1, Second = 2, Seen = 0;
  struct {
    long Before;
    double *Pointer;
  } Holder = {0, &First};
  const auto Read = [&] {
#pragma omp target map(alloc : Holder) map(from : Seen)
    Seen = *Holder.Pointer;
    return Seen;
  };
#pragma omp target enter data map(to : Holder, Second)
#pragma omp target enter data map(to : Holder.Pointer[0 : 1])
  HOLDS(Items.back().Base == &Holder.Pointer && Items.back().Pointer == &First);
  EQUAL(Items.back().Type & (Attach | AttachOnly), APPROX_LLVM == 19 ? Attach : AttachOnly);
  EQUAL(Read(), 1);

  // Neither the pointer nor its target is new.
  Holder.Pointer = &Second;
#pragma omp target enter data map(to : Holder.Pointer[0 : 1])
  Item Last = Items.back();
  EQUAL(Read(), APPROX_LLVM == 19 ? 2 : 1);
  if (Last.Type & AttachOnly) {
    Last.Type |= Always;
    beginData(Last);
  }
  EQUAL(Read(), 2);
}

} // namespace

int main() {
  checkLaunches();
  checkEntries();
  checkMapTypes();
  checkAttachments();
  void *Library = dlopen(OffloadLibrary, RTLD_LAZY | RTLD_NOLOAD);
  HOLDS(Library);
  for (const char *Name : {LaunchKernel, RegisterImages, DataBegin, ThreadNumber, TaskWait,
                           ForkCall, ForkTeams, ForkCallIf, HostReduce, OffloadPolicy})
    HOLDS(dlsym(Library, Name));
}
