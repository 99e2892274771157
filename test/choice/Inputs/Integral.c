// One choice trades accuracy for time, and the other only time.
#include <approx.h>
#include <math.h>
#include <stdbool.h>

int main(void) {
  enum { N = 1000 };
  double Y[N];
#pragma approx choice(Panels : 2, 64, 1024) label("panels")
  int Panels = 2048;
#pragma omp target teams distribute parallel for map(from : Y)
  for (int I = 0; I < N; ++I) {
#pragma approx choice(Hoists : true) label("hoists")
    const bool Hoists = false;
    double Sum = 0;
    for (int K = 0; K < Panels; ++K) {
      volatile double Rate = 1 + 2.0 * I / N;
      for (int Again = 0; !Hoists && Again < 100; ++Again)
        Rate = Rate + 0;
      Sum += exp(Rate * (K + 0.5) / Panels);
    }
    Y[I] = Sum / Panels;
  }
  approx_output("y", Y, N);
}
