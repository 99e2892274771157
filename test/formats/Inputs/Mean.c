// The program that the stored model was fitted to. It prints how far the model is from the closed
// form.
#include <approx.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  enum { Count = 2048, Panels = 4096 };
  static double Y[Count];
#pragma omp target teams distribute parallel for map(from : Y)
  for (int I = 0; I < Count; ++I) {
    const double X = 1 + 1.0 * I / Count;
#pragma approx memo(model : "model-1.model") label("mean")
    {
      double Sum = 0;
      for (int K = 0; K < Panels; ++K)
        Sum += exp(X * (K + 0.5) / Panels);
      Y[I] = Sum / Panels;
    }
  }
  approx_output("y", Y, Count);
  double Error = 0;
  for (int I = 0; I < Count; ++I) {
    const double X = 1 + 1.0 * I / Count;
    Error += fabs(Y[I] * X / expm1(X) - 1) / Count;
  }
  printf("%s\n", Error < 1e-3 ? "close" : "far");
}
