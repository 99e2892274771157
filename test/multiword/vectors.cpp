// REQUIRES: mpi
// RUN: %cxx -O2 %s $(mpicxx --showme:compile | sed 's/-I/-isystem/g') -DOMPI_SKIP_MPICXX $(mpicxx --showme:link) -o %t
// RUN: %mpirun -n 2 %t
#include "Check.h"

#include <approx/multiword_mpi.h>
#include <approx/multiword_vector.h>
#include <vector>

/// Every sum here is exact, and needs more bits than a double has.
template <class Number, int Words> static void check(double Tiny) {
  constexpr size_t Count = 5000;
  const Number Term = Number(1) + Tiny;
  std::vector<Number> X(Count, Term), Y(Count, 3);
  EQUAL(approx::sum(Count, X.data()) - Count, Count * Tiny);
  EQUAL(approx::dot(Count, X.data(), Y.data()) - 3 * Count, 3 * Count * Tiny);
  approx::axpy(Count, Number(-3), X.data(), Y.data());
  EQUAL(Y.back(), -3 * Tiny);
  EQUAL(approx::sum(0, X.data()), 0);

  const std::vector<double> Plain(Count, 1 + 0x1p-40);
  EQUAL(approx::dot<Words>(Count, Plain.data(), Plain.data()) - Count * (1 + 0x1p-39),
        Count * 0x1p-80);

  Number Total = 0;
#pragma omp target teams distribute parallel for reduction(+ : Total) firstprivate(Term)
  for (size_t I = 0; I < Count; ++I)
    Total += Term;
  MPI_Allreduce(MPI_IN_PLACE, &Total, 1, approx::mpiType<Number>(), approx::mpiSum<Number>(),
                MPI_COMM_WORLD);
  EQUAL(Total - 2 * Count, 2 * Count * Tiny);
}

int main(int Argc, char **Argv) {
  MPI_Init(&Argc, &Argv);
  check<approx::double_double, 2>(0x1p-80);
  check<approx::quad_double, 4>(0x1p-180);
  MPI_Finalize();
}
