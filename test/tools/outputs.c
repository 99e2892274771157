// approx_output reads each part of an array where it was last used.
// RUN: rm -rf %t && mkdir %t && %cc %s -o %t/program && env APPROX_OUTPUT=%t %t/program
// RUN: tail -c 48 %t/*.records | od -An -t f8 -w48 | tr -s ' ' | grep -x ' 1 1 2 2 1 3'
#include <approx.h>
#include <omp.h>

int main(void) {
  double Values[6] = {1, 1, 1, 1, 1, 1};
  const int Last = omp_get_num_devices() - 1;
#pragma omp target enter data map(to : Values[2 : 2]) device(0)
#pragma omp target enter data map(to : Values[2 : 2]) device(Last)
#pragma omp target map(Values[2 : 2]) device(Last)
  Values[2] = Values[3] = 2;
  Values[5] = 3;
  approx_output("values", Values, 6);
}
