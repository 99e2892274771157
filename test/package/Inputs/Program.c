#include <approx.h>
#include <stdio.h>

int iterations(int Count);

int main(void) {
  const int AsWritten = iterations(100);
  approx_set("count", "perfo(large:10)");
  printf("%d %d\n", AsWritten, iterations(100));
}
