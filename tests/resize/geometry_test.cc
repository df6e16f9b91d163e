// Output sizes and placements, against the training libraries' numbers.

#include <cmath>

#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

struct Framed {
  Size output;
  Placement placement;
};

Framed Frame(Size image, const Geometry& geometry) {
  const PixelFormat gray = PixelFormat::kGray;
  const PreprocessCase test =
      MakeCase({.geometry = geometry, .channels = gray, .type = DataType::kU8},
               {TestImage::Dense(image, gray, Bytes(ImageBytes(image, gray)))});
  Device cpu(Context::Cpu());
  return {test.tensor.shape.size, RunOn(cpu, test).placements[0]};
}

TEST(GeometryTest, LetterboxPutsTheOddRowBelow) {
  const auto [output, placement] = Frame({3775, 1571}, presets::Ultralytics(1280).geometry);
  EXPECT_EQ(output, (Size{1280, 1280}));
  EXPECT_EQ(placement.content, (Rect{0, 373, 1280, 533}));
  const Box box = placement.ToSource(Box{0, 373, 640, 473});
  EXPECT_EQ(box.y1, 0);
  EXPECT_FLOAT_EQ(box.x2, 3775 / 2.0f);
  EXPECT_FLOAT_EQ(box.y2, 100 * 1571 / 533.0f);
}

TEST(GeometryTest, LetterboxRoundsSizesHalfToEven) {
  EXPECT_EQ(Frame({16, 5}, {Letterbox{{8, 8}}}).placement.content.height, 2);
  EXPECT_EQ(Frame({16, 7}, {Letterbox{{8, 8}}}).placement.content.height, 4);
}

TEST(GeometryTest, LetterboxKeepsOneRow) {
  EXPECT_EQ(Frame({10000, 3}, {Letterbox{{640, 640}}}).placement.content, (Rect{0, 319, 640, 1}));
}

TEST(GeometryTest, LetterboxOptions) {
  const Framed strided = Frame({1920, 1080}, presets::Ultralytics({640, 640}, 32).geometry);
  EXPECT_EQ(strided.output, (Size{640, 384}));
  EXPECT_EQ(strided.placement.content, (Rect{0, 12, 640, 360}));
  EXPECT_EQ(Frame({20, 10}, {Letterbox{{64, 64}, Anchor::kTopLeft}}).placement.content,
            (Rect{0, 0, 64, 32}));
  EXPECT_EQ(Frame({20, 10}, {Letterbox{.size = {64, 64}, .upscale = false}}).placement.content,
            (Rect{22, 27, 20, 10}));
}

TEST(GeometryTest, CentreCropsRoundAsTheirLibrariesDo) {
  const auto start = [](int32_t side, CropRounding rounding) {
    return -Frame({side, side}, {ShortSideCrop{side, {224, 224}, rounding}}).placement.resized.x;
  };
  EXPECT_EQ(start(299, CropRounding::kHalfToEven), 38);
  EXPECT_EQ(start(297, CropRounding::kHalfToEven), 36);
  EXPECT_EQ(start(299, CropRounding::kFloor), 37);
  EXPECT_EQ(start(297, CropRounding::kFloor), 36);
  EXPECT_EQ(start(221, CropRounding::kHalfToEven), -1);
  EXPECT_EQ(start(221, CropRounding::kFloor), -2);
}

TEST(GeometryTest, TheLongSideIsTruncated) {
  EXPECT_EQ(Frame({500, 374}, {ShortSideCrop{256, {224, 224}}}).placement.resized,
            (Rect{-59, -16, 342, 256}));
  EXPECT_EQ(Frame({300, 500}, {ShortSideCrop{256, {224, 224}}}).placement.resized.height, 426);
}

TEST(GeometryTest, PointsMapBackThroughASourceCropAndAreClipped) {
  const Placement placement =
      Frame({100, 100}, {Stretch{{10, 80}}, Rect{30, 20, 40, 40}}).placement;
  const Box box = placement.ToSource(Box{5, 40, 99, -1});
  EXPECT_EQ(box.x1, 50);
  EXPECT_EQ(box.y1, 40);
  EXPECT_EQ(box.x2, 70);
  EXPECT_EQ(box.y2, 20);
  EXPECT_EQ(placement.ToSource(Point{NAN, INFINITY}).x, 30);
  EXPECT_EQ(Placement().ToSource(Point{1, 0}).x, 0);
}

}  // namespace
}  // namespace twincv::test
