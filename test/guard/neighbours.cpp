// A guarded launch does not wait for another thread's kernel. That one runs until the launches end.
// REQUIRES: cpu
// RUN: %cxx -O1 %s -o %t && timeout 60 %t
#include <atomic>
#include <thread>

int main() {
  std::atomic<int> Stage = 0;
  // The CPU device can reach the host's memory.
  const auto Address = reinterpret_cast<unsigned long>(&Stage);
  std::thread Other([&] {
#pragma omp target device(0)
    {
      auto *Shared = reinterpret_cast<int *>(Address);
      __atomic_store_n(Shared, 1, __ATOMIC_SEQ_CST);
      while (__atomic_load_n(Shared, __ATOMIC_SEQ_CST) == 1) {
      }
    }
  });
  while (Stage == 0)
    std::this_thread::yield();
  double Y[64];
  for (int Launch = 0; Launch < 5; ++Launch) {
#pragma approx perfo(large : 4) fill(zero) tolerance(0.01) out(Y[I])
#pragma omp target teams distribute parallel for map(from : Y) device(0)
    for (int I = 0; I < 64; ++I)
      Y[I] = 1;
  }
  Stage = 2;
  Other.join();
}
