// What would change no instruction is not tried, so noise cannot make it win.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc -O2 -fapprox-auto %s -o program
// RUN: approx-tune --max-error 0.1% --without perfo,memo --runs 2 -- ./program > log 2>&1
// RUN: grep 'trial.*storage(half: Single)' log && not grep -E 'trial.*(precision|storage)\(float' log
enum { Count = 1 << 12 };
static float Single[Count];

int main(void) {
#pragma omp target data map(Single)
  for (int Step = 0; Step < 8; ++Step) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Single[I] = 0.5F * Single[I] + (float)(I % 7);
  }
  return 0;
}
