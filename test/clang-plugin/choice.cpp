// RUN: %verify %s
// expected-error@+1 {{must stand above the definition of the local variable 'Global'}}
#pragma approx choice(Global : 1)
int Global = 2;

void choices(int Given, double *A) {
  // expected-error@+1 {{must stand above the definition of the local variable 'N'}}
#pragma approx choice(N : 1, 2)
  int M = 3;
  // expected-error@+1 {{must stand above the definition}}
#pragma approx choice(Kept : 1, 2)
  static int Kept = 3;
  // expected-error@+1 {{must stand above the definition}}
#pragma approx choice(Unset : 1, 2)
  int Unset;
  // expected-error@+1 {{must stand above the definition}}
#pragma approx choice(M : 1, 2)
  M = 4;
  // expected-error@+1 {{needs a variable and its values}}
#pragma approx choice(2)
  int Bare = 1;
  // expected-error@+1 {{goes only with 'label' and 'if'}}
#pragma approx choice(Mixed : 1) precision(float)
  int Mixed = 1;
  // expected-error@+1 {{a value of 'choice' must be a constant expression}}
#pragma approx choice(Varying : 1, Given)
  int Varying = 3;
  // expected-error@+1 {{'4' is not among the values of the choice, which are 1, 2}}
#pragma approx choice(Unlisted : 1, 2) choice(4)
  int Unlisted = 3;

  // expected-error@+1 {{'launch' must stand on}}
#pragma approx launch(1 : 64)
  A[0] = 1;
  // expected-error@+1 {{give 0 for a number that the construct sets}}
#pragma approx launch(8 : 64)
#pragma omp target teams distribute parallel for num_teams(4)
  for (int I = 0; I < Given; ++I)
    A[I] = 1;
}
