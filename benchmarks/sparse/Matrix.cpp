#include "Matrix.h"

#include <algorithm>
#include <numeric>

namespace sparse {
namespace {

constexpr int TeamSize = 256;

#pragma omp begin declare target
bool runsOnGpu() {
#if defined(__NVPTX__) || defined(__AMDGCN__)
  return true;
#else
  return false;
#endif
}
#pragma omp end declare target

bool deviceIsGpu() {
  bool Answer = false;
#pragma omp target map(from : Answer)
  Answer = runsOnGpu();
  return Answer;
}

} // namespace

int teams(int OnGpu) {
  static const bool IsGpu = deviceIsGpu();
  return IsGpu ? OnGpu : 1;
}

Matrix::Matrix(Lattice Source)
    : Rows((Source.rows() + 2 * SliceRows - 1) / (2 * SliceRows) * (2 * SliceRows)) {
  layOut(Source);
  const int Entries = SliceStarts.back();
  Columns = allocate<int>(Entries);
  Values = allocate<double>(Entries);
  [[maybe_unused]] int *Starts = SliceStarts.data(), *Column = Columns.get();
  [[maybe_unused]] double *Value = Values.get();
#pragma approx storage(float : Value) label("matrix")
#pragma omp target enter data map(to : Starts[0 : SliceStarts.size()])                             \
    map(alloc : Column[0 : Entries], Value[0 : Entries])
  assemble(Source);
}

Matrix::~Matrix() {
  [[maybe_unused]] int *Starts = SliceStarts.data(), *Column = Columns.get();
  [[maybe_unused]] double *Value = Values.get();
#pragma omp target exit data map(delete : Starts[0 : SliceStarts.size()],                          \
                                     Column[0 : SliceStarts.back()],                               \
                                     Value[0 : SliceStarts.back()])
}

void Matrix::layOut(Lattice Source) {
  const int Count = Rows;
  RowStarts.resize(Count + 1);
  int *Lengths = RowStarts.data() + 1;
#pragma omp target teams distribute parallel for map(from : Lengths[0 : Count])
  for (int Row = 0; Row < Count; ++Row) {
    int Length = 0;
    Source.forEachEntry(Row, [&](int, double) { ++Length; });
    Lengths[Row] = Length;
  }
  SliceStarts = {0};
  for (const int *Slice = Lengths; Slice < Lengths + Count; Slice += SliceRows)
    SliceStarts.push_back(SliceStarts.back() +
                          SliceRows * *std::max_element(Slice, Slice + SliceRows));
  std::partial_sum(RowStarts.begin(), RowStarts.end(), RowStarts.begin());
}

void Matrix::assemble(Lattice Source) {
  const int Count = Rows;
  const int *Starts = SliceStarts.data();
  int *Column = Columns.get();
  double *Value = Values.get();
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Count; ++Row) {
    int Entry = Starts[Row / SliceRows] + Row % SliceRows;
    const auto Append = [=, &Entry](int Neighbour, double Coefficient) {
      Column[Entry] = Neighbour;
      Value[Entry] = Coefficient;
      Entry += SliceRows;
    };
    Source.forEachEntry(Row, Append);
    while (Entry < Starts[Row / SliceRows + 1])
      Append(NoColumn, 0);
  }
}

// A thread takes a row, a batch of entries at a time. It loads the next batch's columns while it
// gathers this one's elements, so that it waits for memory once in a batch and not twice.
template <int Width> void multiply(const Matrix &A, const double *In, double *Out) {
  constexpr int Batch = Width == 1 ? 4 : 2;
  const unsigned Rows = A.Rows;
  const int *Starts = A.SliceStarts.data();
  const int *Columns = A.Columns.get();
  const double *Values = A.Values.get();
  const int Teams = teams((Rows + TeamSize - 1) / TeamSize);
#pragma approx precision(float) label("product")
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(TeamSize)
  for (unsigned Row = 0; Row < Rows; ++Row) {
    const unsigned Start = Starts[Row / SliceRows];
    const int Length = (Starts[Row / SliceRows + 1] - Start) / SliceRows;
    size_t At = Start + Row % SliceRows;
    int Next[Batch];
#pragma unroll
    for (int B = 0; B < Batch; ++B)
      Next[B] = B < Length ? Columns[At + size_t{SliceRows} * B] : NoColumn;

    double Sum[Width] = {};
#pragma unroll 1
    for (int Left = Length; Left > 0; Left -= Batch, At += size_t{SliceRows} * Batch) {
      // Padding multiplies the row's own element by zero. A branch would hold up the next loads.
      unsigned Column[Batch];
      double Value[Batch];
#pragma unroll
      for (int B = 0; B < Batch; ++B) {
        Column[B] = Next[B] < 0 ? Row : Next[B];
        Value[B] = Next[B] < 0 ? 0 : Values[At + size_t{SliceRows} * B];
        Next[B] = Batch + B < Left ? Columns[At + size_t{SliceRows} * (Batch + B)] : NoColumn;
      }
#pragma unroll
      for (int B = 0; B < Batch; ++B)
#pragma unroll
        for (size_t V = 0; V < Width; ++V)
          Sum[V] += Value[B] * In[blockRow<Width>(Column[B]) + V * SliceRows];
    }
#pragma unroll
    for (size_t V = 0; V < Width; ++V)
      Out[blockRow<Width>(Row) + V * SliceRows] = Sum[V];
  }
}

template void multiply<1>(const Matrix &, const double *, double *);
template void multiply<4>(const Matrix &, const double *, double *);
template void multiply<8>(const Matrix &, const double *, double *);
template void multiply<16>(const Matrix &, const double *, double *);

} // namespace sparse
