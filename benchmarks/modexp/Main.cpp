// Batches of modular powers or of RSA decryptions, split over MPI ranks and checked against GMP.
#include "Cases.h"
#include "KeyPair.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>
#include <cinttypes>
#include <cstdio>
#include <mpi.h>

using namespace modexp;

namespace {

/// No choice changes a result.
Plan choosePlan() {
#pragma approx choice(Window : 3, 4, 6) label("window")
  int Window = 5;
#pragma approx choice(HasSquaring : false) label("squaring")
  bool HasSquaring = true;
#pragma approx choice(LimbsPerLane : 4, 8) label("limbs")
  int LimbsPerLane = 16;
#pragma approx choice(TeamSize : 64, 256, 512) label("team")
  int TeamSize = 128;
  return {LimbsPerLane, {{Window, HasSquaring}, TeamSize}};
}

struct Job {
  long Bits = 2048, Count = 1 << 15, ExponentBits = 0, Checked = 1000, Runs = 5, Seed = 1, Rsa = 0;
  int Rank = 0, Ranks = 1;

  /// This rank's part of the batch.
  size_t first() const { return Count * Rank / Ranks; }
  size_t share() const { return Count * (Rank + 1) / Ranks - first(); }
};

uint64_t sumOverRanks(uint64_t Value) {
  MPI_Allreduce(MPI_IN_PLACE, &Value, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return Value;
}

/// Prints the slowest rank's time for a batch, after one to warm up. Returns results per second.
template <class Function> double timeBatches(const Job &Task, Function Batch) {
  Batch();
  std::vector<double> Seconds(Task.Runs);
  MPI_Barrier(MPI_COMM_WORLD);
  approx_timer_start();
  for (double &Own : Seconds) {
    const double Start = MPI_Wtime();
    Batch();
    MPI_Barrier(MPI_COMM_WORLD);
    Own = MPI_Wtime() - Start;
  }
  approx_timer_stop();
  std::sort(Seconds.begin(), Seconds.end());
  const double Median = Seconds[Task.Runs / 2], Rate = double(Task.Count) / Median;
  if (Task.Rank == 0)
    std::printf("time: %.2f ms (%.2f to %.2f), %.0f results/s\n", 1e3 * Median,
                1e3 * Seconds.front(), 1e3 * Seconds.back(), Rate);
  return Rate;
}

/// The first rank works through the batch's last cases for a while, and the others wait.
template <class Function> void timeGmp(const Job &Task, double DeviceRate, Function Solve) {
  constexpr double LongEnough = 0.2;
  if (Task.Rank == 0) {
    const double Start = MPI_Wtime();
    long Done = 0;
    while (Done < Task.Count && MPI_Wtime() - Start < LongEnough)
      Solve(Task.Count - ++Done);
    const double Rate = double(Done) / (MPI_Wtime() - Start);
    std::printf("one core of GMP: %.1f results/s, speedup %.3g\n", Rate, DeviceRate / Rate);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

/// Prints a hash that does not depend on the split, so that runs are easy to compare.
template <int Bits> void publish(const Job &Task, const std::vector<Unsigned<Bits>> &Results) {
  uint64_t Hash = 0;
  for (size_t I = 0; I < Results.size(); ++I) {
    uint64_t Own = Task.first() + I;
    for (const uint32_t Limb : Results[I].Limbs)
      Own = scramble(Own + Limb + 1);
    Hash += Own;
  }
  Hash = sumOverRanks(Hash);
  if (Task.Rank == 0)
    std::printf("hash: %016" PRIx64 "\n", Hash);
  approx_output("results", reinterpret_cast<const uint32_t *>(Results.data()),
                Results.size() * Bits / 32);
}

bool reportCheck(const Job &Task, const char *Name, uint64_t Wrong, uint64_t Checked) {
  Wrong = sumOverRanks(Wrong);
  Checked = sumOverRanks(Checked);
  if (Task.Rank == 0)
    std::printf("%s: %" PRIu64 " of %" PRIu64 " wrong: %s\n", Name, Wrong, Checked,
                Wrong ? "FAIL" : "PASS");
  return Wrong == 0;
}

template <int Bits> bool checkEdges(const Job &Task, const Plan &Chosen) {
  const int Length = Chosen.Settings.ExponentLength;
  Cases<Bits> Edges;
  if (Task.Rank == 0)
    Edges.addEdges(Length);
  std::vector<Unsigned<Bits>> Results(Edges.size());
  power(Chosen, Edges.size(), Edges.Bases.data(), Edges.Exponents.data(), Edges.Moduli.data(),
        Results.data());
  return reportCheck(Task, "edge values", Edges.countWrong(Results.data(), Edges.size(), Length),
                     Edges.size());
}

template <int Bits> bool runPowers(const Job &Task, Plan Chosen) {
  const int Length = Chosen.Settings.ExponentLength = Task.ExponentBits ? Task.ExponentBits : Bits;
  const size_t Count = Task.share();
  Cases<Bits> Batch;
  Batch.addSeeded(Task.Seed, Task.first(), Count);
  std::vector<Unsigned<Bits>> Results(Count);
  Unsigned<Bits> *Bases = Batch.Bases.data(), *Exponents = Batch.Exponents.data(),
                 *Moduli = Batch.Moduli.data(), *Powers = Results.data();
  double Rate;
#pragma omp target data map(to : Bases[0 : Count], Exponents[0 : Count], Moduli[0 : Count])        \
    map(from : Powers[0 : Count])
  Rate = timeBatches(Task, [&] { power(Chosen, Count, Bases, Exponents, Moduli, Powers); });

  timeGmp(Task, Rate, [&](size_t Case) {
    Cases<Bits> One;
    One.addSeeded(Task.Seed, Case, 1);
    One.expected(0, Length);
  });
  publish(Task, Results);
  const size_t Checked = std::min<size_t>(Count, (Task.Checked + Task.Rank) / Task.Ranks);
  const bool Passed =
      reportCheck(Task, "seeded cases", Batch.countWrong(Powers, Checked, Length), Checked);
  return checkEdges<Bits>(Task, Chosen) && Passed;
}

template <int Bits> bool runRsa(const Job &Task, const Plan &Chosen) {
  const size_t Count = Task.share();
  const KeyPair<Bits> Keys(Task.Seed);
  std::vector<Unsigned<Bits>> Inputs(Count), Results(Count);
  Unsigned<Bits> *Ciphers = Inputs.data(), *Messages = Results.data();
  for (size_t I = 0; I < Count; ++I)
    Ciphers[I] = fromGmp<Bits>(Keys.cipher(Task.Seed, Task.first() + I));
  Decryptor<Bits> Device(Keys.privateKey(), Count);
  double Rate;
#pragma omp target data map(to : Ciphers[0 : Count]) map(from : Messages[0 : Count])
  Rate = timeBatches(Task, [&] { Device.decrypt(Chosen, Ciphers, Messages); });

  timeGmp(Task, Rate, [&](size_t Case) { Keys.decrypt(Keys.cipher(Task.Seed, Case)); });
  publish(Task, Results);
  long Wrong = 0;
#pragma omp parallel for reduction(+ : Wrong)
  for (size_t I = 0; I < Count; ++I)
    Wrong += !Keys.encryptsTo(toGmp(Messages[I]), toGmp(Ciphers[I]));
  return reportCheck(Task, "messages", Wrong, Count);
}

const char *refusalOf(const Job &Task) {
  if (Task.Bits != 1024 && Task.Bits != 2048 && Task.Bits != 4096)
    return "--bits takes 1024, 2048 or 4096";
  if (Task.Rsa && (Task.Bits == 1024 || Task.ExponentBits))
    return "--rsa takes keys of 2048 or 4096 bits, and no --exponent-bits";
  return Task.ExponentBits > Task.Bits ? "--exponent-bits may not exceed --bits" : nullptr;
}

bool run(const Job &Task) {
  if (const int Devices = omp_get_num_devices())
    omp_set_default_device(Task.Rank % Devices);
  bench::cuda::spinWhileWaiting();
  const Plan Chosen = choosePlan();
  if (Task.Rank == 0)
    std::printf("%ld %s of %ld bits, ranks: %d\nwindow: %d, squaring: %s, limbs: %d, team: %d\n",
                Task.Count, Task.Rsa ? "RSA decryptions" : "powers", Task.Bits, Task.Ranks,
                Chosen.Settings.Method.Window, Chosen.Settings.Method.HasSquaring ? "on" : "off",
                Chosen.LimbsPerLane, Chosen.Settings.TeamSize);
  if (Task.Rsa)
    return Task.Bits == 2048 ? runRsa<2048>(Task, Chosen) : runRsa<4096>(Task, Chosen);
  return Task.Bits == 1024   ? runPowers<1024>(Task, Chosen)
         : Task.Bits == 2048 ? runPowers<2048>(Task, Chosen)
                             : runPowers<4096>(Task, Chosen);
}

} // namespace

int main(int Argc, char **Argv) {
  Job Task;
  bench::parseOptions(
      Argc, Argv, "Times modular powers or RSA decryptions. They do not run in constant time.",
      {{'b', "bits", "of each modulus: 1024, 2048 or 4096", &Task.Bits, 1024, 4096},
       {'n', "count", "results, over all ranks", &Task.Count, 1, 1L << 24},
       {'e', "exponent-bits", "0 for those of the modulus", &Task.ExponentBits, 0, 4096},
       {'d', "rsa", "decrypt with one key", &Task.Rsa},
       {'c', "check", "powers to compare with GMP's", &Task.Checked, 1, 1L << 24},
       {'r', "runs", "timed batches", &Task.Runs, 1, 1000},
       {'s', "seed", "of the numbers and the key", &Task.Seed, 0, 1L << 30}});
  if (const char *Refusal = refusalOf(Task)) {
    std::fprintf(stderr, "modexp: %s\n", Refusal);
    return 2;
  }

  int ThreadSupport;
  MPI_Init_thread(&Argc, &Argv, MPI_THREAD_FUNNELED, &ThreadSupport);
  MPI_Comm_rank(MPI_COMM_WORLD, &Task.Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Task.Ranks);
  const bool Passed = run(Task);
  std::fflush(stdout);
  MPI_Finalize();
  return Passed ? 0 : 1;
}
