// Fails unless its kernel is approximated under APPROX=on, and exact under APPROX=off.
#include "Check.h"
#include "Count.h"

int main(void) {
  EITHER(countRuns(100), 100.0 / KEEP_ONE_IN, 100);
  return 0;
}
