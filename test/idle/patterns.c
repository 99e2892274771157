// Ways of writing memory that `idle` must see through. It gives the exact program's bits in each.
// RUN: %cc -O2 %s -o %t && env APPROX=off %t > %t.off
// RUN: env APPROX_REPORT=%t.json %t | diff - %t.off
// RUN: python3 %S/Inputs/skipped.py %t.json summed=0.8 scratch=0.6 copied=0.6 levels=0.7 stages=0.7 scattered=0.6 restored=0.6
#include <stdio.h>
#include <stdlib.h>

enum { Count = 1 << 14, Steps = 80, Depth = 3, Wide = 1 << 20 };

static double *filled(int Size, double Value) {
  double *Made = malloc(Size * sizeof(double));
  for (int I = 0; I < Size; ++I)
    Made[I] = Value;
  return Made;
}

static void show(const char *Name, double *Values, int Size) {
  double Sum = 0;
  for (int I = 0; I < Size; ++I)
    Sum += Values[I] * Values[I] * (I + 1);
  printf("%s %a\n", Name, Sum);
  free(Values);
}

/// Each place is cleared and then summed into. The launch gets fewer teams than it asks for.
static void summed(int Terms) {
  double *In = filled(Count + Terms, 1), *Out = filled(Count, 0);
#pragma omp target data map(to : In[ : Count + Terms]) map(Out[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
    In[150 * Step] = Step;
#pragma omp target update to(In[150 * Step : 1])
#pragma approx idle(1000) label("summed")
#pragma omp target teams distribute parallel for num_teams(5000)
    for (int I = 0; I < Count; ++I) {
      Out[I] = 0;
      for (int K = 0; K < Terms; ++K)
        Out[I] += In[I + K];
    }
  }
  free(In);
  show("summed", Out, Count);
}

/// A column is filled, and then swept in place.
static void scratch(int Levels) {
  double *In = filled(Count, 1), *Columns = filled(Count * Levels, 0);
#pragma omp target data map(to : In[ : Count]) map(Columns[ : Count * Levels])
  for (int Step = 0; Step < Steps; ++Step) {
    In[150 * Step] = Step;
#pragma omp target update to(In[150 * Step : 1])
#pragma approx idle(1000) label("scratch")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I) {
      for (int K = 0; K < Levels; ++K)
        Columns[K * Count + I] = In[I] + K;
      for (int K = Levels - 2; K >= 0; --K)
        Columns[K * Count + I] += Columns[(K + 1) * Count + I];
    }
  }
  free(In);
  show("scratch", Columns, Count * Levels);
}

static void copied(void) {
  struct Cell {
    double Parts[Depth];
  } *Now = (void *)filled(Count * Depth, 2), *Next = (void *)filled(Count * Depth, 2);
  Now[0].Parts[1] = Next[0].Parts[1] = 7;
#pragma omp target data map(Now[ : Count], Next[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
    struct Cell *From = Step % 2 ? Next : Now, *To = Step % 2 ? Now : Next;
#pragma approx idle(1000) label("copied")
#pragma omp target teams distribute parallel for
    for (int I = 20; I < Count; ++I)
      To[I] = From[I - 20];
  }
  free(Next);
  show("copied", Now->Parts, Count * Depth);
}

/// Time levels take turns within one array, by a counter. The host disturbs each of them.
static void levels(int Turns) {
  double *Field = filled(Count * Turns, 1);
#pragma omp target data map(Field[ : Count * Turns])
  for (int Step = 0; Step < Steps; ++Step) {
    if (Step > 40 && Step % 5 == 0) {
      const int Place = Step % Turns * Count + 150 * Step;
      Field[Place] = 5;
#pragma omp target update to(Field[Place : 1])
    }
#pragma approx idle(1000) label("levels")
#pragma omp target teams distribute parallel for
    for (int I = 1; I < Count - 1; ++I) {
      const double *Now = Field + Step % Turns * Count;
      Field[(Step + 1) % Turns * Count + I] = (Now[I - 1] + 2 * Now[I] + Now[I + 1]) / 4;
    }
  }
  show("levels", Field, Count * Turns);
}

/// Each stage reads a third of the weights, by a counter.
static void stages(void) {
  double *Weights = filled(Count * Depth, 0), *Total = filled(Count, 0);
#pragma omp target data map(to : Weights[ : Count * Depth]) map(Total[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
    if (Step > 40 && Step % 4 == 0) {
      Weights[150 * Step] = 1;
#pragma omp target update to(Weights[150 * Step : 1])
    }
#pragma approx idle(1000) label("stages")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Total[I] += Weights[Step % Depth * Count + I];
  }
  free(Weights);
  show("stages", Total, Count);
}

/// Each launch has a row of its own, so no block may sleep.
static void history(void) {
  double *Rows = filled(Count * Steps / 4, 0);
#pragma omp target data map(Rows[ : Count * Steps / 4])
  for (int Step = 0; Step < Steps / 4; ++Step) {
#pragma approx idle(1000) label("history")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Rows[Step * Count + I] = Step > 10;
  }
  show("history", Rows, Count * Steps / 4);
}

/// More pages than a footprint first has room for.
static void scattered(void) {
  double *Table = filled(Wide, 1), *Out = filled(Count, 0);
#pragma omp target data map(to : Table[ : Wide]) map(Out[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
    const int Place = 150 * Step * 1031 % Wide;
    Table[Place] = Step;
#pragma omp target update to(Table[Place : 1])
#pragma approx idle(1000) label("scattered")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Out[I] = Table[I * 1031 % Wide];
  }
  free(Table);
  show("scattered", Out, Count);
}

/// A loop that rests on what `every` writes back.
static void restored(void) {
  double *Source = filled(Count, 0), *Total = filled(Count, 0);
#pragma omp target data map(Source[ : Count], Total[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
#pragma approx every(1000) out(Source[9000 : 1])
#pragma omp target
    Source[9000] = 1;
    for (int Pass = 0; Pass < 4; ++Pass) {
#pragma approx idle(1000) label("restored")
#pragma omp target teams distribute parallel for
      for (int I = 0; I < Count; ++I) {
        Total[I] += Source[I];
        Source[I] = 0;
      }
    }
  }
  free(Source);
  show("restored", Total, Count);
}

int main(int Argc, char **Argv) {
  (void)Argv;
  summed(Argc + 2);
  scratch(Argc + 2);
  copied();
  levels(Argc + 1);
  levels(Argc + 2);
  stages();
  history();
  scattered();
  restored();
}
