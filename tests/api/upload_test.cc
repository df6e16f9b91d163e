// Host images on their way to a GPU, or to a stand-in for one.

#include "tests/support/cases.h"
#include "tests/support/pretend_gpu.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

class UploadTest : public DeviceTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override { Use(GetParam() ? Context::Cuda() : PretendGpu::Open()); }

  // Every `resident`th image is already on the device. The others are gone when the call returns.
  void ExpectReferencesBytes(const PreprocessCase& test, size_t resident) {
    std::vector<ImageView> views(test.images.size());
    for (size_t i = 0; i < views.size(); ++i)
      views[i] = test.images[i].Upload((i + 1) % resident == 0 ? device() : host_);
    const TensorView tensor = test.tensor.Upload(device());
    std::vector<Placement> placements(views.size());
    ASSERT_OK(test.plan.Run(host_.context(), context(), views, tensor, placements));
    host_.FreeAll();
    const Outcome expected = RunOnReference(test);
    EXPECT_TRUE(test.tensor.Same(test.tensor.Download(device(), tensor), expected.block))
        << test.description;
    EXPECT_TRUE(SameBytes(BytesOf(placements), BytesOf(expected.placements)));
    device().FreeAll();
  }

  Device host_{Context::Cpu()};
};

TEST_P(UploadTest, AnyPlanGivesTheReferencesBytes) {
  for (int i = 0; i < Cases(400) && !HasFailure(); ++i)
    ExpectReferencesBytes(RandomPreprocessCase(i, true), i % 3 == 0 ? 2 : 99);
}

// More than all staging memory, in images that each span several blocks of it.
TEST_P(UploadTest, LargeImagesThatShrinkOrGrow) {
  Random random(1);
  std::vector<TestImage> images;
  for (int i = 0; i < 4; ++i) {
    images.push_back(TestImage::Noise(random, {1900 + i, 1500}, kRgb));
    images.push_back(TestImage::Noise(random, {1700, 1301 + i}, kNv12));
  }
  ExpectReferencesBytes(MakeCase({.geometry = {Stretch{{1800, 1400}}},
                                  .interpolation = Interpolation::kNearest,
                                  .type = DataType::kU8},
                                 images),
                        99);
}

TEST_P(UploadTest, ImagesArriveWholeAndNothingElseIsWritten) {
  for (int i = 0; i < Cases(100); ++i) {
    Random random(i);
    const PixelFormat format = i == 0 ? kRgba : random.AnyFormat();
    const DataType type = i == 0 ? DataType::kF32 : random.TypeFor(format);
    const Size size = i == 0 ? Size{300000, 2} : random.AnySize();
    const TestImage source = TestImage::Noise(random, size, format, type);
    const TestImage destination = TestImage::Noise(random, size, format, type);
    TestImage expected = destination;
    for (size_t p = 0; p < source.planes.size(); ++p) {
      const auto [row_bytes, rows] =
          internal::ExtentOf(internal::Describe(format), static_cast<int>(p), size, type);
      TestImage::Plane& plane = expected.planes[p];
      for (int64_t at = 0; at < int64_t{row_bytes} * rows; ++at)
        plane.block[plane.top + at / row_bytes * plane.pitch + at % row_bytes] =
            source.planes[p].At(at % row_bytes, at / row_bytes);
    }
    const MutableImageView view = destination.Upload(device());
    ASSERT_OK(Upload(host_.context(), context(), source.Upload(host_), view));
    host_.FreeAll();
    ASSERT_TRUE(SameBytes(destination.Download(device(), view),
                          expected.Download(host_, expected.Upload(host_))))
        << i;
    device().FreeAll();
  }
}

TEST_P(UploadTest, Bytes) {
  for (const size_t count : {1, 16385, 9'000'001}) {
    const Bytes bytes = Random(count).Noise(count);
    uint8_t* target = device().Upload(Bytes(count));
    ASSERT_OK(Upload(host_.context(), context(), bytes.data(), target, count));
    EXPECT_TRUE(SameBytes(device().Download(target, count), bytes));
  }
}

TEST_P(UploadTest, MistakesAreNamed) {
  const MutableImageView frame = TestImage::Blank({4, 4}, kRgb).Upload(host_);
  const MutableImageView there = TestImage::Blank({4, 3}, kRgb).Upload(device());
  const auto says = [](const Status& status, const char* text) {
    return status.message().find(text) != std::string::npos;
  };
  EXPECT_TRUE(says(Upload(host_.context(), context(), frame, there), "destinations[0] is 4x3"));
  EXPECT_TRUE(says(Upload(host_.context(), context(), there, there), "sources[0].memory"));
  EXPECT_TRUE(says(Upload(context(), context(), frame, there), "expected one on the CPU"));
  EXPECT_TRUE(says(Upload(host_.context(), context(), nullptr, there.planes[0].data, 1), "null"));
}

INSTANTIATE_TEST_SUITE_P(, UploadTest, testing::Bool(),
                         [](const auto& test) { return test.param ? "cuda" : "pretend"; });

TEST(UploadSizeTest, TheSmallerFormCrossesTheBus) {
  const auto sent_for = [](Size size, PixelFormat format,
                           Interpolation filter = Interpolation::kLinear) {
    Device host(Context::Cpu());
    Device gpu(PretendGpu::Open());
    PreprocessOptions options = presets::Ultralytics();
    options.interpolation = filter;
    const Preprocess plan = *Preprocess::Create(options);
    const auto images = ImageBatch::Strided(TestImage::Blank(size, format).Upload(host), 4, 0);
    Require(plan.Run(host.context(), gpu.context(), images,
                     TestTensor::Dense(*plan.OutputShape(images)).Upload(gpu)));
    EXPECT_EQ(PretendGpu::Of(gpu.context()).copies, 1);
    return PretendGpu::Of(gpu.context()).sent_bytes / 4;
  };
  EXPECT_EQ(sent_for({1920, 1080}, kBgr), 640 * 360 * 3);
  EXPECT_EQ(sent_for({1920, 1080}, kGray), 640 * 360);
  EXPECT_EQ(sent_for({320, 240}, kBgr), 320 * 240 * 3);
  EXPECT_EQ(sent_for({800, 600}, kNv12), 800 * 600 * 3 / 2);
  EXPECT_EQ(sent_for({720, 360}, kBgr), 640 * 320 * 3);
  EXPECT_EQ(sent_for({720, 360}, kBgr, Interpolation::kTorchBicubic), 720 * 360 * 3);
  EXPECT_EQ(sent_for({1280, 640}, kBgr, Interpolation::kTorchBicubic), 640 * 320 * 3);
}

}  // namespace
}  // namespace twincv::test
