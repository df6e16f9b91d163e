// Warps against float64, and the helpers that make their matrices.

#include <twincv/eigen.h>

#include <numbers>

#include "tests/support/values.h"
#include "tests/support/warps.h"

namespace twincv::test {
namespace {

using Eigen::Vector2d;
using enum Interpolation;

// The textbook forms, as functions of a distance.
double Kernel(Interpolation filter, double x) {
  x = std::abs(x);
  if (filter == kLinear) return std::max(1 - x, 0.0);
  if (filter == kLanczos4) {
    const auto sinc = [](double u) {
      return u == 0 ? 1 : std::sin(std::numbers::pi * u) / (std::numbers::pi * u);
    };
    return x < 4 ? sinc(x) * sinc(x / 4) : 0;
  }
  const double a = filter == kCubic ? -0.75 : -0.5;
  return x < 1   ? (a + 2) * x * x * x - (a + 3) * x * x + 1
         : x < 2 ? a * (x * x * x - 5 * x * x + 8 * x - 4)
                 : 0;
}

// A weight for each pixel of a side, whose edges repeat.
Eigen::VectorXd Weights(Interpolation filter, double position, int length) {
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(length);
  for (int tap = static_cast<int>(std::floor(position)) - 4; tap <= position + 4; ++tap) {
    weights[std::clamp(tap, 0, length - 1)] +=
        filter == kNearest ? (tap == std::rint(position) ? 1 : 0) : Kernel(filter, position - tap);
  }
  return weights / weights.sum();
}

// The manual's bound: 2e-6 of the largest magnitude, and then the rounding to the image's type.
TEST(WarpOracleTest, EveryFilterIsWithinItsBound) {
  using enum DataType;
  constexpr int kSide = 20;
  constexpr int kPoints = 2000;
  Device device(Context::Cpu());
  Random random(0);
  std::vector<float> map(size_t{2} * kPoints);
  for (float& value : map)
    value = static_cast<float>(random.Between(-3'000'000, 23'000'000)) * 1e-6f;
  for (const auto& [type, lowest, highest] : {std::tuple{kU8, 0, 255},
                                              {kU16, 0, 65535},
                                              {kI16, -32768, 32767},
                                              {kF16, -1000, 1000},
                                              {kF32, -1000, 1000}}) {
    Eigen::Matrix<double, kSide, kSide> pixels;
    Bytes bytes(pixels.size() * SizeOf(type));
    for (ptrdiff_t i = 0; i < pixels.size(); ++i)
      SetValue(&bytes[i * SizeOf(type)], type, pixels(i) = random.Between(lowest, highest));
    for (const Interpolation filter : {kNearest, kLinear, kCubic, kCatmullRom, kLanczos4}) {
      const Bytes result = Warped(
          device, TestImage::Dense({kSide, kSide}, PixelFormat::kGray, bytes, type), {kPoints, 1},
          {.maps = {PairedMap({kPoints, 1}, map)}}, {filter, Border::kReplicate});
      for (ptrdiff_t i = 0; i < kPoints; ++i) {
        double exact =
            Weights(filter, map[2 * i], kSide).dot(pixels * Weights(filter, map[2 * i + 1], kSide));
        if (!internal::IsFloat(type)) exact = std::clamp<double>(exact, lowest, highest);
        const double rounding = type == kF32 ? 0 : type == kF16 ? std::abs(exact) / 2048 : 0.5;
        ASSERT_NEAR(ValueAt(&result[i * SizeOf(type)], type), exact, rounding + 2e-6 * highest)
            << Name(type) << ' ' << Name(filter);
      }
    }
  }
}

template <typename Matrix>
Vector2d Apply(const Matrix& matrix, const Vector2d& point) {
  return (ToEigen(matrix) * point.homogeneous()).hnormalized();
}

TEST(EigenHelpersTest, RotationInverseAndComposition) {
  EXPECT_EQ(Apply(Rotation({2, 3}, 90), {3, 3}), Vector2d(2, 2));
  EXPECT_EQ(Apply(Rotation({2, 3}, -540, 2), {3, 3}), Vector2d(0, 3));
  EXPECT_TRUE(Apply(Rotation({0, 0}, 30), {2, 0}).isApprox(Vector2d(std::sqrt(3), -1)));
  const Affine shift = {{1, 0, 5, 0, 1, 0}};
  const Affine turn = Rotation({0, 0}, 90);
  const Affine both = Compose(shift, turn);
  EXPECT_EQ(Apply(both, {1, 0}), Vector2d(0, -6));
  EXPECT_EQ(Apply(*Inverse(both), {0, -6}), Vector2d(1, 0));
  const Homography tilted = Compose(both, Homography{{1, 0, 0, 0, 1, 0, 0.01, 0.02, 1}});
  EXPECT_TRUE(Apply(*Inverse(tilted), Apply(tilted, {7, 9})).isApprox(Vector2d(7, 9)));
  EXPECT_FALSE(Inverse(Affine{{1, 2, 0, 2, 4, 0}}).ok());
  EXPECT_FALSE(Inverse(Affine{{1, 0, NAN, 0, 1, 0}}).ok());
}

TEST(EigenHelpersTest, MatricesFromPoints) {
  const std::array<Vector2d, 4> from = {{{10, 20}, {3000, 45}, {2800, 1900}, {-30, 2100}}};
  const std::array<Vector2d, 4> to = {{{0, 0}, {99, 0}, {99, 49}, {0, 49}}};
  const Result<Homography> homography = HomographyFromPoints(from, to);
  const Result<Affine> affine =
      AffineFromPoints({from[0], from[1], from[2]}, {to[0], to[1], to[2]});
  ASSERT_TRUE(homography.ok() && affine.ok());
  EXPECT_EQ(homography->m[8], 1);
  for (int i = 0; i < 4; ++i) EXPECT_LT((Apply(*homography, from[i]) - to[i]).norm(), 1e-9);
  for (int i = 0; i < 3; ++i) EXPECT_LT((Apply(*affine, from[i]) - to[i]).norm(), 1e-9);
  EXPECT_FALSE(AffineFromPoints({{{0, 0}, {1, 1}, {2, 2}}}, {to[0], to[1], to[2]}).ok());
  EXPECT_FALSE(HomographyFromPoints(from, {to[0], to[1], to[2], to[0]}).ok());
}

TEST(EigenHelpersTest, SimilarityIsTheLeastSquaresOne) {
  const std::vector<Vector2d> from = {{38, 51}, {73, 52}, {56, 72}, {41, 92}, {71, 93}};
  const Affine turn = Rotation({40, -9}, 140, 2.5);
  std::vector<Vector2d> to(from.size());
  for (size_t i = 0; i < from.size(); ++i) to[i] = Apply(turn, from[i]);
  EXPECT_TRUE(ToEigen(*SimilarityFromLandmarks(from, to)).isApprox(ToEigen(turn)));

  // With noise, moving any of the four parameters makes the fit worse.
  to[1] += Vector2d(9, -4);
  const auto error = [&](const Affine& matrix) {
    double sum = 0;
    for (size_t i = 0; i < from.size(); ++i) sum += (Apply(matrix, from[i]) - to[i]).squaredNorm();
    return sum;
  };
  const Affine best = *SimilarityFromLandmarks(from, to);
  for (const double step : {-1e-3, 1e-3}) {
    for (const Affine& change : {Rotation({0, 0}, step), Rotation({0, 0}, 0, 1 + step),
                                 Affine{{1, 0, step, 0, 1, 0}}, Affine{{1, 0, 0, 0, 1, step}}})
      EXPECT_GT(error(Compose(best, change)), error(best));
  }
  EXPECT_FALSE(SimilarityFromLandmarks(std::vector(5, from[0]), to).ok());
  EXPECT_FALSE(SimilarityFromLandmarks(from, std::vector(4, from[0])).ok());
}

}  // namespace
}  // namespace twincv::test
