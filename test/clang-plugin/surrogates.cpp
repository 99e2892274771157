// RUN: %verify %s
double f(double X) { return X * X; }

void surrogates(double X, double &Y, double &Sum) {
  // expected-error@+1 {{the table's error must be a number from 1e-12 to 1, not 0}}
#pragma approx memo(table : 0)
  Y = f(X);
  // expected-error@+1 {{expected the model's file, as a string literal}}
#pragma approx memo(model : Y)
  Y = f(X);
  // expected-warning@+1 {{absent.model', so the region runs exact; approx-tune fits one}}
#pragma approx memo(model : "absent.model")
  Y = f(X);
  // expected-error@+1 {{surrogates.cpp' is damaged}}
#pragma approx memo(model : "surrogates.cpp")
  Y = f(X);

  double Count = 0;
#pragma approx memo(table : 1e-3) in(X, Count)out(Y)
  {
    Count = Count * 2; // expected-error {{so 'Count', which it updates, must be in 'inout'}}
    Y = f(X + Count);
  }
#pragma omp parallel
  {
#pragma approx memo(table : 1e-3)
    {
#pragma omp barrier
      Sum += f(X); // expected-error {{a region with a barrier that adds to 'Sum'}}
    }
  }
}
