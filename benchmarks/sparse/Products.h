// Times the exact sparse products: ours against cuSPARSE's, and blocks against single vectors.
#ifndef APPROX_BENCHMARKS_SPARSE_PRODUCTS_H
#define APPROX_BENCHMARKS_SPARSE_PRODUCTS_H

#include "Matrix.h"

namespace sparse {

/// Prints the times. Returns whether every product that ran gave the right result.
bool compareProducts(Lattice Source, const Matrix &A);

} // namespace sparse

#endif
