// The largest inputs: offsets past 32 bits, very many images, and the longest sides.

#include "common/errors.h"
#include "tests/support/cases.h"
#include "tests/support/heads.h"

namespace twincv::test {
namespace {

using enum Interpolation;
using enum PixelFormat;

class LimitsTest : public BackendTest {
 protected:
  // `call` takes a device and a zeroed block of `bytes` on it.
  template <typename Call>
  void ExpectSame(const std::string& name, int64_t bytes, const Call& call) {
    const auto run = [&](Device& on) {
      uint8_t* out = on.Upload(Bytes(bytes));
      Require(call(on, out));
      Bytes result = on.Download(out, bytes);
      on.FreeAll();
      return result;
    };
    EXPECT_TRUE(SameBytes(run(device()), run(reference_))) << name;
  }

  Device reference_{Context::Reference()};
};

// Each pixel of a small image becomes a block, from which every operation gets it back.
TEST_P(LimitsTest, AnImageLargerThanFourGibibytes) {
  constexpr Size kSmall = {40, 36};
  constexpr int32_t kBlock = 1024;
  constexpr Size kSize = {kSmall.width * kBlock, kSmall.height * kBlock};
  ASSERT_GT(ImageBytes(kSize, kRgb), int64_t{1} << 32);
  const Memory memory = device().memory();
  const Result<Buffer> buffer = context().Allocate(ImageBytes(kSize, kRgb));
  ASSERT_OK(buffer.status());
  const auto huge = MutableImageView::Dense(buffer->data(), kSize, kRgb, memory);
  const Bytes pixels = Random(0).Noise(ImageBytes(kSmall, kRgb));
  const auto small = ImageView::Dense(device().Upload(pixels), kSmall, kRgb, memory);
  ASSERT_OK(Resize(context(), small, huge, {kNearest}));

  const auto shrunk = [&](const auto& call) {
    uint8_t* out = device().Upload(Bytes(pixels.size()));
    Require(call(MutableImageView::Dense(out, kSmall, kRgb, memory)));
    return device().Download(out, pixels.size());
  };
  const Affine centres = {{kBlock, 0, 500.5, 0, kBlock, 500.5}};
  for (const Interpolation filter : {kNearest, kLinear, kCubic}) {
    EXPECT_EQ(shrunk([&](auto out) { return Resize(context(), huge, out, {filter}); }), pixels);
    EXPECT_EQ(shrunk([&](auto out) {
                return WarpAffine(context(), huge, out, centres,
                                  {.interpolation = filter, .inverse = true});
              }),
              pixels);
  }

  const Preprocess plan = *Preprocess::Create(
      {.geometry = {Stretch{{1, 1}}}, .interpolation = kArea, .type = DataType::kU8});
  const BoxCrop corner[] = {{{kSize.width - 9, kSize.height - 9, 1e9, 1e9}}};
  uint8_t* last = device().Upload(Bytes(3));
  ASSERT_OK(plan.Crop(context(), huge, corner, {last, {1, 3, {1, 1}, DataType::kU8}, memory}));
  EXPECT_EQ(device().Download(last, 3), Bytes(pixels.end() - 3, pixels.end()));

  // Narrow views still span all of it.
  MutableImageView left = huge;
  left.size.width = kSmall.width;
  MutableImageView right = left;
  right.format = kBgr;
  right.planes[0].data = device().Upload(Bytes(ImageBytes(left.size, kBgr)));
  right.planes[0].pitch = ImageBytes({left.size.width, 1}, kBgr);
  ASSERT_OK(WarpAffine(context(), small, left, Affine{{1, 0, 0, 0, kBlock, 511.5}}, {kNearest}));
  ASSERT_OK(ConvertColor(context(), left, right));
  ASSERT_OK(Resize(context(), small, left, {kLinear}));
  ASSERT_OK(ConvertColor(context(), right, left));
  EXPECT_EQ(shrunk([&](auto out) { return Resize(context(), left, out, {kArea}); }), pixels);
}

TEST_P(LimitsTest, ALongBatchOfTinyImages) {
  constexpr int64_t kCount = 100000;
  constexpr Size kFrom = {3, 2};
  constexpr Size kTo = {2, 3};
  constexpr int64_t kBytes = 18;
  const Bytes pixels = Random(0).Noise(kCount * kBytes);
  const auto from = [&](Device& on) {
    return ImageBatch::Strided(ImageView::Dense(on.Upload(pixels), kFrom, kRgb, on.memory()),
                               kCount, kBytes);
  };
  const auto to = [&](Device& on, uint8_t* out, Size size, PixelFormat format) {
    return MutableImageBatch::Strided(MutableImageView::Dense(out, size, format, on.memory()),
                                      kCount, kBytes);
  };
  const auto tensor = [&](Device& on, uint8_t* out, Size size) {
    return TensorView{out, {kCount, 3, size, DataType::kU8}, on.memory()};
  };
  const auto check = [&](const char* name, const auto& call) {
    ExpectSame(name, kCount * kBytes, call);
  };
  const Preprocess plan = *Preprocess::Create({.geometry = {Stretch{kTo}}, .type = DataType::kU8});

  check("resize", [&](Device& on, uint8_t* out) {
    return Resize(on.context(), from(on), to(on, out, kTo, kRgb), {kPillowBicubic});
  });
  check("colour", [&](Device& on, uint8_t* out) {
    return ConvertColor(on.context(), from(on), to(on, out, kFrom, kNv12));
  });
  check("warp", [&](Device& on, uint8_t* out) {
    return WarpAffine(on.context(), from(on), to(on, out, kTo, kRgb),
                      Affine{{0, 1, 0.25, 1, 0, 0}});
  });
  check("tensor", [&](Device& on, uint8_t* out) {
    const ConstTensorView source = {
        on.Upload(pixels), {kCount, 3, kFrom, DataType::kU8, Layout::kNhwc}, on.memory()};
    return ConvertTensor(on.context(), source, tensor(on, out, kFrom));
  });
  check("list", [&](Device& on, uint8_t* out) {
    const ImageBatch images = from(on);
    std::vector<ImageView> list(kCount);
    for (int64_t i = 0; i < kCount; ++i) list[i] = images[kCount - 1 - i];
    return plan.Run(on.context(), list, tensor(on, out, kTo));
  });
  check("crops", [&](Device& on, uint8_t* out) {
    const IndirectCrops<Box> crops = {
        .shapes = on.UploadList(std::vector<Box>(kCount, {1, 0, 3, 2})),
        .capacity = kCount,
        .memory = on.memory()};
    return plan.Crop(on.context(), from(on), crops, tensor(on, out, kTo));
  });

  Random random(0);
  const TestHead head(random, HeadLayout::kYolov5, kCount, 3, 1, 0, DataType::kF32);
  const auto detect = [&](Device& on) {
    const DetectionBuffer results = DirtyResults(on, kCount, 2);
    Require(Detect(on.context(), head.Upload(on), results, {{HeadLayout::kYolov5}}));
    return BytesOf(on, results);
  };
  EXPECT_TRUE(SameBytes(detect(device()), detect(reference_)));
}

TEST_P(LimitsTest, TheLongestSides) {
  const Bytes pixels = Random(0).Noise(int64_t{3} * kMaxSide);
  for (const bool tall : {false, true}) {
    for (const auto& lengths : {std::pair{kMaxSide, kMaxSide}, {kMaxSide, 999}, {7, kMaxSide}}) {
      const int32_t from = lengths.first;
      const int32_t to = lengths.second;
      const auto check = [&](const std::string& name, PixelFormat format, const auto& call) {
        const Size source = tall ? Size{1, from} : Size{from, 1};
        const Size size = tall ? Size{1, to} : Size{to, 1};
        ExpectSame(internal::Concat(name, ' ', source, " to ", size), ImageBytes(size, format),
                   [&](Device& on, uint8_t* out) {
                     return call(on.context(),
                                 ImageView::Dense(on.Upload(pixels), source, kRgb, on.memory()),
                                 MutableImageView::Dense(out, size, format, on.memory()));
                   });
      };
      for (const Interpolation filter : {kLinear, kArea, kPillowBilinear}) {
        check(Name(filter), kRgb, [&](Context& on, auto source, auto out) {
          return Resize(on, source, out, {filter});
        });
      }
      check("warp", kRgb, [](Context& on, auto source, auto out) {
        return WarpAffine(on, source, out, Affine{{1, 0, 0.25, 0, 1, -0.25}},
                          {kLinear, Border::kWrap});
      });
      if (from == to)
        check("colour", kI420,
              [](Context& on, auto source, auto out) { return ConvertColor(on, source, out); });
    }
  }
}

INSTANTIATE_FOR_BACKENDS(LimitsTest, (std::vector<BackendSpec>{
                                         {BackendKind::kCpu, SimdTargets()[0], kArenaThreads},
                                         {BackendKind::kCuda}}));

}  // namespace
}  // namespace twincv::test
