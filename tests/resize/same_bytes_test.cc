// Every tuned backend against the reference, byte for byte.

#include <bit>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "common/errors.h"
#include "common/type_traits.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum PixelFormat;
using internal::Concat;

class SameBytesTest : public BackendTest {
 protected:
  // Every backend makes the same calls in the same order, so the reference runs each only once.
  const std::vector<Bytes>& Expected(const std::function<std::vector<Bytes>()>& compute) {
    static std::string owner;
    static std::deque<std::vector<Bytes>> kept;
    std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    name.resize(name.find('/'));
    if (std::exchange(owner, name) != name) kept.clear();
    if (calls_ == kept.size()) kept.push_back(compute());
    return kept[calls_++];
  }

  void ExpectSame(const PreprocessCase& test) {
    const Bytes& expected =
        Expected([&] { return std::vector<Bytes>(1, RunOnReference(test).block); })[0];
    ASSERT_TRUE(test.tensor.Same(RunOn(device(), test).block, expected)) << test.description;
  }

  // One call for all the pairs.
  void ExpectSamePairs(const std::vector<TestImage>& sources,
                       const std::vector<TestImage>& destinations, const std::string& what,
                       const PairOperation& operation) {
    const std::vector<Bytes>& expected = Expected([&] {
      Device reference(Context::Reference());
      return RunPairs(reference, sources, destinations, operation);
    });
    const std::vector<Bytes> results = RunPairs(device(), sources, destinations, operation);
    for (size_t i = 0; i < sources.size(); ++i) {
      ASSERT_TRUE(SameBytes(results[i], expected[i]))
          << Concat("--seed=", GetFlags().seed, ": ", sources[i].format, ' ', sources[i].type, ' ',
                    sources[i].size, ", ", what, " to ", destinations[i].format, ' ',
                    destinations[i].size, " with a pitch of ", destinations[i].planes[0].pitch);
    }
  }

  void ExpectSameResize(const std::vector<TestImage>& sources,
                        const std::vector<TestImage>& destinations, Interpolation interpolation) {
    ExpectSamePairs(sources, destinations, Name(interpolation),
                    [&](Context& on, const ImageBatch& from, const MutableImageBatch& to) {
                      return Resize(on, from, to, {interpolation});
                    });
  }

 private:
  size_t calls_ = 0;
};
INSTANTIATE_FOR_BACKENDS(SameBytesTest, TunedBackends());

TEST_P(SameBytesTest, Preprocess) {
  for (int i = 0; i < Cases(1500) && !HasFailure(); ++i) ExpectSame(RandomPreprocessCase(i, true));
}

// Pillow 13 filters vertically first on these, which are wider than a strip or than a block of
// rows.
TEST_P(SameBytesTest, LargeImagesWhoseVerticalPassComesFirst) {
  Random random(0);
  for (const auto& [from, to] : {std::pair<Size, Size>{{3000, 700}, {2900, 90}},
                                 {{60000, 40}, {59995, 19}},
                                 {{kMaxSide, 5}, {kMaxSide - 1, 2}}}) {
    const PixelFormat format = from.width == 3000 ? kBgr : kRgba;
    ExpectSameResize({TestImage::Noise(random, from, format)},
                     {TestImage::Noise(random, to, format)}, Interpolation::kPillow13Bilinear);
  }
}

TEST_P(SameBytesTest, Resize) {
  for (int i = 0; i < Cases(500) && !HasFailure(); ++i) {
    Random random(i);
    const PixelFormat format =
        random.Pick({kGray, kGrayAlpha, kRgb, kBgr, kRgba, kBgra, kRgbPlanar});
    const DataType type = random.TypeFor(format);
    std::vector<TestImage> sources;
    std::vector<TestImage> destinations;
    for (int n = random.Between(1, 3); n > 0; --n) {
      const Size to = random.AnySize();
      const int32_t across = random.Between(1, 4);
      const bool whole_ratio = random.OneIn(3) && to.width * to.height < 9000;
      const Size from = whole_ratio
                            ? Size{to.width * across, to.height * random.Pick({across, 1, 2})}
                            : random.AnySize();
      sources.push_back(TestImage::Noise(random, from, format, type));
      destinations.push_back(TestImage::Noise(random, to, format, type));
    }
    ExpectSameResize(sources, destinations,
                     random.OneIn(4) ? random.Pick({Interpolation::kLinear, Interpolation::kArea})
                                     : random.AnyInterpolation());
  }
}

