// cuSPARSE's product of a matrix and a vector. The numbers and signatures are those of version 12.
#ifndef APPROX_BENCHMARKS_SPARSE_CUSPARSE_H
#define APPROX_BENCHMARKS_SPARSE_CUSPARSE_H

#include "Matrix.h"
#include "common/Cuda.h"

#include <cstdint>

namespace sparse::cuda {

using namespace bench::cuda;

inline void *onDevice(const void *Mapped) {
  return omp_get_mapped_ptr(Mapped, omp_get_default_device());
}

enum Algorithm { Csr1 = 2, Csr2 = 3, SlicedEllpack = 5 };

/// Out = A In by one algorithm. All arrays must be mapped, and `Starts`, `Columns` and `Values`
/// must be in that algorithm's format.
class Product {
public:
  Product(Algorithm Method, const Matrix &Shape, const int *Starts, const int *Columns,
          const double *Values, const double *In, double *Out)
      : Method(Method) {
    const std::int64_t Rows = Shape.Rows, Nonzeros = Shape.RowStarts.back();
    Sparse.call("cusparseCreate", &Session);
    if (Method == SlicedEllpack)
      Sparse.call("cusparseCreateSlicedEll", &A, Rows, Rows, Nonzeros,
                  std::int64_t{Shape.SliceStarts.back()}, std::int64_t{SliceRows}, onDevice(Starts),
                  onDevice(Columns), onDevice(Values), Index32, Index32, FromZero, Real64);
    else
      Sparse.call("cusparseCreateCsr", &A, Rows, Rows, Nonzeros, onDevice(Starts),
                  onDevice(Columns), onDevice(Values), Index32, Index32, FromZero, Real64);
    Sparse.call("cusparseCreateDnVec", &X, Rows, onDevice(In), Real64);
    Sparse.call("cusparseCreateDnVec", &Y, Rows, onDevice(Out), Real64);

    size_t Bytes = 0;
    callProduct("cusparseSpMV_bufferSize", &Bytes);
    Buffer = omp_target_alloc(Bytes, omp_get_default_device());
    if (Method != SlicedEllpack && Sparse.has("cusparseSpMV_preprocess"))
      callProduct("cusparseSpMV_preprocess", Buffer);
  }

  Product(const Product &) = delete;
  Product &operator=(const Product &) = delete;

  ~Product() {
    omp_target_free(Buffer, omp_get_default_device());
    Sparse.call("cusparseDestroyDnVec", Y);
    Sparse.call("cusparseDestroyDnVec", X);
    Sparse.call("cusparseDestroySpMat", A);
    Sparse.call("cusparseDestroy", Session);
  }

  /// Queues the products back to back, which hides the cost of their launches, and then waits.
  void run(int Times) const {
    for (int I = 0; I < Times; ++I)
      callProduct("cusparseSpMV", Buffer);
    Api.call("cuCtxSynchronize");
  }

private:
  static constexpr int Index32 = 2, FromZero = 0, Real64 = 1, NoTranspose = 0;

  void callProduct(const char *Name, void *Last) const {
    const double One = 1, Zero = 0;
    Sparse.call(Name, Session, NoTranspose, &One, A, X, &Zero, Y, Real64, int{Method}, Last);
  }

  Driver Api;
  Library Sparse{"libcusparse.so.12"};
  Algorithm Method;
  void *Session = nullptr, *A = nullptr, *X = nullptr, *Y = nullptr, *Buffer = nullptr;
};

} // namespace sparse::cuda

#endif
