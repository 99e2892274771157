// What makes a region slow, or unsound in a format that a configuration picks, is said.
// RUN: %cc -O1 %s -o %t && echo 'tiny = "precision(float)"' >%t.toml
// RUN: env APPROX_CONFIG=%t.toml APPROX_REPORT=- %t 2>&1 | FileCheck %s
// CHECK: warning: region 'tiny' {{.*}} has a constant that was written for double, and loses its meaning in 'float'
// CHECK: warning: region 'long' {{.*}} each thread keeps 328 values for 'memo'
// CHECK: {{^}}long
// CHECK-DAG: note: fewer than one visit in twenty is replayed
// CHECK-DAG: note: each thread keeps 328 values

// Each launcher's variable gives a rank a report of its own.
// RUN: for variable in OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK MV2_COMM_WORLD_RANK PMI_ID PALS_RANKID ALPS_APP_PE JSM_NAMESPACE_RANK FLUX_TASK_RANK SLURM_PROCID; do \
// RUN:   rm -f %t.3.json && env SLURM_PROCID=0 $variable=3 APPROX=off APPROX_REPORT=%t.json %t && test -s %t.3.json || exit; done

// A `nowait` kernel is timed to its end.
// RUN: env APPROX=off APPROX_REPORT=%t.json %t && python3 -c "import json; \
// RUN:   assert [r for r in json.load(open('%t.json'))['regions'] if r['label'] == 'tiny'][0]['seconds'] > 0.05"
#include <omp.h>

enum { N = 2000, Keys = 40 };
static double X[N + Keys], Y[N];

int main(void) {
  for (int I = 0; I < N + Keys; ++I)
    X[I] = I;
#pragma approx memo(in : 8 : 0) in(X[I : Keys])out(Y[I]) label("long")
#pragma omp target teams distribute parallel for map(to : X) map(from : Y)
  for (int I = 0; I < N; ++I)
    Y[I] = X[I] + X[I + Keys - 1];
#pragma omp target map(Y) nowait
  {
#pragma approx auto label("tiny")
    Y[0] += 1e-100;
    for (const double Start = omp_get_wtime(); omp_get_wtime() < Start + 0.06;) {
    }
  }
#pragma omp taskwait
}
