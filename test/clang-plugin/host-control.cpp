// RUN: %verify %s
double omp_get_wtime() __asm__("omp_get_wtime");

void step(double *Y) {
#pragma omp target map(Y[0 : 1])
  while (Y[0] > 1e-3)
    Y[0] /= 2;
}

double run(double *Y, double End) {
  double Taken = 0;
#pragma approx precision(float)
  {
    // expected-warning@+1 {{'precision' narrows the arithmetic on this timer on the host, which can change the time}}
    Taken -= omp_get_wtime();
    // expected-warning@+1 {{'precision' narrows this loop's condition on the host, which can change how often it runs}}
    for (double Time = 0; Time < End; Time += 0.1)
      step(Y);
    // expected-warning@+1 {{narrows this loop's condition}}
    while (true) {
      if (Y[0] < End)
        break;
      step(Y);
    }
    for (int Step = 0; Step < 10; ++Step)
      step(Y);
  }
#pragma approx precision(float)
  for (int Step = 0; Step < 10; ++Step)
    Y[0] += 1e-60; // expected-warning {{constant becomes zero}}
#pragma approx precision(float) only(kernels)
  for (double Time = omp_get_wtime(); Time < End; Time += 0.1)
    step(Y);

  // expected-error@+1 {{'wide' must stand on a kernel or inside one, not on host code that launches it}}
#pragma approx precision(float) wide(Y)
  step(Y);
  // expected-error@+1 {{the region sets no real variable named 'End' for 'wide'}}
#pragma approx precision(float) wide(Taken, End)
  Taken *= End;
  // expected-error@+1 {{'only' needs 'precision' or 'math' on the same directive}}
#pragma approx every(2) only(kernels)
  step(Y);
  // expected-error@+1 {{a directive takes only one 'storage' clause, unless each lists its arrays}}
#pragma approx storage(float : Y) storage(half)
  step(Y);
  return Taken;
}
