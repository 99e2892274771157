// A kernel on a narrow array does not hold up another thread's transfer of another array.
// The kernel ends only once it sees that transfer, which needs a device that runs both at once.
// REQUIRES: cpu
// RUN: %cxx -O2 %s -o %t && timeout 20 %t
#include "Check.h"

#include <chrono>
#include <thread>

int main() {
  double Values[8] = {};
  int Go = 0;
#pragma approx storage(float : Values)
#pragma omp target data map(Values) map(to : Go)
  {
    std::thread Other([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      Go = 1;
#pragma omp target update to(Go)
    });
#pragma omp target map(alloc : Go)
    {
      while (!__atomic_load_n(&Go, __ATOMIC_ACQUIRE))
        ;
      Values[Go] = 1 / 3.0;
    }
    Other.join();
  }
  EQUAL(Values[1], float(1 / 3.0));
}
