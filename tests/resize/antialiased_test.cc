// Pillow's and PyTorch's filters on 8-bit images, at sizes and ratios that span many tiles.

#include <algorithm>
#include <cmath>
#include <string_view>

#include "cv/internal.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum Interpolation;
using enum PixelFormat;

// Any writer, with an antialiased filter.
PreprocessOptions OptionsFor(Random& random, Size size) {
  PreprocessOptions options = RandomPreprocessCase(random.Between(0, 1 << 20)).options;
  options.geometry = {
      random.Pick<Fit>({Stretch{size}, Stretch{size}, Letterbox{size},
                        ExplicitFit{size, Rect{random.Between(-9, 9), random.Between(-9, 9),
                                               size.width, size.height}}})};
  options.interpolation =
      random.Pick({kPillowBox, kPillowBilinear, kPillowHamming, kPillowBicubic, kPillowLanczos,
                   kPillow13Bilinear, kPillow13Bicubic, kPillow13Lanczos, kTorchBilinear,
                   kTorchBicubic, kTorchLanczos});
  if (random.OneIn(3)) {
    options.layout = Layout::kNchw;
    options.type = random.Pick({DataType::kF16, DataType::kBF16, DataType::kF32});
  }
  return options;
}

// From a third of the output's side to 20 times it, and at times the same or far more.
int32_t SourceSide(Random& random, int32_t output, int32_t most) {
  if (random.OneIn(12)) return random.Pick({output, most});
  return std::clamp(static_cast<int32_t>(output * std::exp(random.Between(-110, 300) / 100.0)), 1,
                    most);
}

TestImage SourceFor(Random& random, Size output, int32_t most, PixelFormat format) {
  Size size = {SourceSide(random, output.width, most), SourceSide(random, output.height, most)};
  if (!random.OneIn(3)) return TestImage::Noise(random, size, format);
  size = {(size.width + 7) & -8, (size.height + 1) & -2};
  return TestImage::Dense(size, format, random.Noise(ImageBytes(size, format)));
}

PixelFormat FormatOfBytes(Random& random) {
  const PixelFormat format =
      random.OneIn(2) ? random.Pick({kRgb, kRgbPlanar, kNv12}) : random.AnyFormat();
  return internal::HasTenBits(format) ? kBgr : format;
}

class AntialiasedTest : public BackendTest {
 protected:
  // Runs `check` with the usual kernels. On CUDA it also does so with every job that fits on the
  // tensor cores, and with the kernels of a GPU that has none.
  template <typename Check>
  void WithEachChoice(const Check& check) {
    check();
    internal::Backend& backend = internal::BackendOf(context());
    internal::KernelOverride& override = backend.chooser().override;
    for (const char* row : backend.KernelNames()) {
      if (!std::string_view(row).ends_with("tensor_cores_u8")) continue;
      for (const bool forced : {true, false}) {
        SCOPED_TRACE(forced ? "forced" : "skipped");
        (forced ? override.forced : override.skipped) = row;
        check();
        override = {};
      }
    }
  }

  void ExpectReferencesBytes(const PreprocessCase& test, bool indirect) {
    const Outcome expected = RunOnReference(test);
    WithEachChoice([&] {
      const TensorView tensor = test.tensor.Upload(device());
      const std::vector<ImageView> views = UploadAll(device(), test.images);
      ASSERT_OK(indirect
                    ? test.plan.Run(context(),
                                    IndirectBatch{device().UploadList(views), std::ssize(views),
                                                  views[0].format, device().memory()},
                                    tensor)
                    : test.plan.Run(context(), views, tensor));
      EXPECT_TRUE(test.tensor.Same(test.tensor.Download(device(), tensor), expected.block))
          << test.description;
      device().FreeAll();
    });
  }
};