TEST_P(SameBytesTest, ConvertColor) {
  for (int i = 0; i < Cases(600) && !HasFailure(); ++i) {
    Random random(i);
    const PixelFormat from = random.AnyFormat();
    const DataType type = random.TypeFor(from);
    const bool to_yuv = !IsYuv(from) && type == DataType::kU8 && random.OneIn(2);
    const PixelFormat to = to_yuv ? random.Pick({kNv12, kNv21, kI420, kYv12})
                                  : random.Pick({kGray, kRgb, kBgr, kRgba, kBgra});
    const DataType to_type = internal::HasTenBits(from) && random.OneIn(2) ? DataType::kU8 : type;
    const YuvEncoding encoding = random.AnyEncoding();
    const ColorOptions options = {random.Pick({ChromaSampling::kMean, ChromaSampling::kTopLeft})};
    std::vector<TestImage> sources;
    std::vector<TestImage> destinations;
    for (int n = random.Between(1, 3); n > 0; --n) {
      const Size size = random.OneIn(15) ? Size{random.Between(2040, 4200), random.Between(1, 9)}
                                         : random.AnySize();
      sources.push_back(TestImage::Noise(random, size, from, type));
      destinations.push_back(TestImage::Noise(random, size, to, to_type));
      sources.back().yuv = destinations.back().yuv = encoding;
    }
    ExpectSamePairs(sources, destinations, "converted",
                    [&](Context& on, const ImageBatch& in, const MutableImageBatch& out) {
                      return ConvertColor(on, in, out, options);
                    });
  }
}

// Dense rows are aligned, which a GPU's fastest path for these types needs.
TEST_P(SameBytesTest, WideTypesInDenseRows) {
  using enum Interpolation;
  for (int i = 0; i < Cases(300) && !HasFailure(); ++i) {
    Random random(i);
    PreprocessOptions options = RandomPreprocessCase(i).options;
    options.geometry.source.reset();
    options.interpolation =
        random.Pick({kNearest, kLinear, kCubic, kArea, kLanczos4, kPillowBilinear});
    const DataType type =
        random.Pick({DataType::kU16, DataType::kI16, DataType::kF16, DataType::kF32});
    if (random.OneIn(2)) {
      options.normalization = {};
      options.type = type;
    }
    const PixelFormat format = random.Pick({kGray, kBgr, kRgba, kRgbPlanar});
    const Size size = random.AnySize();
    ExpectSame(MakeCase(
        options,
        {TestImage::Dense(size, format, random.Values(ImageBytes(size, format), type), type)}));
  }
}

// Windows longer than a chunk of columns or a group of rows, and tables of several parts.
TEST_P(SameBytesTest, LongWindows) {
  using enum Interpolation;
  Random random(0);
  for (const auto& [from, to] : {std::pair<Size, Size>{{9000, 9}, {2, 5}},
                                 {{90, 6000}, {7, 3}},
                                 {{700, 500}, {2, 2}},
                                 {{5, 30000}, {9, 1100}},
                                 {{30000, 3}, {1100, 2}},
                                 {{3, 40}, {2, 17000}}}) {
    for (const Interpolation interpolation : {kArea, kPillowBox, kPillowLanczos, kTorchBicubic}) {
      const PixelFormat format = random.Pick({kGray, kGrayAlpha, kBgr, kRgba});
      const DataType type = random.TypeFor(format);
      ExpectSameResize({TestImage::Noise(random, from, format, type)},
                       {TestImage::Noise(random, to, format, type)}, interpolation);
    }
  }
}

// The ends of rows, and rows shorter than one load, in batches longer than one launch.
TEST_P(SameBytesTest, EveryPairOfSmallWidths) {
  Random random(0);
  using enum DataType;
  for (const auto& [format, type] : {std::pair{kGray, kU8},
                                     {kRgb, kU8},
                                     {kRgba, kU8},
                                     {kGray, kI16},
                                     {kRgb, kU16},
                                     {kGrayAlpha, kF16},
                                     {kGray, kF32},
                                     {kRgb, kF32}}) {
    std::vector<TestImage> sources;
    std::vector<TestImage> destinations;
    for (int32_t from = 1; from <= 18; ++from) {
      for (int32_t to = 1; to <= 12; ++to) {
        sources.push_back(TestImage::Noise(random, {from, 1 + from % 3}, format, type));
        destinations.push_back(TestImage::Noise(random, {to, 1 + to % 4}, format, type));
      }
    }
    using enum Interpolation;
    for (const Interpolation each : {kNearest, kLinear, kCubic, kArea, kPillowBicubic})
      ExpectSameResize(sources, destinations, each);
  }
}

