// Plan files and Identify from C++. Python's tests have the many cases of each.

#include <numeric>

#include "tests/support/backends.h"

namespace twincv::test {
namespace {

using testing::IsSubstring;

PlanFile WithMeanImage() {
  std::vector<float> means(size_t{3} * 24 * 16);
  std::iota(means.begin(), means.end(), -300.25f);
  return {*Preprocess::Create({.geometry = {Letterbox{{24, 16}}},
                               .fill = {1, 2, 3},
                               .normalization = {.after = Scaling::Multiply({0.017f})},
                               .layout = Layout::kNhwc,
                               .canvas = Size{24, 16},
                               .mean_image = means})};
}

PlanFile ChangedProcessor() {
  return {
      .processor =
          *Processor::FromJson(R"({"model_type": "qwen2_vl"})")->With(R"({"max_pixels": 9000})")};
}

class PlanFileTest : public BackendTest {};

TEST_P(PlanFileTest, ALoadedFileIsEqualAndGivesItsHash) {
  for (const PlanFile& saved : {WithMeanImage(), ChangedProcessor()}) {
    const Result<PlanFile> file = PlanFile::FromJson(*saved.ToJson());
    ASSERT_OK(file.status());
    EXPECT_TRUE(file->preprocess == saved.preprocess && file->processor == saved.processor);
    EXPECT_EQ(file->output_hash.size(), 16u);
    EXPECT_EQ(*file->OutputHash(context()), file->output_hash);
  }
}

INSTANTIATE_FOR_BACKENDS(PlanFileTest, AllBackends());

TEST(PlanFileApiTest, PlansAreEqualByValue) {
  const auto plan = [](const ChannelValues& fill) { return *Preprocess::Create({.fill = fill}); };
  EXPECT_TRUE(plan({1}) == plan({1, 1, 1}) && plan({1}) != plan({1, 1, 2}));
  EXPECT_TRUE(plan({0}) != Preprocess());
  EXPECT_TRUE(ChangedProcessor().processor !=
              *Processor::FromJson(R"({"model_type": "qwen2_vl"})"));
}

TEST(PlanFileApiTest, FailuresHaveTheirCodesAndThePath) {
  const std::string path = testing::TempDir() + "/twincv-no-such-folder/plan.json";
  EXPECT_EQ(PlanFile::Load(path).status().code(), StatusCode::kUnreadableFile);
  const Status status = WithMeanImage().Save(path);
  EXPECT_EQ(status.code(), StatusCode::kUnwritableFile);
  EXPECT_PRED_FORMAT2(IsSubstring, path, status.message());
  EXPECT_PRED_FORMAT2(IsSubstring, "neither", PlanFile().ToJson().status().message());
  PlanFile both = WithMeanImage();
  both.processor = ChangedProcessor().processor;
  EXPECT_PRED_FORMAT2(IsSubstring, "both", both.ToJson().status().message());
}

// Waves of several lengths, which no two windows share.
Bytes Waves(Size size) {
  Bytes pixels;
  for (int i = 0; i < 3 * size.width * size.height; ++i) {
    const int x = i / 3 % size.width;
    const int y = i / 3 / size.width;
    pixels.push_back(
        static_cast<uint8_t>(x * y / 40 + (x * x / 90 + y * 3) * (i % 3) + (x ^ y) % 16));
  }
  return pixels;
}

TEST(IdentifyTest, NamesWhatDiffersFromAPlan) {
  constexpr Size kSize = {131, 97};
  const Bytes pixels = Waves(kSize);
  const ImageView source = ImageView::Dense(pixels.data(), kSize, PixelFormat::kBgr);
  PreprocessOptions options = presets::Ultralytics(64);
  const Preprocess plan = *Preprocess::Create(options);
  options.fill = {0};
  options.interpolation = Interpolation::kPillowBicubic;
  const Preprocess other = *Preprocess::Create(options);
  const TensorShape shape = *other.OutputShape(source);
  Bytes tensor(shape.bytes());
  Context context = Context::Cpu();
  ASSERT_OK(other.Run(context, source, {tensor.data(), shape, {}}));
  const Result<Identification> found =
      Identify(context, source, {tensor.data(), shape, {}}, {plan});
  ASSERT_OK(found.status());
  EXPECT_TRUE(found->is_exact);
  ASSERT_EQ(found->differences.size(), 2u) << found->Text();
  EXPECT_EQ(found->differences[0].cause, Cause::kFilter);
  EXPECT_EQ(found->differences[1].cause, Cause::kPadValue);
}

TEST(IdentifyTest, AnyTinyOrPlainInputGivesAnAnswer) {
  Context context = Context::Cpu(1);
  std::minstd_rand random(GetFlags().seed);
  const auto any_size = [&] {
    return Size{static_cast<int32_t>(1 + random() % 12), static_cast<int32_t>(1 + random() % 12)};
  };
  for (int i = 0; i < Cases(35); ++i) {
    const Size size = any_size();
    const TensorShape shape = {1, i % 2 == 0 ? 1 : 3, any_size(), static_cast<DataType>(i % 5)};
    Bytes pixels(ImageBytes(size, PixelFormat::kRgb));
    Bytes tensor(shape.bytes());
    for (uint8_t& value : pixels) value = i % 3 == 0 ? 9 : random();
    for (uint8_t& value : tensor) value = i % 4 == 0 ? 7 : random();
    const ImageView source =
        ImageView::Dense(pixels.data(), size, i % 7 == 0 ? PixelFormat::kI444 : PixelFormat::kRgb);
    EXPECT_OK(Identify(context, source, {tensor.data(), shape, {}}, {WithMeanImage().preprocess})
                  .status());
  }
}

}  // namespace
}  // namespace twincv::test
