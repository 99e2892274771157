// Each iteration finds the best vectors in the span of three blocks: the current vectors X, their
// residuals R and the last steps P. It makes three passes over memory: the product A R, the inner
// products with R and A R, and the update. A X and A P follow by recurrence, and so do the inner
// products among X and P.
#include "Lobpcg.h"
#include "RayleighRitz.h"

namespace sparse {
namespace {

/// The work space holds these blocks, and then A times each.
enum Part { X, R, P, NumParts };
constexpr size_t Span = size_t{NumParts} * BlockWidth;
using Small = dense::Square<Span>;

/// Rounding errors build up in what follows by recurrence, so it is computed afresh this often.
constexpr int RefreshInterval = 32;
/// It is computed afresh at once if the errors grow this large, for they then feed on themselves.
constexpr double MaxDrift = 0.1;

/// A tile holds the inner products of two blocks.
constexpr int TileSize = BlockWidth * BlockWidth;
constexpr int NumTiles = 2 * NumParts;
constexpr int NumSums = NumTiles * TileSize;
/// Each sum is split among Chunks teams, two for each multiprocessor of an H100.
constexpr int Chunks = 264;

/// The new X is the old X times the first block of weights, plus the new P, which the other two
/// give. A row holds one old vector's weights. The eigenvalues follow.
constexpr size_t NumWeights = (Span + 1) * BlockWidth;

/// Sums the inner products of X, R and P with the block `With` and with A times it, into one
/// partial sum for each chunk and row of a slice. A warp takes a tile and keeps it in registers;
/// the warps of a team walk the same slices, so each block is read from memory once.
void sumTiles(int Rows, int NumChunks, const double *Blocks, int With, double *Partials) {
  constexpr int TeamSize = NumTiles * SliceRows;
  const size_t BlockSize = size_t{BlockWidth} * Rows;
  const int Pairs = Rows / (2 * SliceRows);
  const int Steps = 2 * ((Pairs + 2 * NumChunks - 1) / (2 * NumChunks));
#pragma approx precision(float) label("inner-products")
#pragma omp target teams distribute parallel for num_teams(NumChunks) thread_limit(TeamSize)
  for (int Thread = 0; Thread < NumChunks * TeamSize; ++Thread) {
    const int Tile = Thread / SliceRows % NumTiles;
    const size_t Left = Tile % NumParts * BlockSize;
    const size_t Right = (Tile / NumParts * NumParts + With) * BlockSize;
    double Sum[TileSize] = {};
#pragma unroll 1
    for (int Step = 0; Step < Steps; ++Step) {
      // Few warps fit a multiprocessor. To keep enough loads in flight, each takes two slices at
      // once, and every other warp swaps its steps, so that it fetches what its neighbours need
      // next.
      const int Pair = (Step ^ (Tile % 2)) * NumChunks + Thread / TeamSize;
      if (Pair >= Pairs)
        continue;
      const size_t At = blockRow<2 * BlockWidth>(Pair * SliceRows + Thread % SliceRows);
      double U[2 * BlockWidth], V[2 * BlockWidth];
#pragma unroll
      for (size_t I = 0; I < size_t{2} * BlockWidth; ++I) {
        U[I] = Blocks[Left + At + I * SliceRows];
        V[I] = Blocks[Right + At + I * SliceRows];
      }
#pragma unroll
      for (int First = 0; First <= BlockWidth; First += BlockWidth)
#pragma unroll
        for (int I = 0; I < TileSize; ++I)
          Sum[I] += U[First + I / BlockWidth] * V[First + I % BlockWidth];
    }
#pragma unroll
    for (size_t I = 0; I < TileSize; ++I)
      Partials[blockRow<TileSize>(Thread) + I * SliceRows] = Sum[I];
  }
}

/// Adds up the partial sums, in a fixed order, so that a run repeats bit for bit.
void finishSums(int NumChunks, const double *Partials, double *Sums) {
  const int Terms = NumChunks * SliceRows;
  const int Teams = teams(NumSums);
#pragma omp target teams distribute num_teams(Teams) thread_limit(256)
  for (int Sum = 0; Sum < NumSums; ++Sum) {
    double Total = 0;
#pragma omp parallel for reduction(+ : Total)
    for (int Term = 0; Term < Terms; ++Term)
      Total += Partials[blockRow<NumSums>(Term) + size_t{SliceRows} * Sum];
    Sums[Sum] = Total;
  }
#pragma omp target update from(Sums[0 : NumSums])
}

/// One row of a block, and the same row of A times the block.
struct RowPair {
  double Plain[BlockWidth], Image[BlockWidth];