TEST_P(AntialiasedTest, AnyRatioFormatAndOutput) {
  for (int index = 0; index < Cases(120) && !HasFailure(); ++index) {
    SCOPED_TRACE(index);
    Random random(index);
    const Size size = {random.Between(1, 70) * random.Pick({1, 4}),
                       random.Between(1, random.Pick({30, 150}))};
    const bool indirect = index % 4 == 0;
    const PixelFormat format = FormatOfBytes(random);
    std::vector<TestImage> images(random.Pick({1, 1, 3}));
    for (TestImage& image : images)
      image = SourceFor(random, size, random.Pick({300, 300, 1100}),
                        indirect ? format : FormatOfBytes(random));
    PreprocessCase test = MakeCase(OptionsFor(random, size), std::move(images));
    if (random.OneIn(2)) test.tensor = TestTensor::Padded(random, test.tensor.shape);
    ExpectReferencesBytes(test, indirect);
  }
}

// Some keep their size, and some shrink too much for the tensor cores.
TEST_P(AntialiasedTest, LongListsOfMixedSizes) {
  for (int index = 0; index < Cases(4); ++index) {
    Random random(index);
    const Size size = {12, 10};
    std::vector<TestImage> images(200);
    for (TestImage& image : images) {
      image = random.OneIn(5)
                  ? TestImage::Noise(random, random.Pick<Size>({size, size, {9000, 2}, {2, 9000}}),
                                     kRgb)
                  : SourceFor(random, size, 60, kRgb);
    }
    ExpectReferencesBytes(MakeCase(OptionsFor(random, size), std::move(images)), index % 2 == 0);
  }
}

TEST_P(AntialiasedTest, ImagesInOneArray) {
  for (int index = 0; index < Cases(20); ++index) {
    Random random(index);
    const Size size = {random.Between(1, 150), random.Between(1, 60)};
    const Size source = {2 * SourceSide(random, size.width, 150),
                         2 * SourceSide(random, size.height, 100)};
    const PixelFormat format = FormatOfBytes(random);
    const int64_t stride = ImageBytes(source, format) + random.Between(0, 4);
    const Bytes pixels = random.Noise(3 * stride);
    const Preprocess plan = *Preprocess::Create(OptionsFor(random, size));
    const auto outcome = [&](Device& on) {
      const ImageBatch images = ImageBatch::Strided(
          ImageView::Dense(on.Upload(pixels), source, format, on.memory()), 3, stride);
      Require(
          plan.Run(on.context(), images, TestTensor::Dense(*plan.OutputShape(images)).Upload(on)));
      Bytes bytes = on.Contents();
      on.FreeAll();
      return bytes;
    };
    Device reference(Context::Reference());
    const Bytes expected = outcome(reference);
    WithEachChoice([&] { EXPECT_TRUE(SameBytes(outcome(device()), expected)) << index; });
  }
}

TEST_P(AntialiasedTest, BoxesOfAFrame) {
  for (int index = 0; index < Cases(20); ++index) {
    Random random(index);
    const Size size = {random.Between(1, 25) * 4, random.Between(1, 60)};
    const TestImage frame = TestImage::Noise(random, {500, 300}, FormatOfBytes(random));
    std::vector<Box> boxes(6);
    for (Box& box : boxes) {
      const auto at = [&](int32_t most) { return static_cast<float>(random.Between(-20, most)); };
      box = {at(300), at(200), at(520), at(320)};
    }
    PreprocessOptions options = OptionsFor(random, size);
    options.geometry.fit = random.Pick<Fit>({Stretch{size}, Letterbox{size}});
    const Preprocess plan = *Preprocess::Create(options);
    const auto outcome = [&](Device& on) {
      const ImageView view = frame.Upload(on);
      TensorShape shape = *plan.OutputShape(view);
      shape.batch = std::ssize(boxes);
      Require(plan.Crop(
          on.context(), ImageBatch(view),
          IndirectCrops<Box>{on.UploadList(boxes), shape.batch, nullptr, nullptr, on.memory()},
          TestTensor::Dense(shape).Upload(on)));
      Bytes bytes = on.Contents();
      on.FreeAll();
      return bytes;
    };
    Device reference(Context::Reference());
    const Bytes expected = outcome(reference);
    WithEachChoice([&] { EXPECT_TRUE(SameBytes(outcome(device()), expected)) << index; });
  }
}

INSTANTIATE_FOR_BACKENDS(AntialiasedTest, TunedBackends());

}  // namespace
}  // namespace twincv::test
