// RUN: %verify %s
// RUN: not approx-clang++ -fopenmp -fsyntax-only -fdiagnostics-parseable-fixits %s 2>&1 | FileCheck %s
// CHECK: fix-it:{{.*}}:"precision"
// CHECK: fix-it:{{.*}}:"large"
// clang-format off
void clauses(double *Y, int N, const char *Name) {
  // expected-error@+1 {{unknown clause 'precison'; did you mean 'precision'?}}
#pragma approx precison(float)
  // expected-error@+1 {{or 'sfinal' in the 'perfo' clause; did you mean 'large'?}}
#pragma approx perfo(lrage : 2)
  // expected-error@+1 {{expected a technique}}
#pragma approx
  // expected-error@+1 {{expected a technique}}
#pragma approx label("a")
  // expected-error@+1 {{expected '(' in the 'memo' clause}}
#pragma approx memo
  // expected-error@+1 {{expected ':' in the 'memo' clause}}
#pragma approx memo(out : 2 : 3)
  // expected-error@+1 {{expected an expression in the 'perfo' clause}}
#pragma approx perfo(large : )
  // expected-error@+1 {{expected ')' in the 'precision' clause}}
#pragma approx precision(float
  // expected-error@+1 {{a directive takes only one 'precision' clause}}
#pragma approx precision(float) precision(half)
  // expected-error@+1 {{'grain' needs 'perfo' on the same directive}}
#pragma approx precision(float) grain(2)
  // expected-error@+1 {{'keep' takes the names of variables}}
#pragma approx precision(float) keep(Y[0])
  // expected-error@+1 {{'exact' takes no other clause}}
#pragma approx exact label("a")
  // expected-error@+1 {{only the last subscript of an item can be a section}}
#pragma approx memo(out) out(Y[0 : 2][1])
  // expected-error@+1 {{'tolerance' cannot guard 'every'}}
#pragma approx every(2) tolerance(0.1)
  // expected-error@+1 {{'tolerance' can guard 'perfo' only with a 'fill'}}
#pragma approx perfo(large : 2) tolerance(0.1)
  // expected-error@+1 {{run-time labels are not supported}}
#pragma approx precision(float) label(Name)
  // expected-error@+1 {{'ml' is not supported}}
#pragma approx ml(infer)
  // expected-error@+1 {{'petrubate' is not supported}}
#pragma approx petrubate(in)
  // expected-error@+1 {{'declare tensor' is not supported}}
#pragma approx declare tensor(a)
  // expected-error@+1 {{'auto' takes only 'label', 'if', 'fill(none)' and lists}}
#pragma approx auto precision(float)
  // expected-error@+1 {{expected 'float', 'half' or 'bfloat16' in the 'storage' clause}}
#pragma approx storage(double_double : Y)
  Y[N] = Name[0];
}

template <int Size> void numbers(double *Y, int N) {
  // expected-error@+1 {{the perforation step must be a whole number of at least 1, not 0}}
#pragma approx perfo(large : 0)
  for (int I = 0; I < N; ++I) {}
  // expected-error@+1 {{the perforation step must be a whole number of at least 1, not 2.5}}
#pragma approx perfo(small : 2.5)
  for (int I = 0; I < N; ++I) {}
  // expected-error@+1 {{the perforation rate must be a number from 0 to 1, not 1.5}}
#pragma approx perfo(fini : 1.5)
  for (int I = 0; I < N; ++I) {}
  // expected-error@+1 {{the history size must be a whole number from 1 to 64, not 65}}
#pragma approx memo(out : Size : 1 : 0)
  Y[0] = 1;
  // expected-error@+1 {{a size must be a constant expression}}
#pragma approx memo(in : N : 0)
  Y[0] = 1;
  // expected-error@+1 {{a label cannot be empty}}
#pragma approx precision(float) label("")
  Y[0] = 1;
#pragma omp target teams
  {
    // expected-error@+1 {{an argument cannot have side effects here}}
#pragma approx perfo(large : ++N)
#pragma omp distribute
    for (int I = 0; I < 9; ++I) {}
  }
}
template void numbers<65>(double *, int);

// What Sema refuses in an argument is reported by Sema alone.
void refused(double *Y) {
  // expected-error@+1 {{use of undeclared identifier 'Missing'}}
#pragma approx perfo(large : Missing)
  for (int I = 0; I < 9; ++I) {}
  // expected-error@+1 {{cast from 'double *' to 'double' is not allowed}}
#pragma approx perfo(large : Y)
  for (int I = 0; I < 9; ++I) {}
  // expected-error@+1 {{use of undeclared identifier 'Missing'}}
#pragma approx memo(in : 2 : 0) in(Missing) out(Y[0])
  Y[0] = 1;
}

// expected-error@+1 {{governs a statement, not a declaration}}
#pragma approx precision(float)
double Global = 1;

// expected-error@+1 {{only 'precision', 'math', 'auto' and 'exact' can stand above a function definition}}
#pragma approx memo(out)
double whole(double X) { return X; }

template <class T> struct Box { T Value; };

void places(double *Y) {
  // expected-error@+1 {{governs a statement, not a declaration}}
#pragma approx precision(float)
  double Local = 1;
  // expected-error@+1 {{governs a statement, not a declaration}}
#pragma approx precision(float)
  Box<double> Boxed;
#pragma approx perfo(large : 2)
  while (Y[0] < Local) {} // expected-error {{'perfo' must stand above a 'for' loop}}
  // expected-error@+1 {{expected a statement after '#pragma approx'}}
#pragma approx precision(float)
}
