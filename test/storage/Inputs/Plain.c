// Compiled without the plugin, as a library's code would be.
void doubleAll(double *Values, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Values[I] *= 2;
}
