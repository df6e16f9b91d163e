// Tiles reach their full size only where a launch has thousands, which no other test's images
// make.

#include "tests/support/cases.h"
#include "tests/support/warps.h"

namespace twincv::test {
namespace {

using enum Interpolation;
using enum PixelFormat;

class CudaTilesTest : public DeviceTest {
 protected:
  void SetUp() override { Use(Context::Cuda()); }
};

TEST_F(CudaTilesTest, EveryCopyInAWideLaunchEqualsTheReference) {
  constexpr int64_t kCopies = 1000;
  Random random(0);
  constexpr Interpolation kFilters[] = {kCubic, kArea, kPillowBilinear, kLanczos4, kLinear};
  const std::tuple<PixelFormat, DataType, int32_t> sources[] = {{kBgr, DataType::kU8, 410},
                                                                {kBgr, DataType::kU8, 190},
                                                                {kGray, DataType::kU8, 1900},
                                                                {kNv12, DataType::kU8, 330},
                                                                {kBgr, DataType::kF32, 410}};
  for (int index = 0; index < Cases(25); ++index) {
    const auto [format, type, height] = sources[index / 5];
    const Padding padding = {1, random.Pick({0, 3, 45}), 0, random.Pick({0, 40})};
    const PreprocessCase test =
        MakeCase({.geometry = {ExplicitFit{Size{7, 270}, std::nullopt, padding}},
                  .interpolation = kFilters[index % 5],
                  .type = DataType::kU8},
                 {TestImage::Noise(random, {11, height}, format, type)});
    const Bytes one = RunOnReference(test).block;
    Bytes expected;
    for (int64_t i = 0; i < kCopies; ++i) expected.insert(expected.end(), one.begin(), one.end());

    TensorShape shape = test.tensor.shape;
    shape.batch = kCopies;
    const TestTensor layout = TestTensor::Dense(shape);
    const TensorView tensor = layout.Upload(device());
    const auto copies = ImageBatch::Strided(test.images[0].Upload(device()), kCopies, 0);
    ASSERT_OK(test.plan.Run(context(), copies, tensor));
    ASSERT_TRUE(layout.Same(layout.Download(device(), tensor), expected)) << test.description;
    device().FreeAll();
  }
}

TEST_F(CudaTilesTest, EveryCopyOfAWarpEqualsTheReference) {
  for (int index = 0; index < Cases(40); ++index) {
    Random random(index);
    constexpr Size kSize = {204, 70};
    const TestImage image = TestImage::Noise(random, kSize, random.Pick({kGray, kBgr, kBgra}));
    const TestPositions positions = TestPositions::Gentle(random, kSize, kSize);
    const Preprocess plan =
        *Preprocess::Create({.interpolation = AnyWarpFilter(random), .type = DataType::kU8});
    const auto border = static_cast<Border>(random.Between(0, 6) % 5);
    const auto run = [&](Device& on, int64_t copies) {
      const TestTensor layout = TestTensor::Dense({copies, 3, kSize, DataType::kU8});
      const TensorView tensor = layout.Upload(on);
      Require(positions.Warp(on, plan, ImageBatch::Strided(image.Upload(on), copies, 0), tensor,
                             border));
      Bytes block = layout.Download(on, tensor);
      on.FreeAll();
      return block;
    };
    Device reference(Context::Reference());
    const Bytes one = run(reference, 1);
    const int64_t copies = random.Pick({100, 400});
    Bytes expected;
    for (int64_t i = 0; i < copies; ++i) expected.insert(expected.end(), one.begin(), one.end());
    ASSERT_TRUE(SameBytes(run(device(), copies), expected))
        << index << ": " << positions.Description();
  }
}

}  // namespace
}  // namespace twincv::test