// Rows of several strips, and reductions so steep that no two pixels share a load.
TEST_P(SameBytesTest, WideRowsAndSteepRatios) {
  Random random(0);
  for (const auto& [from, to] : {std::pair{5000, 4500}, {700, 6200}, {9000, 130}, {4100, 4100}}) {
    for (const PixelFormat format : {kGray, kBgr, kBgra, kNv12, kI420, kUyvy, kRgbPlanar}) {
      PreprocessOptions options = presets::Ultralytics();
      options.geometry.fit = ExplicitFit{.resized = Size{to, 5}, .padding = {2100, 1, 3, 1}};
      options.channels = random.Pick({kRgb, kRgb, kGray});
      options.layout = random.Pick({Layout::kNchw, Layout::kNhwc});
      options.interpolation = random.OneIn(2) ? random.AnyInterpolation() : Interpolation::kLinear;
      ExpectSame(
          MakeCase(options, {TestImage::Noise(random, {from, random.Pick({5, 7})}, format)}));
    }
  }
}

TEST_P(SameBytesTest, WideRowsOfWideTypes) {
  using enum Interpolation;
  Random random(0);
  for (const auto& [from, to] : {std::pair{9000, 6300}, {700, 6200}, {9000, 130}, {7000, 2100}}) {
    for (const PixelFormat format : {kGray, kBgr, kBgra}) {
      for (const Interpolation interpolation : {kNearest, kLinear, kCubic, kPillowBicubic}) {
        const DataType type =
            random.Pick({DataType::kU16, DataType::kI16, DataType::kF16, DataType::kF32});
        ExpectSame(MakeCase({.geometry = {Stretch{{to, 3}}},
                             .interpolation = interpolation,
                             .type = random.Pick({type, DataType::kF32}),
                             .layout = random.Pick({Layout::kNchw, Layout::kNhwc})},
                            {TestImage::Noise(random, {from, 4}, format, type)}));
      }
    }
  }
}

// The ratio decides how the CPU fetches their taps, and a halving has a way of its own.
TEST_P(SameBytesTest, WideTypesAtEachRatio) {
  using enum Interpolation;
  for (int i = 0; i < Cases(400) && !HasFailure(); ++i) {
    Random random(i);
    const DataType type =
        random.Pick({DataType::kU16, DataType::kI16, DataType::kF16, DataType::kF32});
    const int32_t tenths = random.OneIn(3) ? 20 : random.Between(10, 100);
    const Size to = {random.Between(1, 70), random.Between(1, 4)};
    const Rect part = {random.Pick({0, 3}), 0, to.width * tenths / 10 + random.Pick({0, 0, 1}),
                       to.height * random.Pick({2, 2, 3}) + random.Pick({0, 0, 1})};
    ExpectSame(MakeCase(
        {.geometry = {Stretch{to}, part},
         .interpolation = random.Pick({kLinear, kLinear, kArea, kCubic, kLanczos4, kPillowBox}),
         .channels = kGray,
         .type = type},
        {TestImage::Noise(random, {part.x + part.width + random.Pick({0, 1}), part.height}, kGray,
                          type)}));
  }
}

// In the first strip of these rows the windows are those of a halving, but the weights are not.
TEST_P(SameBytesTest, NearlyHalvedRows) {
  Random random(0);
  ExpectSameResize({TestImage::Noise(random, {26001, 2}, kGray, DataType::kU16)},
                   {TestImage::Blank({13000, 1}, kGray, DataType::kU16)}, Interpolation::kLinear);
}

// A sum of either is one too, even where its window is shorter than its neighbours'.
TEST_P(SameBytesTest, NegativeZerosAndInfinities) {
  using enum Interpolation;
  constexpr Size kSize = {40, 9};
  for (const float value : {-0.0f, std::numeric_limits<float>::infinity()}) {
    Bytes flat(sizeof(float) * kSize.width * kSize.height);
    for (size_t i = 0; i < flat.size(); i += sizeof(float)) internal::Store(value, &flat[i]);
    for (const Size to : {Size{17, 4}, {20, 5}, {27, 5}, {90, 20}}) {
      for (const Interpolation interpolation : {kLinear, kArea, kPillowBox, kPillowBilinear}) {
        ExpectSameResize({TestImage::Dense(kSize, kGray, flat, DataType::kF32)},
                         {TestImage::Blank(to, kGray, DataType::kF32)}, interpolation);
      }
    }
  }
}

