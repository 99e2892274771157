#include "Count.h"

int countInLibrary(int N) { return countRuns(N); }
