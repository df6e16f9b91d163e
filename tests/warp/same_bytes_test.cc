// Every path of warps and remap against the reference.

#include "common/errors.h"
#include "tests/support/warps.h"

namespace twincv::test {
namespace {

using enum PixelFormat;
using internal::Concat;

class WarpSameBytesTest : public BackendTest {
 protected:
  void ExpectSame(Random& random, const std::vector<TestImage>& sources,
                  const std::vector<TestImage>& destinations, int index) {
    std::vector<Size> outputs;
    outputs.reserve(destinations.size());
    for (const TestImage& image : destinations) outputs.push_back(image.size);
    ExpectSame(random, sources, destinations, TestPositions::Any(random, sources, outputs), index);
  }

  void ExpectSame(Random& random, const std::vector<TestImage>& sources,
                  const std::vector<TestImage>& destinations, const TestPositions& positions,
                  int index) {
    std::vector<float> value(random.OneIn(2) ? 1 : PackedChannels(sources[0].format));
    for (float& each : value) each = static_cast<float>(random.Between(0, 255));
    const RemapOptions options = {
        AnyWarpFilter(random), static_cast<Border>(random.Between(0, 6) % 6), ChannelValues(value)};
    const auto run = [&](Device& on) {
      return RunPairs(on, sources, destinations,
                      [&](Context&, const ImageBatch& from, const MutableImageBatch& to) {
                        return positions.Warp(on, from, to, options);
                      });
    };
    const std::vector<Bytes> expected = run(reference_);
    const std::vector<Bytes> actual = run(device());
    for (size_t i = 0; i < actual.size(); ++i) {
      ASSERT_TRUE(SameBytes(actual[i], expected[i])) << Concat(
          "--seed=", GetFlags().seed, ", case ", index, ", image ", i, ": ", sources[i].format, ' ',
          sources[i].type, ' ', sources[i].size, " to ", destinations[i].size, ", ",
          positions.Description(), ", ", options.interpolation, ", ", options.border);
    }
  }

