// RUN: %verify %s
struct Named {
  char Name[512];
  double Value;
};

void misuses(double *Y, double *Z, int *Index, Named *Rows, int N) {
  // expected-error@+1 {{'storage' must stand above 'target', 'target data' or 'target enter data'}}
#pragma approx storage(float : Y)
  Y[0] = 1;
  // expected-error@+1 {{'storage' must stand above 'target', 'target data' or 'target enter data'}}
#pragma approx storage(float : Y)
#pragma omp target update to(Y[0 : N])
  // expected-error@+1 {{'storage' needs arrays, as in 'storage(float: a, b)'}}
#pragma approx storage(half)
#pragma omp target enter data map(to : Y[0 : N])
  // expected-error@+1 {{'storage' needs the construct to map 'Z' as an array or a section}}
#pragma approx storage(float : Y, Z)
#pragma omp target teams distribute parallel for map(Y[0 : N])
  for (int I = 0; I < N; ++I)
    Y[I] = Z[I];
  // expected-error@+1 {{'storage' needs floats, doubles or plain structs that hold them, which 'Index' has not}}
#pragma approx storage(float : Index)
#pragma omp target enter data map(to : Index[0 : N])
  // expected-error@+1 {{which 'Rows' has not}}
#pragma approx storage(float : Rows[0 : N])
#pragma omp target enter data map(to : Rows[0 : N])
}
