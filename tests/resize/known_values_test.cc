// Small inputs whose right result is known, on every backend.

#include <algorithm>
#include <cstring>

#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/values.h"

namespace twincv::test {
namespace {

using enum Interpolation;
using enum PixelFormat;

class KnownValuesTest : public BackendTest {
 protected:
  Bytes ResizeRow(const Bytes& row, int32_t width, Interpolation interpolation) {
    const TestImage image = TestImage::Dense({static_cast<int32_t>(row.size()), 1}, kGray, row);
    return Resized(device(), image, {width, 1}, interpolation);
  }

  Bytes Pixels(const TestImage& image, const Geometry& geometry = {}, PixelFormat to = kRgb) {
    const PreprocessOptions options = {
        .geometry = geometry, .channels = to, .type = DataType::kU8, .layout = Layout::kNhwc};
    return RunOn(device(), MakeCase(options, {image})).block;
  }
};
INSTANTIATE_FOR_BACKENDS(KnownValuesTest, AllBackends());

TEST_P(KnownValuesTest, LinearSamplesPixelCentres) {
  EXPECT_EQ(ResizeRow({0, 100, 200, 240}, 2, kLinear), Bytes({50, 220}));
  EXPECT_EQ(ResizeRow({0, 100}, 4, kLinear), Bytes({0, 25, 75, 100}));
  EXPECT_EQ(ResizeRow({255, 0, 0, 0, 255, 0, 0, 0}, 2, kLinear), Bytes({0, 0}));
}

TEST_P(KnownValuesTest, NearestSamplesCorners) {
  EXPECT_EQ(ResizeRow({0, 1, 2, 3, 4}, 2, kNearest), Bytes({0, 2}));
}

TEST_P(KnownValuesTest, EachLibrarysFiltersDiffer) {
  EXPECT_EQ(ResizeRow({255, 0, 0, 0, 255, 0, 0, 0}, 2, kArea), Bytes({64, 64}));
  EXPECT_EQ(ResizeRow({255, 0, 0, 0, 255, 0, 0, 0}, 2, kPillowBilinear), Bytes({73, 46}));
  EXPECT_EQ(ResizeRow({0, 1, 2, 3, 4}, 2, kPillowNearest), Bytes({1, 3}));
  EXPECT_EQ(ResizeRow({0, 128, 128, 0}, 1, kCubic), Bytes({152}));
  EXPECT_EQ(ResizeRow({0, 128, 128, 0}, 1, kCatmullRom), Bytes({144}));
}

TEST_P(KnownValuesTest, ALargeAreaDoesNotOverflow) {
  const TestImage white = TestImage::Dense({4100, 4100}, kGray, Bytes(4100 * 4100, 255));
  EXPECT_EQ(Resized(device(), white, {1, 1}, kArea), Bytes({255}));
}

TEST_P(KnownValuesTest, OvershootSaturatesInBytesAndStaysInFloats) {
  const Bytes edge = {0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255};
  Bytes floats(4 * edge.size());
  for (size_t i = 0; i < edge.size(); ++i) SetValue(&floats[4 * i], DataType::kF32, edge[i]);
  for (const Interpolation interpolation : {kCubic, kLanczos4}) {
    const Bytes bytes = ResizeRow(edge, 24, interpolation);
    const Bytes wide = Resized(device(), TestImage::Dense({12, 1}, kGray, floats, DataType::kF32),
                               {24, 1}, interpolation);
    EXPECT_EQ(bytes[10], 0);
    EXPECT_EQ(bytes[13], 255);
    EXPECT_LT(ValueAt(&wide[40], DataType::kF32), -10);
    EXPECT_GT(ValueAt(&wide[52], DataType::kF32), 265);
  }
}

TEST_P(KnownValuesTest, ConstantImagesAndEqualSizesAreUnchanged) {
  Random random(0);
  for (int i = 0; i < 140; ++i) {
    const PixelFormat format = random.Pick({kGray, kBgr, kRgba});
    const auto interpolation = static_cast<Interpolation>(i % 14);
    const Size from = random.AnySize();
    const Size to = random.AnySize();
    const Bytes noise = random.Noise(ImageBytes(from, format));
    EXPECT_TRUE(SameBytes(
        Resized(device(), TestImage::Dense(from, format, noise), from, interpolation), noise));
    const uint8_t value = random.Pick<uint8_t>({0, 1, 114, 255});
    const TestImage flat = TestImage::Dense(from, format, Bytes(noise.size(), value));
    // Weights of 11 bits, and PyTorch's, need not sum to one.
    const int allowed = interpolation <= kLinear ||
                                (interpolation >= kPillowNearest && interpolation <= kPillowLanczos)
                            ? 0
                            : 1;
    const auto [least, most] = std::ranges::minmax(Resized(device(), flat, to, interpolation));
    EXPECT_LE(std::max(value - least, most - value), allowed) << Name(interpolation);
  }
}

TEST_P(KnownValuesTest, NeighboursOfACropNeverLeakIn) {
  const TestImage framed = TestImage::Dense({4, 3}, kGray,
                                            {255, 255, 255, 255,  //
                                             255, 0, 100, 255,    //
                                             255, 255, 255, 255});
  EXPECT_EQ(Pixels(framed, {Stretch{{4, 2}}, Rect{1, 1, 2, 1}}, kGray),
            Bytes({0, 25, 75, 100, 0, 25, 75, 100}));
  for (int i = 0; i < 14; ++i) {
    PreprocessOptions options = {{Stretch{{5, 3}}}, static_cast<Interpolation>(i), kGray};
    const Bytes of_copy =
        RunOn(device(), MakeCase(options, {TestImage::Dense({2, 1}, kGray, {0, 100})})).block;
    options.geometry.source = {1, 1, 2, 1};
    EXPECT_EQ(RunOn(device(), MakeCase(options, {framed})).block, of_copy);
  }
}

TEST_P(KnownValuesTest, LargePitchesOfEitherSign) {
  constexpr int64_t kPitch = int64_t{1} << 30;
  const Size size = {5, 5};
  const Bytes packed = Random(0).Noise(ImageBytes(size, kRgb));
  const Bytes expected = Resized(device(), TestImage::Dense(size, kRgb, packed), {7, 4}, kLinear);
  const Result<Buffer> sparse = context().Allocate(4 * kPitch + 15);
  ASSERT_OK(sparse.status());
  for (const int64_t pitch : {kPitch, -kPitch}) {
    uint8_t* top = static_cast<uint8_t*>(sparse->data()) + (pitch < 0 ? 4 * kPitch : 0);
    for (int64_t y = 0; y < 5; ++y) ASSERT_OK(context().Copy(top + y * pitch, &packed[y * 15], 15));
    uint8_t* out = device().Upload(Bytes(expected.size()));
    ASSERT_OK(Resize(context(), ImageView::Pitched(top, pitch, size, kRgb, device().memory()),
                     MutableImageView::Dense(out, {7, 4}, kRgb, device().memory())));
    EXPECT_EQ(device().Download(out, expected.size()), expected);
  }
}

// Under UBSan this also shows that no kernel works out the address of a second row.
TEST_P(KnownValuesTest, ASingleRowMayHaveAnyPitch) {
  constexpr int32_t kWidth = 70;
  Random random(0);
  std::vector<float> positions;
  for (int32_t x = 0; x < kWidth; ++x)
    positions.insert(positions.end(), {0.7f * static_cast<float>(x), 0});
  Bytes entries(positions.size() * sizeof(float));
  std::memcpy(entries.data(), positions.data(), entries.size());
  const TestImage map = TestImage::Dense({kWidth, 1}, kGrayAlpha, entries, DataType::kF32);

  for (const DataType type : {DataType::kU8, DataType::kU16}) {
    const TestImage source = TestImage::Noise(random, {50, 1}, kRgb, type);
    const TestImage blank = TestImage::Blank(map.size, kRgb, type);
    for (const Interpolation filter : {kNearest, kLinear, kCubic, kLanczos4}) {
      const auto results = [&](int64_t pitch) {
        const auto upload = [&](const TestImage& image) {
          MutableImageView view = image.Upload(device());
          view.planes[0].pitch = pitch;
          return view;
        };
        const MutableImageView outputs[] = {upload(blank), upload(blank), upload(blank)};
        EXPECT_TRUE(Resize(context(), upload(source), outputs[0], {filter}).ok());
        EXPECT_TRUE(Remap(context(), upload(source), outputs[1], {upload(map)}, {filter}).ok());
        EXPECT_TRUE(WarpAffine(context(), upload(source), outputs[2], Affine{}, {filter}).ok());
        std::vector<Bytes> all;
        for (const MutableImageView& output : outputs)
          all.push_back(blank.Download(device(), output));
        return all;
      };
      const std::vector<Bytes> expected = results(1024);
      for (const int64_t pitch : {INT64_MAX, -INT64_MAX, INT64_MIN})
        EXPECT_EQ(results(pitch), expected) << "with a pitch of " << pitch;
    }
  }
}

TEST_P(KnownValuesTest, LimitedRangeLumaClips) {
  const TestImage ramp = TestImage::Dense({4, 1}, kNv12, {0, 16, 235, 255, 128, 128, 128, 128});
  EXPECT_EQ(Pixels(ramp), Bytes({0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255}));
  EXPECT_EQ(Pixels(ramp, {}, kGray), Bytes({0, 16, 235, 255}));
}

TEST_P(KnownValuesTest, ChromaOrder) {
  EXPECT_EQ(Pixels(TestImage::Dense({1, 1}, kNv12, {81, 90, 240})), Bytes({254, 0, 0}));
  EXPECT_EQ(Pixels(TestImage::Dense({1, 1}, kNv21, {81, 90, 240})), Bytes({15, 63, 255}));
}

TEST_P(KnownValuesTest, OddFramesAndOddCropsKeepTheirChroma) {
  Bytes frame(9, 81);
  frame.insert(frame.end(), {128, 128, 128, 128, 128, 128, 90, 240});
  const TestImage image = TestImage::Dense({3, 3}, kNv12, frame);
  EXPECT_EQ(Pixels(image, {.source = Rect{1, 1, 2, 2}}),
            Bytes({76, 76, 76, 76, 76, 76, 76, 76, 76, 254, 0, 0}));
}

TEST_P(KnownValuesTest, GreyWeighsChannelsByName) {
  EXPECT_EQ(Pixels(TestImage::Dense({2, 1}, kRgb, {255, 0, 0, 0, 0, 255}), {}, kGray),
            Bytes({76, 29}));
  EXPECT_EQ(Pixels(TestImage::Dense({1, 1}, kBgra, {255, 0, 0, 9}), {}, kGray), Bytes({29}));
}

TEST_P(KnownValuesTest, LetterboxPaddingIsNormalisedLikeAPixel) {
  const TestImage image = TestImage::Dense({2, 1}, kBgr, {10, 20, 30, 40, 50, 60});
  const Bytes bytes = RunOn(device(), MakeCase(presets::Ultralytics(2), {image})).block;
  std::vector<float> expected = {30, 60, 114, 114, 20, 50, 114, 114, 10, 40, 114, 114};
  for (float& value : expected) value /= 255;
  ASSERT_EQ(bytes.size(), expected.size() * sizeof(float));
  EXPECT_EQ(std::memcmp(bytes.data(), expected.data(), bytes.size()), 0);
}

TEST_P(KnownValuesTest, CropsAndPaddingCompose) {
  const TestImage image = TestImage::Dense({3, 1}, kGray, {1, 2, 3});
  EXPECT_EQ(Pixels(image, {ExplicitFit{.crop = Rect{1, 0, 1, 1}, .padding = {1, 0, 1, 0}}}, kGray),
            Bytes({0, 2, 0}));
  EXPECT_EQ(Pixels(image, {ExplicitFit{.crop = Rect{-1, 0, 5, 1}}}, kGray), Bytes({0, 1, 2, 3, 0}));
  EXPECT_EQ(Pixels(image, {ExplicitFit{.crop = Rect{7, 0, 2, 1}}}, kGray), Bytes({0, 0}));
}

}  // namespace
}  // namespace twincv::test
