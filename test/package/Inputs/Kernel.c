int iterations(int Count) {
  int Ran = 0;
#pragma approx perfo(large : 4) label("count")
#pragma omp target teams distribute parallel for reduction(+ : Ran)
  for (int I = 0; I < Count; ++I)
    ++Ran;
  return Ran;
}
