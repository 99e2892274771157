// One of each construct whose generated code the passes read.
void combined(double *Values) {
#pragma omp target data map(Values[0 : 100])
#pragma omp target teams distribute parallel for num_teams(17) thread_limit(96)
  for (int I = 0; I < 100; ++I)
    Values[I] = I;
}

void nested(double *Values) {
#pragma omp target map(Values[0 : 100])
  {
    double Shared = Values[0];
#pragma omp parallel
    Values[1] = Shared;
  }
}
