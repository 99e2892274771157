// Vectors of multiword numbers, or of doubles summed into one. See docs/multiword.md.
//
// Each function is an OpenMP target region. It maps what is not yet on the device, and else uses
// the device's copy.
#ifndef APPROX_MULTIWORD_VECTOR_H
#define APPROX_MULTIWORD_VECTOR_H

#include "multiword.h"

#include <cstddef>

namespace approx {

#pragma omp declare reduction(+ : double_double, quad_double : omp_out += omp_in)                  \
    initializer(omp_priv = 0.0)

namespace words {

/// The sum of `term(I)`. OpenMP's own reduction over a GPU's teams would take longer than the loop,
/// and the order of this one depends on the count alone, so its result repeats.
template <int N, class Term> Multiword<N> sumOf(size_t Count, Term TermAt) {
  constexpr size_t TeamSize = 128, MostTeams = 1024, PerThread = 16;
  const size_t Wanted = Count / (TeamSize * PerThread) + 1,
               Teams = Wanted < MostTeams ? Wanted : MostTeams;
  Multiword<N> OfTeams[MostTeams];
#pragma omp target teams distribute num_teams(Teams) thread_limit(TeamSize)                        \
    map(from : OfTeams[0 : Teams]) firstprivate(TermAt)
  for (size_t Team = 0; Team < Teams; ++Team) {
    Multiword<N> OfThreads[TeamSize];
#pragma omp parallel
    {
#pragma omp for schedule(static, 1)
      for (size_t Thread = 0; Thread < TeamSize; ++Thread) {
        Multiword<N> Own = 0;
        for (size_t I = Team * TeamSize + Thread; I < Count; I += Teams * TeamSize)
          Own += TermAt(I);
        OfThreads[Thread] = Own;
      }
      for (size_t Half = TeamSize / 2; Half > 0; Half /= 2) {
#pragma omp for schedule(static, 1)
        for (size_t Thread = 0; Thread < Half; ++Thread)
          OfThreads[Thread] += OfThreads[Thread + Half];
      }
    }
    OfTeams[Team] = OfThreads[0];
  }
  Multiword<N> Total = 0;
  for (size_t Team = 0; Team < Teams; ++Team)
    Total += OfTeams[Team];
  return Total;
}

} // namespace words

/// y += a x.
template <int N> void axpy(size_t Count, Multiword<N> A, const Multiword<N> *X, Multiword<N> *Y) {
#pragma omp target teams distribute parallel for map(to : X[0 : Count]) map(Y[0 : Count])          \
    firstprivate(A)
  for (size_t I = 0; I < Count; ++I)
    Y[I] += A * X[I];
}

/// `Number` is `Multiword<N>`, or `double` with `N` given.
template <int N, class Number> Multiword<N> dot(size_t Count, const Number *X, const Number *Y) {
  Multiword<N> Total;
#pragma omp target data map(to : X[0 : Count], Y[0 : Count])
  Total = words::sumOf<N>(Count, [=](size_t I) { return Multiword<N>(X[I]) * Y[I]; });
  return Total;
}

template <int N, class Number> Multiword<N> sum(size_t Count, const Number *X) {
  Multiword<N> Total;
#pragma omp target data map(to : X[0 : Count])
  Total = words::sumOf<N>(Count, [=](size_t I) { return Multiword<N>(X[I]); });
  return Total;
}

template <int N> Multiword<N> dot(size_t Count, const Multiword<N> *X, const Multiword<N> *Y) {
  return dot<N, Multiword<N>>(Count, X, Y);
}
template <int N> Multiword<N> sum(size_t Count, const Multiword<N> *X) {
  return sum<N, Multiword<N>>(Count, X);
}

} // namespace approx

#endif