  [[gnu::always_inline]] void load(const double *Row, size_t ToImage) {
#pragma unroll
    for (size_t V = 0; V < BlockWidth; ++V) {
      Plain[V] = Row[V * SliceRows];
      Image[V] = Row[ToImage + V * SliceRows];
    }
  }

  [[gnu::always_inline]] void store(double *Row, size_t ToImage) const {
#pragma unroll
    for (size_t V = 0; V < BlockWidth; ++V) {
      Row[V * SliceRows] = Plain[V];
      Row[ToImage + V * SliceRows] = Image[V];
    }
  }

  /// Adds `Old` times the weights of its block.
  [[gnu::always_inline]] void add(const RowPair &Old, const double *Weights, Part Which) {
#pragma unroll
    for (int I = 0; I < TileSize; ++I) {
      const double Weight = Weights[Which * TileSize + I];
      Plain[I % BlockWidth] += Old.Plain[I / BlockWidth] * Weight;
      Image[I % BlockWidth] += Old.Image[I / BlockWidth] * Weight;
    }
  }
};

/// Moves to the new X and P, with their products, and sets R = A X - X diag(eigenvalues).
void combine(int Rows, double *Blocks, const double *Weights) {
  constexpr int TeamSize = 512;
  const size_t BlockSize = size_t{BlockWidth} * Rows;
  const int Teams = teams((Rows + TeamSize - 1) / TeamSize);
  constexpr size_t Eigenvalues = Span * BlockWidth;
#pragma omp target update to(Weights[0 : NumWeights])
#pragma approx precision(float) label("update")
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(TeamSize)
  for (int Row = 0; Row < Rows; ++Row) {
    const size_t At = blockRow<BlockWidth>(Row), ToImage = NumParts * BlockSize;
    RowPair New{}, Old;
    Old.load(&Blocks[At + R * BlockSize], ToImage);
    New.add(Old, Weights, R);
    Old.load(&Blocks[At + P * BlockSize], ToImage);
    New.add(Old, Weights, P);
    Old.load(&Blocks[At + X * BlockSize], ToImage);
    New.store(&Blocks[At + P * BlockSize], ToImage);
    New.add(Old, Weights, X);

    double Residual[BlockWidth];
#pragma unroll
    for (size_t V = 0; V < BlockWidth; ++V)
      Residual[V] = New.Image[V] - Weights[Eigenvalues + V] * New.Plain[V];
    New.store(&Blocks[At + X * BlockSize], ToImage);
#pragma unroll
    for (size_t V = 0; V < BlockWidth; ++V)
      Blocks[At + R * BlockSize + V * SliceRows] = Residual[V];
  }
}

/// The blocks S = [X R P] on the device, with S'S and S'AS on the host.
class Subspace {
public:
  Subspace(const Matrix &A, Workspace &Work)
      : A(A), Blocks(Work.Blocks.get()), Partials(Work.Partials.get()), Sums(Work.Sums.get()),
        Weights(Work.Weights.get()) {}

  /// Multiplies a block by A.
  void apply(Part Which) {
    const size_t BlockSize = size_t{BlockWidth} * A.Rows;
    multiply<BlockWidth>(A, Blocks + Which * BlockSize, Blocks + (NumParts + Which) * BlockSize);
  }

  /// Sums a block's rows and columns of S'S and S'AS afresh.
  void measure(Part Which) {
    sumTiles(A.Rows, teams(Chunks), Blocks, Which, Partials);
    finishSums(teams(Chunks), Partials, Sums);
    for (size_t I = 0; I < Span; ++I)
      for (size_t V = 0; V < BlockWidth; ++V) {
        const size_t J = size_t{Which} * BlockWidth + V;
        Gram[I][J] = Gram[J][I] = Sums[I * BlockWidth + V];
        Form[I][J] = Form[J][I] = Sums[(Span + I) * BlockWidth + V];
      }
  }

