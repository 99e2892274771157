// MPI's datatype and sum for multiword numbers. See docs/multiword.md.
#ifndef APPROX_MULTIWORD_MPI_H
#define APPROX_MULTIWORD_MPI_H

#include "multiword.h"

#include <mpi.h>

namespace approx {

/// Each is made on first use, which must follow MPI_Init, and lasts until MPI_Finalize.
template <class Number> MPI_Datatype mpiType() {
  static const MPI_Datatype Type = [] {
    MPI_Datatype Made;
    MPI_Type_contiguous(sizeof Number::Words / sizeof(double), MPI_DOUBLE, &Made);
    MPI_Type_commit(&Made);
    return Made;
  }();
  return Type;
}

template <class Number> MPI_Op mpiSum() {
  static const MPI_Op Sum = [] {
    const auto Add = [](void *Terms, void *Totals, int *Count, MPI_Datatype *) {
      for (int I = 0; I < *Count; ++I)
        static_cast<Number *>(Totals)[I] += static_cast<const Number *>(Terms)[I];
    };
    MPI_Op Made;
    MPI_Op_create(Add, /*commute=*/1, &Made);
    return Made;
  }();
  return Sum;
}

} // namespace approx

#endif
