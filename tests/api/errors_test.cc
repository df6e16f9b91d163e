// Bad input gets an error that names it, and leaves the outputs untouched.

#include <cmath>
#include <functional>

#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

testing::AssertionResult Refused(const Status& status, const std::string& part) {
  if (status.code() == StatusCode::kInvalidArgument &&
      status.message().find(part) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "got \"" << status.message() << "\"; expected \"" << part << '"';
}

TEST(ErrorsTest, Options) {
  const std::pair<PreprocessOptions, const char*> cases[] = {
      {{.geometry = {Stretch{{0, 5}}}},
       "geometry.fit.size is 0x5; expected sides from 1 to 1048576"},
      {{.geometry = {Letterbox{{kMaxSide + 1, 5}}}}, "geometry.fit.size is 1048577x5"},
      {{.geometry = {Letterbox{.size = {8, 8}, .stride = -1}}}, "stride is -1"},
      {{.geometry = {ShortSideCrop{0, {8, 8}}}}, "short_side is 0"},
      {{.geometry = {ExplicitFit{.crop = Rect{INT32_MAX, 0, 1, 1}}}},
       "fit.crop is 1x1 at (2147483647, 0)"},
      {{.geometry = {ExplicitFit{.padding = {0, -1, 0, 0}}}}, "padding.top is -1"},
      {{.geometry = {.source = Rect{}}}, "geometry.source is 0x0"},
      {{.geometry = {.source = Rect{-1, 0, 2, 2}}}, "geometry.source is 2x2 at (-1, 0)"},
      {{.interpolation = Interpolation{99}},
       "interpolation is 99; expected one of nearest, linear"},
      {{.channels = kNv12}, "channels is nv12; expected rgb, bgr or gray"},
      {{.fill = {INFINITY}}, "fill holds inf"},
      {{.fill = {}}, "fill has 0 values"},
      {{.fill = {1, 2, 3, 4, 5}}, "fill has 5 values"},
      {{.normalization = Normalization::MeanStd({0}, {1, 0, 1})},
       "normalization.after divides by 0"},
      {{.channels = kGray, .normalization = {.mean = {1, 2, 3}}},
       "mean has 3 values; expected 1 for"},
      {{.normalization = {.mean = {NAN}}}, "mean holds nan"},
      {{.type = DataType{8}}, "type is 8"},
      {{.canvas = Size{}}, "canvas is 0x0"},
      {{.layout = Layout{2}}, "layout is 2"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_TRUE(Refused(Preprocess::Create(options).status(), message));
  }
}

struct Call {
  PreprocessOptions options = {.geometry = {Stretch{{2, 2}}}, .type = DataType::kU8};
  std::vector<ImageView> images;
  TensorView tensor;
  size_t placements = 2;
};

using RunErrorsTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(RunErrorsTest, AllBackends());

TEST_P(RunErrorsTest, Preprocess) {
  const Memory memory = device().memory();
  const Memory elsewhere = memory == Memory::Host() ? Memory::Cuda() : Memory::Host();
  const Bytes untouched(24, 7);
  Call valid;
  valid.images.assign(2, ImageView::Dense(device().Upload(Bytes(48)), {4, 4}, kRgb, memory));
  valid.tensor = {device().Upload(untouched), {2, 3, {2, 2}, DataType::kU8}, memory};

  // The fault is in the last image, so that an early write would show.
  const std::pair<std::function<void(Call&)>, const char*> cases[] = {
      {[](Call& c) { c.images[1].size.height = 0; }, "images[1].size is 4x0"},
      {[](Call& c) { c.images[1].size.width = kMaxSide + 1; }, "images[1].size is 1048577x4"},
      {[](Call& c) { c.images[1].format = PixelFormat{77}; }, "images[1].format is 77"},
      {[](Call& c) { c.images[1].format = kNv12; }, "images[1].planes[1].data is null"},
      {[](Call& c) { c.images[1].type = DataType::kI32; }, "images[1].type is int32"},
      {[](Call& c) { c.images[1].yuv.range = YuvRange{2}; }, "images[1].yuv.range is 2"},
      {[](Call& c) { c.options.fill = {256}; }, "fill holds 256"},
      {[](Call& c) { c.options.fill = {0.5f}; }, "fill holds 0.5"},
      {[](Call& c) { c.images[1].planes[0].pitch = -11; },
       "pitch is -11; expected at least a row's 12"},
      {[](Call& c) { c.images[1].planes[0].pitch = INT64_MIN; }, "images[1] spans 2^63 bytes"},
      {[&](Call& c) { c.images[1].memory = elsewhere; }, "images[1].memory is"},
      {[](Call& c) { c.images[1].memory.device = 1; }, "images[1].memory is"},
      {[](Call& c) { c.images[1].planes[0].data = c.tensor.data; }, "tensor overlaps images[1]"},
      {[](Call& c) { c.options.geometry.source = {1, 1, 4, 1}; }, "inside images[0], which is 4x4"},
      {[](Call& c) { c.options.geometry.fit = ExplicitFit{.padding = {kMaxSide, 0, 0, 0}}; },
       "would be 1048580x4"},
      {[](Call& c) {
         c.images[1].size.height = 1;
         c.options.geometry.fit = ShortSideCrop{kMaxSide, {2, 2}};
       },
       "images[1] is 4x1, so its long side"},
      {[](Call& c) { c.tensor.shape.layout = Layout::kNhwc; },
       "tensor.shape is uint8 nhwc (2, 2, 2, 3); expected uint8 nchw (2, 3, 2, 2)"},
      {[](Call& c) { c.tensor.data = nullptr; }, "tensor.data is null"},
      {[&](Call& c) { c.tensor.memory = elsewhere; }, "tensor.memory is"},
      {[](Call& c) { c.tensor.row_pitch = 1; }, "tensor overlaps itself"},
      {[](Call& c) { c.tensor.image_pitch = 4; }, "tensor overlaps itself"},
      {[](Call& c) { c.tensor.row_pitch = INT64_MAX; }, "tensor spans 2^63 bytes"},
      {[](Call& c) { c.placements = 1; }, "placements has 1 entries"},
  };
  for (const auto& [spoil, message] : cases) {
    Call call = valid;
    spoil(call);
    std::vector<Placement> placements(call.placements);
    const Result<Preprocess> plan = Preprocess::Create(call.options);
    EXPECT_TRUE(Refused(plan->Run(context(), call.images, call.tensor, placements), message));
    EXPECT_EQ(device().Download(valid.tensor.data, untouched.size()), untouched) << message;
    EXPECT_EQ(placements[0].source, Rect()) << message;
  }
  EXPECT_OK(Preprocess::Create(valid.options)->Run(context(), valid.images, valid.tensor));
  EXPECT_EQ(device().Download(valid.tensor.data, untouched.size()), Bytes(24));
}

TEST_P(RunErrorsTest, Resize) {
  const Bytes bytes = {1, 2, 0, 0, 3, 4, 0, 0};
  uint8_t* data = device().Upload(bytes);
  const auto view = [&](int offset, PixelFormat format = kGray) {
    return MutableImageView::Pitched(data + offset, 4, {2, 2}, format, device().memory());
  };
  EXPECT_TRUE(Refused(Resize(context(), view(0), view(0)), "destinations[0] overlaps sources[0]"));
  EXPECT_TRUE(Refused(Resize(context(), view(0), view(1)), "overlaps"));
  EXPECT_TRUE(Refused(Resize(context(), view(0), TestImage::Blank({1, 1}, kRgb).Upload(device())),
                      "destinations[0] is rgb of uint8"));
  EXPECT_TRUE(Refused(Resize(context(), TestImage::Blank({2, 2}, kNv12).Upload(device()), view(2)),
                      "sources[0].format is nv12"));
  const ImageView sources[] = {TestImage::Blank({1, 1}, kGray).Upload(device()), view(0)};
  const MutableImageView destinations[] = {view(0), view(2)};
  EXPECT_TRUE(
      Refused(Resize(context(), sources, destinations), "destinations[0] overlaps sources[1]"));
  EXPECT_TRUE(Refused(Resize(context(), view(0), {}), "destinations counts 0 images; expected 1"));
  EXPECT_TRUE(Refused(Resize(context(), ImageBatch::Strided(view(0), 2, 0),
                             MutableImageBatch::Strided(view(2), 2, 0)),
                      "destinations overlaps itself"));
  EXPECT_EQ(device().Download(data, 8), bytes);
  // Halves of one image share no byte.
  EXPECT_OK(Resize(context(), view(0), view(2)));
  EXPECT_EQ(device().Download(data, 8), Bytes({1, 2, 1, 2, 3, 4, 3, 4}));
}

TEST_P(RunErrorsTest, AFailedAllocationLeavesTheContextWorking) {
  EXPECT_EQ(context().Allocate(size_t{1} << 60).status().code(), StatusCode::kOutOfMemory);
  EXPECT_TRUE(Refused(context().Allocate(SIZE_MAX).status(), "expected less than 2^63"));
  EXPECT_EQ(device().Download(device().Upload({4}), 1), Bytes({4}));
}

TEST(ErrorsTest, Limits) {
  const uint8_t pixel = 0;
  const ImageView image = ImageView::Dense(&pixel, {1, 1}, kGray);
  const Result<Preprocess> plan = Preprocess::Create({.geometry = {Stretch{{kMaxSide, kMaxSide}}}});
  EXPECT_TRUE(Refused(plan->OutputShape(ImageBatch::Strided(image, kMaxBatch + 1, 0)).status(),
                      "images counts 1048577 images"));
  EXPECT_TRUE(Refused(plan->OutputShape(ImageBatch::Strided(image, kMaxBatch, 0)).status(),
                      "expected less than 2^63 bytes"));
}

TEST(ErrorsTest, UncheckedFailuresGiveErrorsLater) {
  Context cpu = Context::Cpu();
  EXPECT_TRUE(
      Refused(Preprocess::Create({.fill = {}})->Run(cpu, ImageBatch(), {}), "the plan is empty"));
  Context bad = Context::Cpu(-1);
  EXPECT_TRUE(Refused(Resize(bad, {}, {}), "threads is -1"));
  EXPECT_TRUE(Refused(Context::Cpu(1, "mmx").status(), "SIMD target is \"mmx\"; expected one of"));
  EXPECT_TRUE(Refused(Context().Synchronize(), "the context is empty"));
  EXPECT_TRUE(Refused(cpu.SetStream(nullptr), "only cuda takes a stream"));
}

TEST(ErrorsTest, NamesParseInAnyCase) {
  EXPECT_EQ(*Parse<PixelFormat>("NV12"), kNv12);
  EXPECT_EQ(*Parse<PixelFormat>("Grey"), kGray);
  EXPECT_EQ(*Parse<DataType>(Name(DataType::kBF16)), DataType::kBF16);
  EXPECT_TRUE(
      Refused(Parse<Layout>("cwh").status(), "layout is \"cwh\"; expected one of nchw, nhwc"));
}

}  // namespace
}  // namespace twincv::test
