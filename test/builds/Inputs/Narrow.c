#pragma omp declare target
#pragma approx precision(float)
double addNarrow(double X, double Y) { return X + Y; }
#pragma omp end declare target
