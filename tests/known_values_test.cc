// Small inputs whose right result is known, on every backend.

#include <cstring>

#include "tests/support/backends.h"
#include "tests/support/cases.h"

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

TEST_P(KnownValuesTest, ConstantImagesAndEqualSizesAreUnchanged) {
  Random random(0);
  for (int i = 0; i < 40; ++i) {
    const PixelFormat format = random.Pick({kGray, kBgr, kRgba});
    const Interpolation interpolation = random.Pick({kNearest, kLinear});
    const Size from = random.AnySize();
    const Size to = random.AnySize();
    const Bytes noise = random.Noise(ImageBytes(from, format));
    EXPECT_TRUE(SameBytes(
        Resized(device(), TestImage::Dense(from, format, noise), from, interpolation), noise));
    const uint8_t value = random.Pick<uint8_t>({0, 1, 114, 255});
    const TestImage flat = TestImage::Dense(from, format, Bytes(noise.size(), value));
    EXPECT_TRUE(SameBytes(Resized(device(), flat, to, interpolation),
                          Bytes(ImageBytes(to, format), value)));
  }
}

TEST_P(KnownValuesTest, NeighboursOfACropNeverLeakIn) {
  const TestImage framed = TestImage::Dense({4, 3}, kGray,
                                            {255, 255, 255, 255,  //
                                             255, 0, 100, 255,    //
                                             255, 255, 255, 255});
  EXPECT_EQ(Pixels(framed, {Stretch{{4, 2}}, Rect{1, 1, 2, 1}}, kGray),
            Bytes({0, 25, 75, 100, 0, 25, 75, 100}));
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