// Such rows are decoded where they lie, right up to their ends.
TEST_P(SameBytesTest, YuvRowsOfWholeVectors) {
  Random random(0);
  for (const PixelFormat format : {kNv12, kI420, kYuyv}) {
    for (const int32_t width : {63, 64, 127, 128, 129}) {
      for (const int32_t left : {0, 1, 2, 62}) {
        ExpectSame(MakeCase({.geometry = {Stretch{{100, 3}}, Rect{left, 0, width - left, 4}}},
                            {TestImage::Noise(random, {width, 4}, format)}));
      }
    }
  }
}

// A division may be replaced where its operands are of a usual size.
TEST_P(SameBytesTest, FloatsDividedTwice) {
  constexpr Size kSize = {301, 10};
  for (int i = 0; i < Cases(60) && !HasFailure(); ++i) {
    Random random(i);
    const auto any_float = [&](int32_t exponent) {
      const int32_t fraction = random.Pick(
          {0, 1, 0x7FFFFF, 0x7FFFFE, random.Between(0, 0x7FFFFF), random.Between(0, 0x7FFFFF)});
      return std::bit_cast<float>((127 + exponent) << 23 | fraction);
    };
    const auto any_divisor = [&] {
      return any_float(random.Pick({-31, -30, -3, 0, 29, 30})) * (random.OneIn(9) ? -1.0f : 1.0f);
    };
    const int32_t exponent = random.Pick({-110, -22, 0, 7, 36, 120});
    std::vector<float> values(size_t{3} * kSize.width * kSize.height);
    for (float& value : values)
      value = any_float(exponent + random.Between(-1, 1)) *
              random.Pick({1.0f, 1.0f, -1.0f, -1.0f, 0.0f, -0.0f});
    ExpectSame(MakeCase({.normalization = Normalization::MeanStd(
                             {random.Pick({0.0f, 0.485f})}, {any_divisor(), any_divisor(), 0.225f}),
                         .layout = random.Pick({Layout::kNchw, Layout::kNhwc})},
                        {TestImage::Dense(kSize, kBgr, BytesOf(values), DataType::kF32)}));
  }
}

// Enough work for every thread, and for a GPU's tallest tiles.
TEST_P(SameBytesTest, LargeFrames) {
  Random random(0);
  std::vector<TestImage> frames;
  for (const PixelFormat format : {kBgr, kNv12}) {
    for (const Size size : {Size{1920, 1080}, Size{1279, 721}, Size{375, 500}}) {
      frames.push_back(TestImage::Noise(random, size, format));
    }
  }
  ExpectSame(MakeCase(presets::Ultralytics(), frames));
  ExpectSame(MakeCase(*presets::Torchvision(), frames));
  ExpectSame(MakeCase({.normalization = Normalization::MeanStd({0.5f}, {0.2f})}, {frames[0]}));
  for (const auto& [size, interpolation] :
       {std::pair{Size{1500, 900}, Interpolation::kCubic}, {{355, 201}, Interpolation::kArea}}) {
    ExpectSameResize(std::vector(4, frames[1]), std::vector(4, TestImage::Blank(size, kBgr)),
                     interpolation);
  }
  for (const PixelFormat format : {kBgr, kNv21}) {
    ExpectSame(MakeCase({.geometry = {Stretch{{3, 150001}}}, .type = DataType::kU8},
                        {TestImage::Noise(random, {7, 99999}, format)}));
  }
}

TEST_P(SameBytesTest, LargestSides) {
  Random random(0);
  for (const Size size : {Size{kMaxSide, 1}, Size{1, kMaxSide}}) {
    for (const Interpolation interpolation :
         {Interpolation::kLinear, Interpolation::kPillowBicubic}) {
      ExpectSameResize(
          {TestImage::Noise(random, {5, 3}, kGray), TestImage::Noise(random, size, kGray)},
          {TestImage::Noise(random, size, kGray), TestImage::Noise(random, {9, 7}, kGray)},
          interpolation);
    }
  }
}

}  // namespace
}  // namespace twincv::test
