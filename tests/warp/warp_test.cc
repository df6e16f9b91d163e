// What warps and remap give, on every backend.

#include <cmath>
#include <limits>

#include "common/errors.h"
#include "tests/support/values.h"
#include "tests/support/warps.h"

namespace twincv::test {
namespace {

using enum Interpolation;
using enum PixelFormat;

constexpr Interpolation kFilters[] = {kNearest, kLinear, kCubic, kCatmullRom, kLanczos4};
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

TestImage Row(const Bytes& values) {
  return TestImage::Dense({static_cast<int32_t>(values.size()), 1}, kGray, values);
}

class WarpTest : public BackendTest {
 protected:
  Bytes At(const Bytes& row, const std::vector<float>& xs, const RemapOptions& options,
           uint8_t old = 0) {
    std::vector<float> map;
    for (const float x : xs) map.insert(map.end(), {x, 0});
    const Size size = {static_cast<int32_t>(xs.size()), 1};
    return Warped(device(), Row(row), size, {.maps = {PairedMap(size, map)}}, options, old);
  }

  std::string ErrorOf(const TestPositions& positions, const RemapOptions& options = {},
                      PixelFormat format = kRgb) {
    const TestImage blank = TestImage::Blank({4, 4}, format);
    const MutableImageView out = blank.Upload(device());
    const Status status =
        positions.Warp(device(), TestImage::Blank({6, 6}, format).Upload(device()), out, options);
    EXPECT_EQ(blank.Download(device(), out),
              Bytes(ImageBytes({4, 4}, format), blank.planes[0].block[0]));
    return status.message();
  }
};

TEST_P(WarpTest, KnownValues) {
  const RemapOptions replicate = {kLinear, Border::kReplicate};
  EXPECT_EQ(Warped(device(), Row({0, 100}), {4, 1}, {.affines = {{{2, 0, 0, 0, 1, 0}}}}, replicate),
            (Bytes{0, 50, 100, 100}));
  EXPECT_EQ(
      Warped(device(), Row({0, 100}), {4, 1}, {.affines = {{{2, 0, 0.5, 0, 1, 0}}}}, replicate),
      (Bytes{0, 25, 75, 100}));
  EXPECT_EQ(At({0, 255}, {1.0f / 64}, {}), Bytes{4});
  EXPECT_EQ(At({0, 128, 128, 0}, {1.5}, {kCubic}), Bytes{152});
  EXPECT_EQ(At({0, 128, 128, 0}, {1.5}, {kCatmullRom}), Bytes{144});
  EXPECT_EQ(At({10, 20, 30, 40}, {0.5, 1.5, 2.5}, {kNearest}), (Bytes{10, 30, 30}));
  EXPECT_EQ(At({200, 200}, {-0.5}, {}), Bytes{100});
  EXPECT_EQ(At({200, 200}, {-0.5, -7}, {kLinear, Border::kTransparent}, 40), (Bytes{120, 40}));
  EXPECT_EQ(At({0, 0, 0, 255, 255, 255}, {1.5, 3.5}, {kCubic, Border::kReplicate}),
            (Bytes{0, 255}));
}

TEST_P(WarpTest, Borders) {
  for (const Interpolation filter : kFilters) {
    const auto at = [&](Border border) {
      return At({10, 20, 30}, {-4, -2, -1, 3, 4, 7}, {filter, border, {9}});
    };
    EXPECT_EQ(at(Border::kConstant), Bytes(6, 9));
    EXPECT_EQ(at(Border::kReplicate), (Bytes{10, 10, 10, 30, 30, 30}));
    EXPECT_EQ(at(Border::kReflect), (Bytes{30, 20, 10, 30, 20, 20}));
    EXPECT_EQ(at(Border::kReflect101), (Bytes{10, 30, 20, 20, 10, 20}));
    EXPECT_EQ(at(Border::kWrap), (Bytes{30, 20, 30, 10, 20, 20}));
  }
}

TEST_P(WarpTest, BorderValuesAreInTheOrderOfTheChannels) {
  for (const PixelFormat format : {kRgb, kBgr, kBgrPlanar}) {
    EXPECT_EQ(Warped(device(), TestImage::Blank({2, 2}, format), {1, 1},
                     {.affines = {{{1, 0, 9, 0, 1, 0}}}}, {.border_value = {1, 2, 3}}),
              (Bytes{1, 2, 3}));
  }
}

TEST_P(WarpTest, PositionsBeyondSixteenBits) {
  Bytes row(33000);
  row[32900] = 77;
  for (const Interpolation filter : kFilters) EXPECT_EQ(At(row, {32900}, {filter}), Bytes{77});
}

// 2^22 is 1 modulo 3.
TEST_P(WarpTest, HostilePositionsAreFarAway) {
  const std::vector<float> xs = {kNan, -kInfinity, -1e30f, kInfinity, 3e9f};
  for (const Interpolation filter : kFilters) {
    EXPECT_EQ(At({10, 20, 30}, xs, {filter, Border::kConstant, {9}}), Bytes(5, 9));
    EXPECT_EQ(At({10, 20, 30}, xs, {filter, Border::kTransparent}, 40), Bytes(5, 40));
    EXPECT_EQ(At({10, 20, 30}, xs, {filter, Border::kReplicate}), (Bytes{10, 10, 10, 30, 30}));
    EXPECT_EQ(At({10, 20, 30}, xs, {filter, Border::kWrap}), (Bytes{30, 30, 30, 20, 20}));
  }
  // w is 1, 0 and -1.
  const TestPositions horizon = {.homographies = {{{1, 0, 1, 0, 1, 0, -1, 0, 1}}}, .inverse = true};
  EXPECT_EQ(Warped(device(), Row({10, 20, 30}), {3, 1}, horizon, {kLinear, Border::kReplicate}),
            (Bytes{20, 30, 10}));
}

TEST_P(WarpTest, WholePixelMovesAreExact) {
  constexpr int32_t kSide = 37;
  constexpr double kLast = kSide - 1;
  const Affine moves[] = {{},
                          {{-1, 0, kLast, 0, 1, 0}},
                          {{1, 0, 0, 0, -1, kLast}},
                          {{0, 1, 0, -1, 0, kLast}},
                          {{-1, 0, kLast, 0, -1, kLast}},
                          {{0, -1, kLast, 1, 0, 0}},
                          {{1, 0, 3, 0, 1, -5}}};
  Random random(0);
  for (const DataType type :
       {DataType::kU8, DataType::kU16, DataType::kI16, DataType::kF16, DataType::kF32}) {
    const ptrdiff_t pixel = ptrdiff_t{3} * SizeOf(type);
    Bytes bytes = random.Noise(pixel * kSide * kSide);
    for (size_t i = 0; i < bytes.size(); i += SizeOf(type))
      SetValue(&bytes[i], type, i % 700 == 0 ? -kInfinity : ValueAt(&bytes[i], type));
    const TestImage source = TestImage::Dense({kSide, kSide}, kRgb, bytes, type);
    for (const auto& [m] : moves) {
      Bytes expected(bytes.size());
      for (int32_t i = 0; i < kSide * kSide; ++i) {
        const int32_t x = i % kSide;
        const int32_t y = i / kSide;
        const auto to_x = static_cast<int32_t>(m[0] * x + m[1] * y + m[2]);
        const auto to_y = static_cast<int32_t>(m[3] * x + m[4] * y + m[5]);
        if (to_x < kSide && to_y >= 0)
          std::copy_n(&bytes[i * pixel], pixel, &expected[(to_y * kSide + to_x) * pixel]);
      }
      for (const Interpolation filter : kFilters) {
        for (const TestPositions& positions :
             {TestPositions{.affines = {{{m[0], m[1], m[2], m[3], m[4], m[5]}}}},
              TestPositions{.homographies = {{{m[0], m[1], m[2], m[3], m[4], m[5], 0, 0, 1}}}}}) {
          ASSERT_TRUE(
              SameBytes(Warped(device(), source, source.size, positions, {filter}), expected))
              << Name(type) << ' ' << Name(filter);
        }
      }
    }
  }
}

TEST_P(WarpTest, AHomographyHasNoScale) {
  const TestImage source = Row(Random(0).Noise(50));
  for (const double scale : {3.0, -7.0, 1e-80, 1e80}) {
    const TestPositions scaled = {.homographies = {{{scale, 0, 0, 0, scale, 0, 0, 0, scale}}}};
    EXPECT_EQ(Warped(device(), source, source.size, scaled), source.planes[0].block) << scale;
  }
}

TEST_P(WarpTest, AWarpIsTheRemapOfItsPositions) {
  for (int i = 0; i < Cases(40); ++i) {
    Random random(i);
    const TestImage source = TestImage::Noise(random, random.AnySize(), kBgr, random.TypeFor(kBgr));
    const Size size = {random.Between(1, 70), random.Between(1, 30)};
    const Affine affine = AnyAffine(random, source.size, size);
    const double* a = affine.m;
    const Homography homography = {
        {a[0], a[1], a[2], a[3], a[4], a[5], i % 2 * 0.003, i % 2 * -0.007, 1}};
    if (std::fabs(a[2] + a[5]) > 1e6) continue;
    std::vector<float> map;
    for (int32_t at = 0; at < size.width * size.height; ++at) {
      const int32_t y = at / size.width;
      const auto row = [&](int first) {
        const auto m = [&](int k) { return static_cast<float>(homography.m[first + k]); };
        return std::fma(m(0), static_cast<float>(at % size.width),
                        static_cast<float>(y) * m(1) + m(2));
      };
      map.insert(map.end(), {row(0) / row(6), row(3) / row(6)});
    }
    const RemapOptions options = {AnyWarpFilter(random), static_cast<Border>(i / 2 % 6)};
    const TestPositions by_matrix =
        i % 2 == 0 ? TestPositions{.affines = {affine}, .inverse = true}
                   : TestPositions{.homographies = {homography}, .inverse = true};
    ASSERT_TRUE(
        SameBytes(Warped(device(), source, size, by_matrix, options),
                  Warped(device(), source, size, {.maps = {PairedMap(size, map)}}, options)))
        << i;
  }
}

// On a ramp, the value is ten times the position.
TEST_P(WarpTest, MapKinds) {
  using enum MapKind;
  const auto read = [&](const std::vector<float>& xs, MapKind kind, Interpolation filter,
                        bool align_corners) {
    std::vector<float> map;
    for (const float x : xs) map.insert(map.end(), {x, 0});
    const TestPositions positions = {.maps = {PairedMap({static_cast<int32_t>(xs.size()), 1}, map)},
                                     .style = {{}, {}, kind, filter, align_corners}};
    return Warped(device(), Row({0, 10, 20, 30, 40, 50, 60, 70}), {4, 1}, positions,
                  {kLinear, Border::kReplicate});
  };
  EXPECT_EQ(read({2.5}, kAbsolute, kCubic, false), Bytes(4, 25));
  EXPECT_EQ(read({1, 5}, kAbsolute, kNearest, false), (Bytes{10, 50, 50, 50}));
  EXPECT_EQ(read({1, 5}, kAbsolute, kLinear, false), (Bytes{10, 30, 50, 50}));
  EXPECT_EQ(read({-1, 0, 0.6f, 1}, kAbsoluteNormalized, kNearest, true), (Bytes{0, 35, 56, 70}));
  EXPECT_EQ(read({-0.75, 0, 0.5, 1}, kAbsoluteNormalized, kNearest, false), (Bytes{5, 35, 55, 70}));
  EXPECT_EQ(read({0}, kRelativeNormalized, kNearest, true), (Bytes{0, 20, 40, 60}));
  EXPECT_EQ(read({0}, kRelativeNormalized, kNearest, false), (Bytes{5, 25, 45, 65}));
  EXPECT_EQ(read({0, -4.0f / 7}, kRelativeNormalized, kLinear, true), (Bytes{0, 10, 20, 30}));
  EXPECT_EQ(read({0, -4.0f / 7}, kRelativeNormalized, kLinear, false), (Bytes{0, 10, 20, 30}));
}

TEST_P(WarpTest, APlanIsTheChainOfConversionWarpAndNormalisation) {
  for (const PixelFormat format : {kNv12, kI420, kUyvy, kBgra, kGray}) {
    Random random(static_cast<int>(format));
    const TestImage frame = TestImage::Noise(random, {193, 107}, format);
    const Size size = {96, 64};
    const TestPositions letterbox = {.affines = {LetterboxMatrix(frame.size, size)}};
    PreprocessOptions options = presets::Ultralytics(size);
    options.fill = {114, 3, 250};
    const TestImage rgb = TestImage::Dense(frame.size, kRgb, Converted(device(), frame, kRgb));
    const TestImage warped = TestImage::Dense(
        size, kRgb, Warped(device(), rgb, size, letterbox, {.border_value = options.fill}));
    const PreprocessCase chain = MakeCase(options, {warped});
    const TensorView tensor = chain.tensor.Upload(device());
    ASSERT_OK(
        letterbox.Warp(device(), chain.plan, frame.Upload(device()), tensor, Border::kConstant));
    EXPECT_TRUE(
        chain.tensor.Same(chain.tensor.Download(device(), tensor), RunOnReference(chain).block))
        << Name(format);
    EXPECT_TRUE(
        letterbox.Warp(device(), chain.plan, frame.Upload(device()), tensor, Border::kTransparent)
            .message()
            .starts_with("border is transparent"));
  }
}

TEST_P(WarpTest, ErrorsNameTheCauseAndWriteNothing) {
  const auto expect = [](const std::string& message, const char* start) {
    EXPECT_TRUE(message.starts_with(start)) << message;
  };
  const TestPositions identity = {.affines = {{}}};
  for (const bool inverse : {false, true}) {
    expect(ErrorOf({.affines = {{{1, 2, 0, 2, 4, 0}}}, .inverse = inverse}),
           "matrices[0] is [1 2 0; 2 4 0]; expected a matrix that is finite and not singular");
    for (const Affine& bad : {Affine{{0.1, 0.7, 0, 0.3, 2.1, 0}}, Affine{{1, 0, kNan, 0, 1, 0}},
                              Affine{{kInfinity, 0, 0, 0, 1, 0}}, Affine{{1, 0, 1e300, 0, 1, 0}}}) {
      expect(ErrorOf({.affines = {bad}, .inverse = inverse}), "matrices[0] is [");
    }
    for (const Homography& bad : {Homography{{1, 2, 3, 4, 5, 6, 7, 8, 9}}, Homography{{0}},
                                  Homography{{1, 0, kNan, 0, 1, 0, 0, 0, 1}}}) {
      expect(ErrorOf({.homographies = {bad}, .inverse = inverse}), "matrices[0] is [");
    }
  }
  expect(ErrorOf({.affines = {{}, {}}}), "matrices counts 2; expected 1, or one for each of 1");
  expect(ErrorOf(identity, {kArea}), "interpolation is area; for a warp expected");
  expect(ErrorOf(identity, {.border_value = {1, 2}}), "border_value has 2 values");
  expect(ErrorOf(identity, {.border_value = {256}}), "border_value holds 256");
  expect(ErrorOf(identity, {}, kNv12), "sources[0].format is nv12");
  expect(ErrorOf({.maps = {TestImage::Blank({4, 4}, kGrayAlpha)}}),
         "maps.x[0] is gray_alpha of uint8");
  const TestImage plane = TestImage::Blank({4, 4}, kGray, DataType::kF32);
  expect(ErrorOf({.maps = {plane}}),
         "maps.x[0] is gray of float32; expected gray_alpha of float32 without maps.y");
  expect(ErrorOf({.maps = {plane}, .y_maps = {TestImage::Blank({3, 4}, kGray, DataType::kF32)}}),
         "maps.y[0].size is 3x4");
  expect(ErrorOf({.maps = {plane}, .y_maps = {plane}, .style = {{}, {}, {}, kLanczos4}}),
         "maps.interpolation is lanczos4");

  const TestImage pairs = TestImage::Blank({4, 4}, kGrayAlpha, DataType::kF32);
  const MutableImageView both = pairs.Upload(device());
  expect(Remap(context(), pairs.Upload(device()), both, {both}).message(),
         "destinations[0] overlaps maps.x[0]");
}

INSTANTIATE_FOR_BACKENDS(WarpTest, AllBackends());

}  // namespace
}  // namespace twincv::test
