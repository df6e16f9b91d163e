// Every tuned backend against the reference, byte for byte.

#include <vector>

#include "common/errors.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum PixelFormat;
using internal::Concat;

class SameBytesTest : public BackendTest {
 protected:
  void ExpectSame(const PreprocessCase& test) {
    ASSERT_TRUE(test.tensor.Same(RunOn(device(), test).block, RunOnReference(test).block))
        << test.description;
  }

  // One call for all the pairs.
  void ExpectSameResize(const std::vector<TestImage>& sources,
                        const std::vector<TestImage>& destinations, Interpolation interpolation) {
    Device reference(Context::Reference());
    std::vector<Bytes> results[2];
    for (Device* on : {&device(), &reference}) {
      std::vector<MutableImageView> views;
      views.reserve(destinations.size());
      for (const TestImage& image : destinations) views.push_back(image.Upload(*on));
      ASSERT_OK(Resize(on->context(), UploadAll(*on, sources), views, {interpolation}));
      for (size_t i = 0; i < views.size(); ++i) {
        results[on == &reference].push_back(destinations[i].Download(*on, views[i]));
      }
      on->FreeAll();
    }
    for (size_t i = 0; i < sources.size(); ++i) {
      ASSERT_TRUE(SameBytes(results[0][i], results[1][i]))
          << Concat("--seed=", GetFlags().seed, ": ", sources[i].format, ' ', sources[i].size, ", ",
                    interpolation, " to ", destinations[i].size, " with a pitch of ",
                    destinations[i].planes[0].pitch);
    }
  }
};
INSTANTIATE_FOR_BACKENDS(SameBytesTest, TunedBackends());

TEST_P(SameBytesTest, Preprocess) {
  for (int i = 0; i < 800 && !HasFailure(); ++i) ExpectSame(RandomPreprocessCase(i));
}

TEST_P(SameBytesTest, Resize) {
  for (int i = 0; i < 150 && !HasFailure(); ++i) {
    Random random(i);
    const PixelFormat format = random.Pick({kGray, kRgb, kBgr, kRgba, kBgra});
    std::vector<TestImage> sources;
    std::vector<TestImage> destinations;
    for (int n = random.Between(1, 4); n > 0; --n) {
      sources.push_back(TestImage::Noise(random, random.AnySize(), format));
      destinations.push_back(TestImage::Noise(random, random.AnySize(), format));
    }
    ExpectSameResize(sources, destinations,
                     random.OneIn(4) ? Interpolation::kNearest : Interpolation::kLinear);
  }
}

// The ends of rows, and rows shorter than one load, in batches longer than one launch.
TEST_P(SameBytesTest, EveryPairOfSmallWidths) {
  Random random(0);
  for (const PixelFormat format : {kGray, kRgb, kRgba}) {
    std::vector<TestImage> sources;
    std::vector<TestImage> destinations;
    for (int32_t from = 1; from <= 18; ++from) {
      for (int32_t to = 1; to <= 12; ++to) {
        sources.push_back(TestImage::Noise(random, {from, 1 + from % 3}, format));
        destinations.push_back(TestImage::Noise(random, {to, 1 + to % 4}, format));
      }
    }
    ExpectSameResize(sources, destinations, Interpolation::kLinear);
  }
}

// Rows of several strips, and reductions so steep that no two pixels share a load.
TEST_P(SameBytesTest, WideRowsAndSteepRatios) {
  Random random(0);
  for (const auto& [from, to] : {std::pair{5000, 4500}, {700, 6200}, {9000, 130}, {4100, 4100}}) {
    for (const PixelFormat format : {kGray, kBgr, kBgra, kNv12}) {
      PreprocessOptions options = presets::Ultralytics();
      options.geometry.fit = ExplicitFit{.resized = Size{to, 5}, .padding = {2100, 1, 3, 1}};
      options.channels = random.Pick({kRgb, kRgb, kGray});
      options.layout = random.Pick({Layout::kNchw, Layout::kNhwc});
      options.interpolation = random.OneIn(4) ? Interpolation::kNearest : Interpolation::kLinear;
      ExpectSame(
          MakeCase(options, {TestImage::Noise(random, {from, random.Pick({5, 7})}, format)}));
    }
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
  for (const PixelFormat format : {kBgr, kNv21}) {
    ExpectSame(MakeCase({.geometry = {Stretch{{3, 150001}}}, .type = DataType::kU8},
                        {TestImage::Noise(random, {7, 99999}, format)}));
  }
}

TEST_P(SameBytesTest, LargestSides) {
  Random random(0);
  for (const Size size : {Size{kMaxSide, 1}, Size{1, kMaxSide}}) {
    ExpectSameResize(
        {TestImage::Noise(random, {5, 3}, kGray), TestImage::Noise(random, size, kGray)},
        {TestImage::Noise(random, size, kGray), TestImage::Noise(random, {9, 7}, kGray)},
        Interpolation::kLinear);
  }
}

}  // namespace
}  // namespace twincv::test
