// Input that is probably a mistake. tests/python/mistakes_test.py has many more cases.

#include "tests/support/heads.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

template <typename List>
concept TakesTwoInts = requires { List{0, 2}; };
static_assert(!TakesTwoInts<decltype(DecodeOptions::classes)>,
              "It would be a null pointer and a length.");
static_assert(TakesTwoInts<std::vector<int32_t>>);

using WarningTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(WarningTest, AllBackends());

TEST_P(WarningTest, APlanWarnsOfItsImages) {
  const Result<Preprocess> plan = Preprocess::Create(presets::Ultralytics({64, 64}, 32));
  const auto run = [&](const std::vector<TestImage>& images) {
    const std::vector<ImageView> views = UploadAll(device(), images);
    Status status =
        plan->Run(context(), views, TestTensor::Dense(*plan->OutputShape(views)).Upload(device()));
    EXPECT_OK(status);
    return status;
  };
  TestImage image = TestImage::Blank({40, 20}, kBgr);
  EXPECT_TRUE(run({image, image}).warnings().empty());
  EXPECT_TRUE(run({image, TestImage::Blank({20, 40}, kBgr)}).Has(Warning::kStrideWithMixedSizes));
  image.yuv.matrix = YuvMatrix::kBt709;
  const Status both = run({image, TestImage::Blank({40, 20}, kBgr, DataType::kF32)});
  EXPECT_TRUE(both.Has(Warning::kUnusedYuvEncoding) && both.Has(Warning::kUnexpectedInputType));
  EXPECT_EQ(both.warnings().size(), 2);
}

TEST_P(WarningTest, ResultsAreReviewedOnceTheyAreOnTheHost) {
  HeadView head = {nullptr, {1, 1, 6}, DataType::kF32, device().memory()};
  head.data = device().UploadList(std::vector<float>{9, 9, 1, 1, 640, 0});
  const DetectionBuffer results = DirtyResults(device(), 1, 5);
  const Status status = Detect(context(), head, results, {{HeadLayout::kEndToEnd, 25}});
  EXPECT_TRUE(status.ok() && status.Has(Warning::kThresholdAboveOne));
  EXPECT_EQ(status.Has(Warning::kScoresAboveOne), device().memory() == Memory::Host());
  const Result<DetectionBuffer> copy = results.ToHost(context());
  EXPECT_TRUE(copy.status().Has(Warning::kScoresAboveOne) &&
              copy.status().Has(Warning::kInvertedBoxes));
}

TEST(WarningTextTest, EachHasOne) {
  for (int i = 0; i <= static_cast<int>(Warning::kInvertedBoxes); ++i) {
    Status status;
    status.Add(static_cast<Warning>(i));
    EXPECT_EQ(status.warnings().size(), 1);
    EXPECT_TRUE(Status(StatusCode::kInvalidArgument, "").WithWarningsOf(status).warnings().empty());
  }
}

}  // namespace
}  // namespace twincv::test