  /// Replaces X by the lowest Ritz vectors. R must then be applied and measured. A vector whose
  /// residual is below `Locked` adds no directions, which would in the end be only rounding noise.
  void advance(double Locked) {
    Small Active = Gram;
    for (int V = 0; V < BlockWidth; ++V)
      if (residual(V) < Locked)
        for (const int I : {R * BlockWidth + V, P * BlockWidth + V})
          Active[I][I] = 0;
    const dense::RitzPairs<Span> Pairs = dense::rayleighRitz(Form, Active);
    Small Change{};
    for (size_t V = 0; V < BlockWidth; ++V) {
      for (size_t I = 0; I < Span; ++I) {
        Weights[I * BlockWidth + V] = Change[V][I] = Pairs.Vectors[V][I];
        Change[size_t{P} * BlockWidth + V][I] = I < BlockWidth ? 0 : Pairs.Vectors[V][I];
      }
      Weights[Span * BlockWidth + V] = Pairs.Values[V];
    }
    combine(A.Rows, Blocks, Weights);
    Gram = dense::inBasis(Gram, Change);
    Form = dense::inBasis(Form, Change);
  }

  double eigenvalue(int V) const { return Form[V][V] / Gram[V][V]; }

  double residual(int V) const {
    const int I = R * BlockWidth + V;
    return std::sqrt(Gram[I][I] / Gram[V][V]) / std::abs(eigenvalue(V));
  }

  /// The largest cosine between a step and the residual of a vector that is not locked. It is zero
  /// but for the errors of the recurrences.
  double drift(double Locked) const {
    double Worst = 0;
    for (int V = 0; V < BlockWidth; ++V)
      for (size_t I = R * BlockWidth + V, J = size_t{P} * BlockWidth; J < Span; ++J)
        if (residual(V) >= Locked && Gram[J][J] > 0)
          Worst = std::max(Worst, std::abs(Gram[I][J]) / std::sqrt(Gram[I][I] * Gram[J][J]));
    return Worst;
  }

private:
  const Matrix &A;
  double *Blocks, *Partials, *Sums, *Weights;
  Small Gram{}, Form{};
};

void guess(int Rows, int Used, unsigned Seed, double *Work) {
  const size_t BlockSize = size_t{BlockWidth} * Rows;
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row)
    for (size_t V = 0; V < BlockWidth; ++V) {
      const size_t At = blockRow<BlockWidth>(Row) + V * SliceRows;
      Work[At] = Row < Used ? uniform(~Seed, At) - 0.5 : 0;
      for (int Block = 1; Block < 2 * NumParts; ++Block)
        Work[At + Block * BlockSize] = 0;
    }
}

} // namespace

Workspace::Workspace(int Rows, int Used, unsigned Seed)
    : NumElements(2 * Span * Rows), NumPartials(size_t{NumSums} * SliceRows * teams(Chunks)) {
  Blocks = allocate<double>(NumElements);
  Partials = allocate<double>(NumPartials);
  Sums = allocate<double>(NumSums);
  Weights = allocate<double>(NumWeights);
  [[maybe_unused]] double *Block = Blocks.get(), *Partial = Partials.get(), *Sum = Sums.get(),
                          *Weight = Weights.get();
#pragma approx storage(float : Block, Partial, Weight) label("vectors")
#pragma omp target enter data map(alloc : Block[0 : NumElements], Partial[0 : NumPartials],        \
                                      Sum[0 : NumSums], Weight[0 : NumWeights])
  guess(Rows, Used, Seed, Block);
}

Workspace::~Workspace() {
  [[maybe_unused]] double *Block = Blocks.get(), *Partial = Partials.get(), *Sum = Sums.get(),
                          *Weight = Weights.get();
#pragma omp target exit data map(delete : Block[0 : NumElements], Partial[0 : NumPartials],        \
                                     Sum[0 : NumSums], Weight[0 : NumWeights])
}

Spectrum solve(const Matrix &A, Workspace &Work, Limits Stop) {
  Subspace Space(A, Work);
  Space.apply(X);
  Space.measure(X);

  Spectrum Result{};
  do {
    Space.advance(Stop.Tolerance);
    Space.apply(R);
    Space.measure(R);
    if (++Result.Iterations % RefreshInterval == 0 || Space.drift(Stop.Tolerance) > MaxDrift) {
      ++Result.Refreshes;
      for (const Part Stale : {X, P}) {
        Space.apply(Stale);
        Space.measure(Stale);
      }
    }
    Result.Residual = 0;
    for (int V = 0; V < Wanted; ++V)
      Result.Residual = worse(Result.Residual, Space.residual(V));
  } while (Result.Residual > Stop.Tolerance && Result.Iterations < Stop.Iterations);

  Space.measure(X);
  for (int V = 0; V < Wanted; ++V)
    Result.Values[V] = Space.eigenvalue(V);
  return Result;
}

} // namespace sparse
