#include "Training.h"

#include <Eigen/Cholesky>
#include <random>
#include <utility>

namespace approx::fit {
namespace {

using Eigen::Index;

Matrix withOnes(const Matrix &Values) {
  Matrix Made(Values.rows() + 1, Values.cols());
  Made << Values, Matrix::Ones(1, Values.cols());
  return Made;
}

/// As runtime/device/Model.h: x / sqrt(1 + x^2), which is cheap on a GPU.
Matrix activated(const Matrix &Sums) { return Sums.array() * (1 + Sums.array().square()).rsqrt(); }
/// From the activation's value.
Vector slopeAt(const Vector &Values) { return (1 - Values.array().square()).pow(1.5); }

class Trainer {
public:
  Trainer(const Features &Data, int Width)
      : Data(Data), Inputs(Data.Inputs.rows()), Width(Width), Results(Data.Targets.rows()),
        Weights(Width * (Inputs + 1) + Width * (Width + 1) + Results * (Width + Inputs + 1)),
        Held(std::min<Index>(Data.Inputs.cols() / 5, 4096)),
        Residuals(std::min(std::clamp<Index>(14 * Weights.size(), 3000, 16000),
                           (Data.Inputs.cols() - Held) * Results)),
        Used(std::min(Residuals, Data.Inputs.cols() - Held)) {
    std::mt19937 Random(Width);
    for (double &Weight : Weights)
      Weight = double(Random()) / 0x1p31 - 1;
    layer(Weights, 0) /= std::sqrt(double(Inputs));
    layer(Weights, 1) /= std::sqrt(double(Width));
    layer(Weights, 2) *= 0.1;
  }

  Fitted run(double Target, double Operations) {
    constexpr int MostSteps = 600, StepsToImprove = 40;
    const double OfStep = double(Residuals) * double(Weights.size()) * double(Weights.size());
    Vector Best = Weights;
    double Least = HUGE_VAL, Earlier = HUGE_VAL;
    for (int Step = 1;
         Step <= MostSteps && Step * OfStep <= Operations && Least > Target && improve(); ++Step) {
      const Index First = Data.Inputs.cols() - Held;
      if (const double Error = Data.errorOf(forward(Weights, First, Held).Outputs, First);
          Error < Least) {
        Least = Error;
        Best = Weights;
      }
      if (Step % StepsToImprove == 0 && Least > 0.95 * std::exchange(Earlier, Least))
        break;
    }
    return {int(Width), Least, packed(Best)};
  }

private:
  using Layer = Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  /// What each layer is given, with a row of ones, and what the last gives.
  struct Pass {
    Matrix Given[3], Outputs;
  };

  const Features &Data;
  const Index Inputs, Width, Results;
  Vector Weights;
  /// The last samples judge the network. Each residual is one result of one of the first.
  const Index Held, Residuals, Used;
  double Damping = 1e-2;

  Layer layer(Vector &All, int Which) const {
    const Index Second = Width * (Inputs + 1), Third = Second + Width * (Width + 1);
    return Which == 0   ? Layer(All.data(), Width, Inputs + 1)
           : Which == 1 ? Layer(All.data() + Second, Width, Width + 1)
                        : Layer(All.data() + Third, Results, Width + Inputs + 1);
  }

  Pass forward(Vector &All, Index First, Index Count) const {
    Pass Done;
    Done.Given[0] = withOnes(Data.Inputs.middleCols(First, Count));
    Done.Given[1] = withOnes(activated(Matrix(layer(All, 0)) * Done.Given[0]));
    Done.Given[2].resize(Width + Inputs + 1, Count);
    Done.Given[2] << activated(Matrix(layer(All, 1)) * Done.Given[1]), Done.Given[0];
    Done.Outputs = Matrix(layer(All, 2)) * Done.Given[2];
    return Done;
  }

  Index resultOf(Index Residual) const { return (Residual % Used + Residual / Used) % Results; }

  Vector residualsOf(const Pass &Done) const {
    return Vector::NullaryExpr(Residuals, [&](Index I) {
      const Index Sample = I % Used, Result = resultOf(I);
      return (Done.Outputs(Result, Sample) - Data.Targets(Result, Sample)) *
             Data.Importance(Result, Sample);
    });
  }

  /// A column for each residual.
  Matrix derivativesOf(const Pass &Done) {
    Matrix All(Weights.size(), Residuals);
    Vector Own(Weights.size());
    for (Index I = 0; I < Residuals; ++I) {
      const Index Sample = I % Used, Result = resultOf(I);
      const double Importance = Data.Importance(Result, Sample);
      const Vector Second =
          Importance * slopeAt(Done.Given[2].col(Sample).head(Width))
                           .cwiseProduct(layer(Weights, 2).row(Result).head(Width).transpose());
      const Vector First =
          slopeAt(Done.Given[1].col(Sample).head(Width))
              .cwiseProduct(layer(Weights, 1).leftCols(Width).transpose() * Second);
      layer(Own, 0) = First * Done.Given[0].col(Sample).transpose();
      layer(Own, 1) = Second * Done.Given[1].col(Sample).transpose();
      layer(Own, 2).setZero();
      layer(Own, 2).row(Result) = Importance * Done.Given[2].col(Sample);
      All.col(I) = Own;
    }
    return All;
  }

  /// False if no step lowers the sum of squares.
  bool improve() {
    const Pass Done = forward(Weights, 0, Used);
    const Vector Now = residualsOf(Done);
    const Matrix Derivatives = derivativesOf(Done);
    const Vector Gradient = Derivatives * Now;
    Matrix Curvature = Matrix::Zero(Weights.size(), Weights.size());
    Curvature.selfadjointView<Eigen::Lower>().rankUpdate(Derivatives);
    for (const double Scale = Curvature.diagonal().mean(); Damping < 1e6; Damping *= 3) {
      Matrix Damped = Curvature;
      Damped.diagonal().array() += Damping * Scale;
      Vector Next = Weights - Damped.llt().solve(Gradient);
      if (residualsOf(forward(Next, 0, Used)).squaredNorm() < Now.squaredNorm()) {
        Weights = Next;
        Damping = std::max(Damping / 4, 1e-13);
        return true;
      }
    }
    return false;
  }

  /// A kernel gives its layers the whitened inputs as they are.
  std::string packed(Vector All) const {
    for (const int Which : {0, 2}) {
      auto OfInputs = layer(All, Which).rightCols(Inputs + 1);
      for (Index I = 0; I < Inputs; ++I) {
        OfInputs.col(I) /= Data.Deviations[I];
        OfInputs.col(Inputs) -= OfInputs.col(I) * Data.Means[I];
      }
    }
    const model::Network Head = {int32_t(Data.Uses.size()), int32_t(Results), int32_t(Inputs),
                                 int32_t(Width)};
    const Eigen::MatrixXf Whitening = Data.Whitening.transpose().cast<float>();
    const Eigen::VectorXf Layers = All.cast<float>();
    std::string Bytes(reinterpret_cast<const char *>(&Head), sizeof Head);
    const auto Append = [&](const auto &Part) {
      Bytes.append(reinterpret_cast<const char *>(Part.data()), Part.size() * sizeof *Part.data());
    };
    Append(Data.Uses);
    Append(Data.Outputs);
    Append(Data.Covered);
    Append(Whitening);
    Append(Layers);
    return Bytes;
  }
};

} // namespace

Fitted train(const Features &Data, int Width, double Target, double Operations) {
  return Trainer(Data, Width).run(Target, Operations);
}

} // namespace approx::fit
