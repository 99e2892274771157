// Sums as many terms as standard input says. With an argument, in a forked worker that outlives its
// parent.
#include <approx.h>
#include <stdio.h>
#include <unistd.h>

int main(int Count, char **Words) {
  (void)Words;
  int Terms = 4;
  if (scanf("%d", &Terms) != 1)
    Terms = 4;
  if (Count > 1 && (fork() || usleep(300000)))
    return 0;
  double Sum = 0;
#pragma approx perfo(fini : 0.5) label("sum")
  for (int I = 0; I < Terms; ++I)
    Sum += I >= 4;
  approx_output("sum", &Sum, 1);
  return 0;
}
