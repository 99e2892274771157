// The program that the stored files came from. It prints as its time the points that it computed.
#include <approx.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  enum { Count = 256 };
  static double Y[Count];
  int Computed = 0;
  approx_timer_start();
#pragma approx perfo(large : 2) fill(linear) out(Y[I]) label("wave")
  for (int I = 0; I < Count; ++I) {
    Y[I] = 2 + sin(1.0 * I / Count);
    ++Computed;
  }
  approx_timer_stop();
  approx_output("y", Y, Count);
  printf("time %d\n", Computed);
}
