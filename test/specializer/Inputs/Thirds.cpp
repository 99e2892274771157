// Says whether another file's kernel wrote an array of `storage` narrow.
#include <cstdio>

void setThirds(double *Values, int Count);

int main() {
  double Values[4];
#pragma approx storage(float : Values)
#pragma omp target data map(from : Values)
  setThirds(Values, 4);
  std::puts(Values[0] == 1 / 3.0 ? "wide" : Values[0] == float(1 / 3.0) ? "narrow" : "wrong");
}
