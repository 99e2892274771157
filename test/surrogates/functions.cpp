// RUN: %cxx -O2 %s -o %t && env OMP_NUM_THREADS=1 %t
// 200 seeded functions of one to four inputs, half of them with a jump, a kink, a pole or a hole.
#include "Check.h"

#include <algorithm>
#include <approx.h>
#include <random>
#include <string>
#include <vector>

enum Flaw { Jump, Kink, Pole, Hole, Smooth };

struct Function {
  int Kind;
  double Slopes[3][4], Phases[3], Sizes[3];
  /// The flaw lies where this sum of the inputs is zero.
  double Across[4], Offset, Height;
};

static double valueOf(const Function &F, int Terms, double X, double Y, double Z, double W) {
  double Sum = 0;
  for (int I = 0; I < Terms; ++I) {
    const double T = F.Slopes[I][0] * X + F.Slopes[I][1] * Y + F.Slopes[I][2] * Z +
                     F.Slopes[I][3] * W + F.Phases[I];
    Sum += F.Sizes[I] * (I == 0 ? sin(T) : I == 1 ? exp(T / 3) : 1 / (1 + T * T / 4));
  }
  const double Side =
      F.Across[0] * X + F.Across[1] * Y + F.Across[2] * Z + F.Across[3] * W - F.Offset;
  return Sum + F.Height * (F.Kind == Jump   ? Side > 0
                           : F.Kind == Kink ? fabs(Side)
                           : F.Kind == Pole ? 0.02 / Side
                           : F.Kind == Hole ? sqrt(Side)
                                            : 0);
}

static void evaluate(const Function *F, int Terms, int Count, const double *In, double *Out) {
#pragma approx memo(table : 1e-3) in(In[4 * I : 4]) out(Out[I]) label("f")
#pragma omp target teams distribute parallel for map(to : F[ : 1], In[ : 4 * Count])               \
    map(from : Out[ : Count])
  for (int I = 0; I < Count; ++I)
    Out[I] = valueOf(*F, Terms, In[4 * I], In[4 * I + 1], In[4 * I + 2], In[4 * I + 3]);
}

int main() {
  std::mt19937_64 Random(17);
  const auto Between = [&](double Low, double High) {
    return Low + (High - Low) * double(Random() >> 11) * 0x1p-53;
  };
  int Tabulated = 0;
  double Worst = 0;
  for (int Case = 0; Case < 200; ++Case) {
    const int Axes = 1 + Case % 4, Count = Axes == 1 ? 20000 : 60000 * (Axes - 1);
    const double Allowed = pow(10, -Between(1.5, Axes == 1   ? 8
                                                 : Axes == 2 ? 5
                                                 : Axes == 3 ? 3
                                                             : 2));
    Function F = {};
    F.Kind = Case / 4 % 2 ? Smooth : int(Random() % Smooth);
    F.Height = pow(10, Between(-1, 1));
    std::vector<double> In(4L * Count, 0.5), Out(Count);
    for (int A = 0; A < Axes; ++A) {
      const double Width = pow(10, Between(-3, 3)), Low = Width * Between(-1, 1);
      const bool Crowds = Random() % 3 == 0;
      for (int I = 0; I < Count; ++I)
        In[4 * I + A] = Low + Width * pow(Between(0, 1), Crowds ? 3 : 1);
      for (auto &Slopes : F.Slopes)
        Slopes[A] = Between(-6, 6) / Axes / Width;
      F.Across[A] = Between(-1, 1) / Width;
      F.Offset += F.Across[A] * (Low + Width * Between(0.2, 0.8));
    }
    for (int I = 0; I < 3; ++I) {
      F.Phases[I] = Between(-2, 2);
      F.Sizes[I] = Between(-1, 1);
    }
    char Clause[64];
    snprintf(Clause, sizeof Clause, "memo(table:%.17g)", Allowed);
    approx_set("f", Clause);
    evaluate(&F, 3, Count, In.data(), Out.data());

    double Error = 0, Size = 0;
    std::vector<double> Exact(Count);
    for (int I = 0; I < Count; ++I) {
      Exact[I] = valueOf(F, 3, In[4 * I], In[4 * I + 1], In[4 * I + 2], In[4 * I + 3]);
      EQUAL(isnan(Out[I]), isnan(Exact[I]));
      if (!isnan(Exact[I])) {
        Error += fabs(Out[I] - Exact[I]);
        Size += fabs(Exact[I]);
      }
    }
    // A smeared jump or pole would hardly show in the sum. Under a loose bound, a small one may
    // pass for curvature. A kink is rounded off where it runs between a cell's checked points.
    const double Leeway = F.Kind == Kink ? 300 : 30;
    for (int I = 0; Allowed < 1e-3 && I < Count; ++I)
      if (!isnan(Exact[I]))
        NEAR(Out[I], Exact[I], Leeway * Allowed * (fabs(Exact[I]) + Size / Count));
    NEAR(Error / Size, 0, 2 * Allowed);
    Worst = std::max(Worst, Error / Size / Allowed);
    Tabulated += Error > 1e-12 * Size;
  }
  printf("%d functions were tabulated; the worst error is %.2f of that asked\n", Tabulated, Worst);
  HOLDS(Tabulated >= 170);
}
