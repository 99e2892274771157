// curve SCALE [MODE [LOG]]: prints as its time the number of points that it computed, so that tests
// need no quiet machine. The mode is faulty, slow or flat. LOG gets a line for each run.
#include <approx.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { Count = 4096, FirstFaultyRun = 12 };

static int runsIn(const char *Path) {
  int Runs = 0;
  FILE *Log = fopen(Path, "r");
  for (int Next; (Next = fgetc(Log)) != EOF;)
    Runs += Next == '\n';
  return Runs;
}

static void logRun(const char *Path) {
  char Settings[512] = "exact";
  const char *Configuration = getenv("APPROX_CONFIG");
  FILE *From = Configuration ? fopen(Configuration, "r") : NULL, *Log = fopen(Path, "a");
  if (From)
    Settings[fread(Settings, 1, sizeof Settings - 1, From)] = 0;
  for (char *End = Settings; (End = strchr(End, '\n'));)
    *End = ' ';
  fprintf(Log, "%s\n", Settings);
  fclose(Log);
}

int main(int Argc, char **Argv) {
  int Rank = 0, Computed = 0;
#ifdef WITH_MPI
  MPI_Init(&Argc, &Argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
#endif
  const double Scale = atof(Argv[1]) * (Rank + 1);
  const char *Mode = Argc > 2 ? Argv[2] : "";
  static double Y[Count];
  approx_timer_start();
#pragma approx auto in(I)label("the \"curve\" <script>")
  for (int I = 0; I < Count; ++I) {
    Y[I] = 2 + sin(Scale * I / Count);
    ++Computed;
  }
  usleep(100000 * Rank);
  approx_timer_stop();
  if (Argc > 9) {
#pragma approx precision(float) label("never")
    Y[0] /= 3;
  }

  size_t Length = Count;
  if (Argc > 3)
    logRun(Argv[3]);
  if (!strcmp(Mode, "faulty")) {
    // A fault that may pass is tried again, so it must come twice.
    switch (runsIn(Argv[3]) - FirstFaultyRun) {
    case 0:
    case 1:
      abort();
    case 2:
    case 3:
      return 7;
    case 4:
      Y[5] = NAN;
      break;
    case 5:
    case 6:
      --Length;
      break;
    case 7:
    case 8:
      return puts("time 1") < 0;
    case 9:
      sleep(30);
    }
  }
  if (!strcmp(Mode, "slow"))
    usleep(20000);
  approx_output("y", Y, Length);
  printf("time %d\n", strcmp(Mode, "flat") ? Computed + 100 : Count);
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
