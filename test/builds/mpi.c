// Open MPI's wrappers take the compiler from OMPI_CC and OMPI_CXX.
// REQUIRES: mpi
// RUN: env OMPI_CC=approx-clang mpicc -fopenmp --offload-arch=native -I %S/../Inputs -c %s -o %t.o
// RUN: env OMPI_CXX=approx-clang++ mpicxx -fopenmp --offload-arch=native %t.o -o %t
// RUN: env APPROX=on %mpirun -n 2 %t && env APPROX=off %mpirun -n 2 %t
#include "Check.h"
#include "Inputs/Count.h"

#include <mpi.h>

int main(int Argc, char **Argv) {
  MPI_Init(&Argc, &Argv);
  int Runs = countRuns(100);
  MPI_Allreduce(MPI_IN_PLACE, &Runs, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EITHER(Runs, 50, 200);
  MPI_Finalize();
}
