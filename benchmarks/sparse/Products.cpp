#include "Products.h"
#include "Cusparse.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace sparse {
namespace {

constexpr int MaxWidth = 16;

double input(int Row, int Vector) { return uniform(Vector, Row) - 0.5; }

/// Fills `In`, and spoils `Out` so that no product passes on an earlier one's result.
void prepare(int Rows, int Width, double *In, double *Out) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row)
    for (int V = 0; V < Width; ++V) {
      const size_t At = (size_t(Row / SliceRows) * Width + V) * SliceRows + Row % SliceRows;
      In[At] = input(Row, V);
      Out[At] = 1e30;
    }
}

/// The relative L1 distance from the product as the lattice defines it, with no stored matrix.
double errorOf(Lattice Source, int Rows, int Width, const double *Out) {
  double Distance = 0, Size = 0;
#pragma omp target teams distribute parallel for reduction(+ : Distance, Size)
  for (int Row = 0; Row < Rows; ++Row)
    for (int V = 0; V < Width; ++V) {
      const size_t At = (size_t(Row / SliceRows) * Width + V) * SliceRows + Row % SliceRows;
      double Expected = 0;
      Source.forEachEntry(Row,
                          [&](int Column, double Value) { Expected += Value * input(Column, V); });
      Distance += std::abs(Out[At] - Expected);
      Size += std::abs(Expected);
    }
  return Distance / Size;
}

void assembleCsr(Lattice Source, const int *RowStarts, int *Columns, double *Values) {
  const int Rows = Source.rows();
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row) {
    int Entry = RowStarts[Row];
    Source.forEachEntry(Row, [=, &Entry](int Column, double Value) {
      Columns[Entry] = Column;
      Values[Entry++] = Value;
    });
  }
}

/// Times and checks products with one matrix, between two mapped blocks of MaxWidth vectors.
struct Trials {
  Lattice Source;
  const Matrix &A;
  double *In, *Out;
  bool Passed = true;

  /// `Run(N)` makes N products. Returns the median time of one, and leaves the line open.
  template <class Runner> double time(const std::string &Name, int Width, Runner Run) {
    constexpr int Samples = 5, Times = 10;
    prepare(A.Rows, Width, In, Out);
    Run(1);
    double Milliseconds[Samples];
    for (double &Sample : Milliseconds) {
      const double Start = omp_get_wtime();
      Run(Times);
      Sample = (omp_get_wtime() - Start) * 1e3 / Times;
    }
    std::sort(Milliseconds, Milliseconds + Samples);
    const double Error = errorOf(Source, A.Rows, Width, Out);
    Passed &= Error < 1e-14;
    std::printf("%-25s %7.3f ms (%.3f to %.3f), error %.0e", Name.c_str(),
                Milliseconds[Samples / 2], Milliseconds[0], Milliseconds[Samples - 1], Error);
    return Milliseconds[Samples / 2];
  }

  template <int Width> double timeOurs(const std::string &Name) {
    return time(Name, Width, [&](int Times) {
      for (int I = 0; I < Times; ++I)
        multiply<Width>(A, In, Out);
    });
  }

  template <int Width> void timeBlock(double Single) {
    const double Block = timeOurs<Width>("SpMM, " + std::to_string(Width) + " vectors:");
    std::printf(", %.2fx over repeated SpMV\n", Width * Single / Block);
  }

  double timeLibrary(const char *Name, const cuda::Product &Product) {
    const double Time = time(Name, 1, [&](int Times) { Product.run(Times); });
    std::printf("\n");
    return Time;
  }

  /// The best time of cuSPARSE's algorithms for our format and for compressed sparse rows.
  double timeCusparse() {
    const double Sliced =
        timeLibrary("cuSPARSE, sliced ELLPACK:", {cuda::SlicedEllpack, A, A.SliceStarts.data(),
                                                  A.Columns.get(), A.Values.get(), In, Out});

    const int *Starts = A.RowStarts.data();
    const int Nonzeros = A.RowStarts.back();
    const auto ColumnStore = allocate<int>(Nonzeros);
    const auto ValueStore = allocate<double>(Nonzeros);
    int *Columns = ColumnStore.get();
    double *Values = ValueStore.get();
    double First = 0, Second = 0;
    // An exception must not leave an OpenMP region.
    std::exception_ptr Failure;
#pragma omp target data map(to : Starts[0 : A.Rows + 1])                                           \
    map(alloc : Columns[0 : Nonzeros], Values[0 : Nonzeros])
    try {
      assembleCsr(Source, Starts, Columns, Values);
      First = timeLibrary("cuSPARSE, CSR 1:", {cuda::Csr1, A, Starts, Columns, Values, In, Out});
      Second = timeLibrary("cuSPARSE, CSR 2:", {cuda::Csr2, A, Starts, Columns, Values, In, Out});
    } catch (const cuda::Unavailable &) {
      Failure = std::current_exception();
    }
    if (Failure)
      std::rethrow_exception(Failure);
    return std::min({Sliced, First, Second});
  }

  void run() {
    const double Single = timeOurs<1>("SpMV:");
    const double Bytes = 12.0 * A.SliceStarts.back() + 16.0 * A.Rows;
    std::printf(", %.0f GB/s\n", Bytes / Single * 1e-6);
    timeBlock<4>(Single);
    timeBlock<8>(Single);
    timeBlock<MaxWidth>(Single);
    try {
      std::printf("SpMV takes %.2fx the time of cuSPARSE's best\n", Single / timeCusparse());
    } catch (const cuda::Unavailable &Reason) {
      std::printf("no comparison with cuSPARSE: %s\n", Reason.what());
    }
  }
};

} // namespace

bool compareProducts(Lattice Source, const Matrix &A) {
  const size_t Elements = size_t{MaxWidth} * A.Rows;
  const auto InStore = allocate<double>(Elements), OutStore = allocate<double>(Elements);
  double *In = InStore.get(), *Out = OutStore.get();
  Trials Products{Source, A, In, Out};
#pragma omp target data map(alloc : In[0 : Elements], Out[0 : Elements])
  Products.run();
  std::printf("products: %s\n", Products.Passed ? "PASS" : "FAIL");
  return Products.Passed;
}

} // namespace sparse
