// A general sparse matrix in sliced ELLPACK form, and its product with a block of vectors. Every
// array passed here must already be mapped to the device.
#ifndef APPROX_BENCHMARKS_SPARSE_MATRIX_H
#define APPROX_BENCHMARKS_SPARSE_MATRIX_H

#include "Lattice.h"

#include <cstddef>
#include <memory>
#include <vector>

namespace sparse {

/// The nth entries of a slice's rows are adjacent, so threads that take a row each read whole cache
/// lines. Each slice is as wide as its longest row.
constexpr int SliceRows = 32;
/// The column of an entry that only pads a row.
constexpr int NoColumn = -1;

/// Left uninitialized: an array that lives only on the device then takes no host memory.
template <class T> std::unique_ptr<T[]> allocate(size_t Count) {
  return std::unique_ptr<T[]>(new T[Count]);
}

/// A lattice's matrix, which is on the device for as long as this object lives.
class Matrix {
public:
  explicit Matrix(Lattice Source);
  ~Matrix();

  /// Empty rows round this up to a whole number of pairs of slices.
  int Rows;
  /// Where each row would start in compressed sparse rows, and where each slice starts. Each list
  /// ends with the total. Only the second is mapped.
  std::vector<int> RowStarts, SliceStarts;
  std::unique_ptr<int[]> Columns;
  std::unique_ptr<double[]> Values;

private:
  void layOut(Lattice Source);
  void assemble(Lattice Source);
};

/// A block of `Width` vectors is sliced like the matrix: this is where a row's element of the first
/// vector lies, and the others follow at intervals of SliceRows. One vector is a plain array.
template <int Width> size_t blockRow(unsigned Row) {
  return size_t{Row / SliceRows} * SliceRows * Width + Row % SliceRows;
}

/// Sets Out = A In, reading the matrix once. `Width` is 1, 4, 8 or 16.
template <int Width> void multiply(const Matrix &A, const double *In, double *Out);

/// Teams to ask for where a GPU should have `OnGpu` of them. A CPU gets one.
int teams(int OnGpu);

} // namespace sparse

#endif