  Device reference_{Context::Reference()};
};

TEST_P(WarpSameBytesTest, Images) {
  for (int i = 0; i < Cases(400) && !HasFailure(); ++i) {
    Random random(i);
    const PixelFormat format =
        random.Pick({kGray, kGray, kGrayAlpha, kRgb, kBgr, kBgra, kBgrPlanar});
    const DataType type = random.TypeFor(format);
    const bool dense = random.OneIn(2);
    const auto image = [&] {
      const Size size = random.AnySize();
      return dense ? TestImage::Dense(size, format, random.Values(ImageBytes(size, format), type),
                                      type)
                   : TestImage::Noise(random, size, format, type);
    };
    std::vector<TestImage> sources(random.Pick({1, 1, 3}));
    std::vector<TestImage> destinations(sources.size());
    for (TestImage& each : sources) each = image();
    for (TestImage& each : destinations) each = image();
    ExpectSame(random, sources, destinations, i);
  }
}

TEST_P(WarpSameBytesTest, ImagesThatKeepTheirScale) {
  for (int i = 0; i < Cases(150) && !HasFailure(); ++i) {
    Random random(i);
    const PixelFormat format = random.Pick({kGray, kRgb, kBgr, kBgra});
    const Size size = {random.Pick({3, 64, 100, 133}), random.Pick({2, 70, 100})};
    const TestImage source =
        random.OneIn(2) ? TestImage::Dense(size, format, random.Noise(ImageBytes(size, format)))
                        : TestImage::Noise(random, size, format);
    const Size output = {size.width + random.Between(0, 9), size.height + random.Between(0, 9)};
    ExpectSame(random, {source}, {TestImage::Noise(random, output, format)},
               TestPositions::Gentle(random, size, output), i);
  }
}

TEST_P(WarpSameBytesTest, ShiftedImages) {
  for (int i = 0; i < Cases(150) && !HasFailure(); ++i) {
    Random random(i);
    const PixelFormat format = random.Pick({kGray, kGrayAlpha, kRgb, kBgra, kBgrPlanar});
    const DataType type = random.TypeFor(format);
    const Size size =
        random.OneIn(10) ? random.Pick({Size{2300, 5}, Size{150, 170}}) : random.AnySize();
    const TestImage source = TestImage::Noise(random, size, format, type);
    const TestImage destination =
        TestImage::Noise(random, random.OneIn(2) ? size : random.AnySize(), format, type);
    ExpectSame(random, {source}, {destination}, TestPositions::Shift(random, size), i);
  }
}

// Wider than a strip, tall enough for several threads, and more images than one launch takes.
TEST_P(WarpSameBytesTest, LargeImagesAndLongLists) {
  for (int i = 0; i < 18 && !HasFailure(); ++i) {
    Random random(i);
    std::vector<TestImage> sources(i % 3 == 0 ? 70 : 1);
    std::vector<TestImage> destinations(sources.size());
    const Size size = i % 3 == 0 ? Size{17, 9} : i % 3 == 1 ? Size{2300, 11} : Size{150, 170};
    for (TestImage& each : sources)
      each = TestImage::Noise(random, {size.width + random.Between(0, 9), size.height}, kBgr);
    for (TestImage& each : destinations)
      each = TestImage::Noise(random, {size.width, size.height + random.Between(0, 9)}, kBgr);
    ExpectSame(random, sources, destinations, i);
  }
}

// A thread keeps a coarse map's tables from one band to the next, but not for another image.
TEST_P(WarpSameBytesTest, EachTallImageHasItsOwnCoarseMap) {
  for (int i = 0; i < 6 && !HasFailure(); ++i) {
    Random random(i);
    std::vector<TestImage> images(random.Pick({1, 3}));
    TestPositions positions;
    positions.style = {{}, {}, MapKind::kRelativeNormalized, Interpolation::kCubic};
    for (TestImage& image : images) {
      image = TestImage::Noise(random, {random.Between(60, 70), 300}, kBgr);
      const Size size = {random.Between(2, 5), random.Between(2, 9)};
      std::vector<float> values(static_cast<size_t>(2) * size.width * size.height);
      for (float& value : values) value = static_cast<float>(random.Between(-50, 50)) / 1000;
      positions.maps.push_back(PairedMap(size, values));
    }
    ExpectSame(random, images, images, positions, i);
  }
}

TEST_P(WarpSameBytesTest, Tensors) {
  for (int i = 0; i < Cases(400) && !HasFailure(); ++i) {
    PreprocessCase test = RandomPreprocessCase(i);
    Random random(i + 5000);
    std::erase_if(test.images, [first = test.images[0]](const TestImage& image) {
      return image.format != first.format || image.type != first.type;
    });
    test.options.geometry = {};
    test.options.fill_mode = FillMode::kPixel;
    test.options.interpolation = AnyWarpFilter(random);
    const Preprocess plan = *Preprocess::Create(test.options);
    TensorShape shape = test.tensor.shape;
    shape.batch = std::ssize(test.images);
    shape.size = random.AnySize();
    const TestTensor tensor = TestTensor::Padded(random, shape);
    const TestPositions positions =
        i % 4 == 3 ? TestPositions::Shift(random, test.images[0].size)
                   : TestPositions::Any(random, test.images, std::vector(shape.batch, shape.size));
    const auto border = static_cast<Border>(random.Between(0, 6) % 5);
    const auto run = [&](Device& on) {
      const TensorView view = tensor.Upload(on);
      Require(positions.Warp(on, plan, UploadAll(on, test.images), view, border));
      Bytes block = tensor.Download(on, view);
      on.FreeAll();
      return block;
    };
    EXPECT_TRUE(tensor.Same(run(device()), run(reference_)))
        << test.description << "; as "
        << Concat(shape, ", ", positions.Description(), ", ", test.options.interpolation, ", ",
                  border);
  }
}

// Shrinking without a turn leaves rows of a converted source unsampled.
TEST_P(WarpSameBytesTest, LargeShrunkenFrames) {
  for (int i = 0; i < 12; ++i) {
    Random random(i);
    const Size size = {random.Pick({30, 2500, 2500}), 150};
    const TestImage frame = TestImage::Noise(random, size, random.Pick({kNv12, kYuyv, kRgbPlanar}));
    const Preprocess plan = *Preprocess::Create({.interpolation = AnyWarpFilter(random)});
    const double across = random.Pick({2.1, -2.0});
    const double down = random.Pick({2.01, 3.0, 4.5, 8.25, 9.0, -3.0});
    const Affine matrix = {{across, random.Pick({0.0, 0.3}), across < 0 ? size.width : -3.0, 0,
                            down, down < 0 ? 140 : -7.5}};
    const TestTensor tensor = TestTensor::Dense({1, 3, {1100, 21}});
    const auto run = [&](Device& on) {
      const TensorView view = tensor.Upload(on);
      Require(plan.WarpAffine(on.context(), frame.Upload(on), matrix, view, {.inverse = true}));
      return tensor.Download(on, view);
    };
    ASSERT_TRUE(tensor.Same(run(device()), run(reference_))) << i;
  }
}

// Every image of a strided batch is where a list would have it.
TEST_P(WarpSameBytesTest, StridedBatches) {
  for (int i = 0; i < 20; ++i) {
    Random random(i);
    const Size from = random.AnySize();
    const Size to = random.AnySize();
    const int64_t source_bytes = ImageBytes(from, kRgb);
    const int64_t bytes = ImageBytes(to, kRgb);
    const Bytes pixels = random.Noise(3 * source_bytes);
    const TestPositions positions =
        TestPositions::Any(random, std::vector(3, TestImage::Blank(from, kRgb)), {to, to, to});
    const auto run = [&](Device& on) {
      uint8_t* out = on.Upload(Bytes(3 * bytes));
      Require(positions.Warp(
          on,
          ImageBatch::Strided(ImageView::Dense(on.Upload(pixels), from, kRgb, on.memory()), 3,
                              source_bytes),
          MutableImageBatch::Strided(
              MutableImageView::Dense(out + 2 * bytes, to, kRgb, on.memory()), 3, -bytes),
          {}));
      return on.Download(out, 3 * bytes);
    };
    ASSERT_TRUE(SameBytes(run(device()), run(reference_))) << i;
  }
}

INSTANTIATE_FOR_BACKENDS(WarpSameBytesTest, TunedBackends());

}  // namespace
}  // namespace twincv::test
