// Linear fill must come out right whichever of a gap's two ends finishes first.
#include "device/Fill.h"

#include <gtest/gtest.h>
#include <random>

using namespace approx;
using namespace approx::device;

namespace {

TEST(FillTest, InterpolatesWhateverTheOrderOfTheWarps) {
  constexpr int Stride = 4;
  const struct {
    Layout Head;
    Scalar Value;
  } Shape = {{0, 1, 0, 0, Participants::Warp}, {0, 0, ScalarType::Real, 8, false, false}};
  const ProbeFunction Probe = [](void *Values, int64_t K, approx::Run *Into) {
    *Into = {reinterpret_cast<char *>(static_cast<double *>(Values) + K), 1, 8};
  };
  Site S = {};
  S.Techniques = Perfo;
  S.Active = true;
  S.Perforation = PerfoKind::Large;
  S.Stride = Stride;
  S.Grain = 1;
  S.Fill = FillKind::Linear;

  std::mt19937 Random(4);
  for (const int Width : {1, 32, 64})
    for (int Trial = 0; Trial < 20; ++Trial) {
      const int Slots = 3 * Width + 5, Trips = (Slots - 1) * Stride + 1;
      std::vector<double> Y(Trips, NAN);
      std::vector<unsigned> Delays(Slots);
      for (unsigned &Delay : Delays)
        Delay = Random() % 6;
      lanes::simulate(Width, std::vector(Slots, true), [&] {
        for (unsigned Wait = 0; Wait < Delays[lanes::thread() / Width]; ++Wait)
          lanes::fence();
        const int K = lanes::thread() * Stride;
        Y[K] = K * K;
        approx::Run Room[3];
        fillAfter(S, {lanes::thread(), Trips, false, false, false, 0, 0},
                  {Shape.Head, Probe, Y.data(), Room});
      });
      for (int K = 0; K < Trips; ++K)
        ASSERT_EQ(Y[K], K * K + K % Stride * (Stride - K % Stride))
            << "width " << Width << ", at " << K;
    }
}

} // namespace
