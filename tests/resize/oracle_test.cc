// 16-bit and float resizes against float64, as a product of three matrices.

#include <Eigen/Core>
#include <numbers>

#include "common/errors.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/values.h"

namespace twincv::test {
namespace {

using Eigen::MatrixXd;
using enum Interpolation;

double Sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

double Keys(double x, double a) {
  return x < 1   ? (a + 2) * x * x * x - (a + 3) * x * x + 1
         : x < 2 ? a * (x - 1) * (x - 2) * (x - 2)
                 : 0;
}

// A filter's weight at a distance, from its textbook form.
double Weight(Interpolation interpolation, double signed_x) {
  const double x = std::abs(signed_x);
  switch (interpolation) {
    case kCubic:
      return Keys(x, -0.75);
    case kCatmullRom:
    case kPillowBicubic:
    case kTorchBicubic:
      return Keys(x, -0.5);
    case kLanczos4:
      return x < 4 ? Sinc(x) * Sinc(x / 4) : 0;
    case kPillowLanczos:
    case kTorchLanczos:
      return x < 3 ? Sinc(x) * Sinc(x / 3) : 0;
    case kPillowHamming:
      return x < 1 ? Sinc(x) * (0.54 + 0.46 * std::cos(std::numbers::pi * x)) : 0;
    default:
      return std::max(1 - x, 0.0);
  }
}

// A row for each resized pixel. OpenCV repeats the edge, and Pillow stops at it.
MatrixXd Weights(Interpolation interpolation, int from, int to) {
  const bool antialiased = interpolation >= kPillowBox;
  const double step = static_cast<double>(from) / to;
  MatrixXd weights = MatrixXd::Zero(to, from);
  for (int o = 0; o < to; ++o) {
    for (int i = antialiased ? 0 : -5; i < (antialiased ? from : from + 5); ++i) {
      const double covered = std::min(i + 1.0, (o + 1) * step) - std::max<double>(i, o * step);
      const double distance =
          (i + 0.5 - (o + 0.5) * step) / (antialiased ? std::max(step, 1.0) : 1);
      weights(o, std::clamp(i, 0, from - 1)) +=
          interpolation == kArea ? std::max(covered, 0.0) : Weight(interpolation, distance);
    }
    weights.row(o) /= weights.row(o).sum();
  }
  return weights;
}

MatrixXd ToMatrix(const Bytes& bytes, Size size, DataType type) {
  MatrixXd matrix(size.height, size.width);
  for (int i = 0; i < matrix.size(); ++i)
    matrix(i / size.width, i % size.width) = ValueAt(&bytes[i * SizeOf(type)], type);
  return matrix;
}

// The filters that only choose pixels are compared with the libraries that define them.
TEST(OracleTest, WideTypesAreWithinTheirBounds) {
  Device cpu(Context::Cpu());
  for (int index = 0; index < Cases(1000); ++index) {
    Random random(index);
    const Interpolation interpolation = random.Pick(
        {kLinear, kCubic, kArea, kLanczos4, kCatmullRom, kPillowBilinear, kPillowHamming,
         kPillowBicubic, kPillowLanczos, kTorchBilinear, kTorchBicubic, kTorchLanczos});
    const DataType type = index % 2 == 0
                              ? DataType::kF32
                              : random.Pick({DataType::kU16, DataType::kI16, DataType::kF16});
    const Size from = {random.Between(1, 120), random.Between(1, 120)};
    Size to = {random.Between(1, 120), random.Between(1, 120)};
    // Where either side grows, OpenCV's area is another filter.
    if (interpolation == kArea)
      to = {std::min(to.width, from.width), std::min(to.height, from.height)};
    const bool is_float = internal::IsFloat(type);
    const double largest = is_float ? 100 : type == DataType::kU16 ? 65535 : 32767;
    const double lowest = type == DataType::kU16 ? 0 : -largest - (is_float ? 0 : 1);
    Bytes bytes(ImageBytes(from, PixelFormat::kGray, type));
    for (size_t i = 0; i < bytes.size(); i += SizeOf(type))
      SetValue(&bytes[i], type, lowest + (largest - lowest) * random.Between(0, 99999) / 99999);

    const MatrixXd half =
        Weights(interpolation, from.height, to.height).lazyProduct(ToMatrix(bytes, from, type));
    MatrixXd exact = half.lazyProduct(Weights(interpolation, from.width, to.width).transpose());
    if (!is_float) exact = exact.cwiseMax(lowest).cwiseMin(largest);
    const Bytes result =
        Resized(cpu, TestImage::Dense(from, PixelFormat::kGray, bytes, type), to, interpolation);
    const double rounding = !is_float                ? 0.5
                            : type == DataType::kF16 ? exact.cwiseAbs().maxCoeff() / 2048
                                                     : 0;
    ASSERT_LE((ToMatrix(result, to, type) - exact).cwiseAbs().maxCoeff(), 5e-6 * largest + rounding)
        << internal::Concat("--seed=", GetFlags().seed, ": ", type, ' ', from, ", ", interpolation,
                            " to ", to);
    cpu.FreeAll();
  }
}

}  // namespace
}  // namespace twincv::test
