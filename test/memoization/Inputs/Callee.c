#pragma omp begin declare target
double remembered(double X) {
  double Y;
#pragma approx memo(out : 1 : 2 : 0) label("elsewhere")
  Y = X;
  return Y;
}

double third(double X) {
#pragma approx precision(float)
  return X / 3;
}
#pragma omp end declare target
