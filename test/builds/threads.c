// Host threads launch at once, on every device and on the host, before and after a new setting.
// RUN: %cc -pthread %s -o %t && %on-and-off %t
// RUN: env APPROX_REPORT=- %t 2>&1 | FileCheck %s
// CHECK: count 12000 9600
#include "Check.h"
#include "Inputs/Count.h"

#include <approx.h>
#include <omp.h>
#include <pthread.h>

enum { Threads = 6, Launches = 10 };

static int Expected;

static void *launch(void *Number) {
  // The number after the last device is the host's.
  omp_set_default_device(*(int *)Number % (omp_get_num_devices() + 1));
  for (int Launch = 0; Launch < Launches; ++Launch)
    EITHER(countRuns(100), Expected, 100);
  return NULL;
}

static void launchFromAll(int Runs) {
  pthread_t Started[Threads];
  int Numbers[Threads];
  Expected = Runs;
  for (int I = 0; I < Threads; ++I) {
    Numbers[I] = I;
    EQUAL(pthread_create(&Started[I], NULL, launch, &Numbers[I]), 0);
  }
  for (int I = 0; I < Threads; ++I)
    pthread_join(Started[I], NULL);
}

int main(void) {
  launchFromAll(25);
  approx_set("count", "perfo(large:7)");
  launchFromAll(15);
}
