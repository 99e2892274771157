// What can be known of the model without sampling.
#include "Model.h"

namespace qmc {
namespace {

// One electron on the ring has a plane wave for each site.

double waveNumber(int Wave) { return 2 * M_PI * Wave / Sites; }

double waveEnergy(const Model &M, int Wave) {
  return -2 * std::cos(waveNumber(Wave)) - M.ChemicalPotential;
}

Matrix freeGreen(const Model &M) {
  Matrix ByLag(std::max(M.Slices, Sites));
  for (int Lag = 0; Lag < M.Slices; ++Lag)
    for (int Distance = 0; Distance < Sites; ++Distance)
      for (int Wave = 0; Wave < Sites; ++Wave) {
        const double Energy = waveEnergy(M, Wave);
        ByLag[Lag][Distance] += std::cos(waveNumber(Wave) * Distance) / Sites *
                                std::exp(-Lag * M.timeStep() * Energy) /
                                (1 + std::exp(-M.Beta * Energy));
      }

  Matrix Green(M.points());
  for (int I = 0; I < M.points(); ++I)
    for (int J = 0; J < M.points(); ++J) {
      // Fermions are antiperiodic in imaginary time.
      const int Lag = I / Sites - J / Sites, Distance = std::abs(I % Sites - J % Sites);
      Green[I][J] = Lag >= 0 ? ByLag[Lag][Distance] : -ByLag[Lag + M.Slices][Distance];
    }
  return Green;
}

// A state of many electrons has one bit for each spin and site.

constexpr int States = 1 << (Spins * Sites);

int electrons(int State) { return __builtin_popcount(State); }
int pairs(int State) { return electrons(State & (State >> Sites)); }

double interaction(const Model &M, int State) {
  return M.Repulsion * (pairs(State) - electrons(State) / 2.0 + Sites / 4.0);
}

/// H without the interaction.
Matrix freeHamiltonian(const Model &M) {
  Matrix H(States);
  for (int State = 0; State < States; ++State) {
    H[State][State] = -M.ChemicalPotential * electrons(State);
    for (int Spin = 0; Spin < Spins; ++Spin)
      for (int Site = 0; Site < Sites; ++Site) {
        const int Here = 1 << (Spin * Sites + Site),
                  Next = 1 << (Spin * Sites + (Site + 1) % Sites);
        const int Bond = Here | Next, Between = ((Here - 1) ^ (Next - 1)) & ~Bond;
        // A hop changes the sign once for each electron that it passes in the order of the bits.
        if (electrons(State & Bond) == 1)
          H[State ^ Bond][State] = electrons(State & Between) % 2 ? 1 : -1;
      }
  }
  return H;
}

Occupation average(const Matrix &Weights) {
  double Total = 0, Electrons = 0, Pairs = 0;
  for (int State = 0; State < States; ++State) {
    Total += Weights[State][State];
    Electrons += Weights[State][State] * electrons(State);
    Pairs += Weights[State][State] * pairs(State);
  }
  return {Electrons / Total / Sites, Pairs / Total / Sites};
}

} // namespace

Occupation freeOccupation(const Model &M) {
  double OfOneSpin = 0;
  for (int Wave = 0; Wave < Sites; ++Wave)
    OfOneSpin += 1 / (1 + std::exp(M.Beta * waveEnergy(M, Wave))) / Sites;
  return {Spins * OfOneSpin, OfOneSpin * OfOneSpin};
}

Diagonalized diagonalize(const Model &M) {
  Matrix H = freeHamiltonian(M);
  Matrix Slice = applyToSpectrum(H, [&](double E) { return std::exp(-M.timeStep() * E); });
  for (int I = 0; I < States; ++I) {
    H[I][I] += interaction(M, I);
    // Half of the interaction on each side keeps the slice symmetric, and changes no occupation.
    for (int J = 0; J < States; ++J)
      Slice[I][J] *= std::exp(-M.timeStep() * (interaction(M, I) + interaction(M, J)) / 2);
  }
  return {average(applyToSpectrum(H, [&](double E) { return std::exp(-M.Beta * E); })),
          average(applyToSpectrum(Slice, [&](double W) { return std::pow(W, M.Slices); }))};
}

Solution solveDyson(const Model &M, const int *Fields) {
  const Matrix Free = freeGreen(M);
  Solution Result{{Free, Free}, 1};
  for (int Spin = 0; Spin < Spins; ++Spin) {
    // G = A^-1 G0 with A = 1 + (1 - G0) (exp V - 1), and det A is this spin's share of the weight.
    Matrix A(M.points());
    for (int J = 0; J < M.points(); ++J) {
      const double Change = std::expm1((Spin ? -1 : 1) * Fields[J] * M.coupling());
      for (int I = 0; I < M.points(); ++I)
        A[I][J] = (I == J) + ((I == J) - Free[I][J]) * Change;
    }
    Result.Sign *= solve(std::move(A), Result.Green[Spin]);
  }
  return Result;
}

} // namespace qmc
