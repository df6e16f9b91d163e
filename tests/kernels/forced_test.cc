// Forces each row of each table on every case that it can run, whether or not it is the fastest.

#include <algorithm>
#include <map>
#include <string_view>

#include "cv/internal.h"
#include "tests/support/calls.h"
#include "tests/support/heads.h"
#include "tests/support/warps.h"

namespace twincv::test {
namespace {

using enum DataType;
using enum Interpolation;
using enum PixelFormat;

// Each of these uploads a case and runs it. The same choices give the same case on every device.
using Case = Status (*)(Random&, Device&);

Status AnyCall(Random& random, Device& device) {
  return PrepareAnyCall(random, device, false).run(device.context());
}

Status AnyPlan(Random& random, Device& device) {
  const PreprocessCase test = RandomPreprocessCase(random.Between(0, 1 << 20), true);
  return test.plan.Run(device.context(), UploadAll(device, test.images),
                       test.tensor.Upload(device));
}

TestImage DenseOrNot(Random& random, Size size, PixelFormat format, DataType type) {
  if (random.OneIn(3)) return TestImage::Noise(random, size, format, type);
  return TestImage::Dense(size, format, random.Values(ImageBytes(size, format), type), type);
}

// Rows that are long enough for whole vectors, at the ratios that have kernels of their own.
Status PlainResize(Random& random, Device& device) {
  const PixelFormat format = random.Pick({kGray, kGray, kGrayAlpha, kBgr, kRgba});
  const DataType type = random.Pick({kU8, kU16, kI16, kF16, kF32, kF32});
  const Size to = {random.Between(1, 150), random.Between(1, 9)};
  const auto grown = [&](int32_t side) {
    return std::max(side * random.Pick({20, 20, 15, random.Between(3, 100)}) / 10, 1);
  };
  const Size from = {grown(to.width), grown(to.height)};
  const Interpolation filter =
      random.OneIn(2) ? random.Pick({kLinear, kArea}) : random.AnyInterpolation();
  const ImageView source = DenseOrNot(random, from, format, type).Upload(device);
  return Resize(device.context(), source, DenseOrNot(random, to, format, type).Upload(device),
                {filter});
}

Status PlainConversion(Random& random, Device& device) {
  const Size size = random.AnySize();
  const PixelFormat from = random.OneIn(2) ? kBgr : random.AnyFormat();
  const DataType type = internal::HasTenBits(from) ? kU16 : kU8;
  TestImage source = DenseOrNot(random, size, from, type);
  source.yuv = random.AnyEncoding();
  const PixelFormat to = IsYuv(from) ? random.Pick({kRgb, kBgra}) : random.Pick({kNv12, kI420});
  const ImageView view = source.Upload(device);
  return ConvertColor(device.context(), view, DenseOrNot(random, size, to, kU8).Upload(device));
}

Status GentleWarp(Random& random, Device& device) {
  const PixelFormat format = random.Pick({kGray, kBgr, kBgra});
  const DataType type = random.TypeFor(format);
  const Size size = {random.Between(1, 90), random.Between(1, 70)};
  const TestPositions positions = random.OneIn(3) ? TestPositions::Shift(random, size)
                                                  : TestPositions::Gentle(random, size, size);
  const RemapOptions options = {
      AnyWarpFilter(random), static_cast<Border>(random.Between(0, 5)), {7}};
  const ImageView source = DenseOrNot(random, size, format, type).Upload(device);
  return positions.Warp(device, source, DenseOrNot(random, size, format, type).Upload(device),
                        options);
}

Status ManyClasses(Random& random, Device& device) {
  const HeadLayout layout =
      random.Pick({HeadLayout::kYolov5, HeadLayout::kYolov8, HeadLayout::kYolov8Transposed,
                   HeadLayout::kDetr, HeadLayout::kDetrSigmoid});
  const int32_t classes = random.Between(1, 40);
  const int32_t rows = random.Between(1, 200);
  const HeadView head =
      TestHead(random, layout, 2, rows, classes, 0, random.Pick({kF32, kF16, kBF16}))
          .Upload(device);
  const Detections results = {2, 50, device.memory(), device.UploadList(std::vector<int32_t>(2)),
                              device.UploadList(std::vector<Box>(100))};
  return Detect(device.context(), head, results,
                {{.layout = layout,
                  .num_classes = classes,
                  .multi_label = layout != HeadLayout::kDetr && random.OneIn(3)}});
}

// Resizes and conversions share a table, which patches follow.
std::string_view TableOf(std::string_view kernel) {
  kernel.remove_prefix(kernel.find('/') + 1);
  return kernel.starts_with("convert/") || kernel.starts_with("write/")
             ? "resize"
             : kernel.substr(0, kernel.find('/'));
}

class ForcedKernelTest : public BackendTest {};

TEST_P(ForcedKernelTest, EveryRowRunsAndGivesTheReferencesBytes) {
  internal::Backend& backend = internal::BackendOf(context());
  const std::vector<const char*> rows = backend.KernelNames();
  std::map<std::string_view, int> runs;
  Device reference(Context::Reference());
  constexpr Case kKinds[] = {AnyCall, PlainResize, AnyPlan,     GentleWarp,
                             AnyCall, PlainResize, ManyClasses, PlainConversion};
  const int cases = Cases(1000);
  for (int index = 0; index < cases; ++index) {
    const auto outcome = [&](Device& on) {
      Random random(index);
      const bool ok = kKinds[index % std::size(kKinds)](random, on).ok();
      Bytes bytes = on.Contents();
      bytes.push_back(ok ? 1 : 0);
      on.FreeAll();
      return bytes;
    };
    const Bytes expected = outcome(reference);
    backend.chooser().override.forced = nullptr;
    ASSERT_TRUE(SameBytes(outcome(device()), expected))
        << "--seed=" << GetFlags().seed << ", case " << index;
    const std::vector<const char*> chosen(context().last_kernels().begin(),
                                          context().last_kernels().end());
    for (const char* row : rows) {
      if (chosen.empty() || TableOf(row) != TableOf(chosen[0])) continue;
      backend.chooser().override.forced = row;
      ASSERT_TRUE(SameBytes(outcome(device()), expected))
          << "--seed=" << GetFlags().seed << ", case " << index << ", " << row;
      runs[row] += static_cast<int>(std::ranges::count(context().last_kernels(), row));
    }
  }
  // A shortened series may miss a narrow row.
  if (GetFlags().percent < 100) return;
  for (const char* row : rows) EXPECT_GT(runs[row], 0) << row << " never ran";
}

std::vector<BackendSpec> OneThreadEach() {
  std::vector<BackendSpec> specs = TunedBackends();
  std::erase_if(specs, [](const BackendSpec& spec) { return spec.threads > 1; });
  return specs;
}
INSTANTIATE_FOR_BACKENDS(ForcedKernelTest, OneThreadEach());

class LastKernelsTest : public BackendTest {};
INSTANTIATE_FOR_BACKENDS(LastKernelsTest, AllBackends());

TEST_P(LastKernelsTest, AreThoseOfTheLastOperation) {
  EXPECT_TRUE(context().last_kernels().empty());
  const TestImage image = TestImage::Blank({40, 30}, kBgr);
  Resized(device(), image, {17, 9}, kLinear);  // It ends with a copy, which is no operation.
  ASSERT_EQ(context().last_kernels().size(), 1);
  const std::string_view name = context().last_kernels()[0];
  EXPECT_TRUE(name.ends_with(GetParam().kind == BackendKind::kReference ? "reference/resize"
                                                                        : "resize/linear_u8"))
      << name;
  Converted(device(), image, kNv12);
  ASSERT_EQ(context().last_kernels().size(), 1);
  EXPECT_TRUE(std::string_view(context().last_kernels()[0]).ends_with("rgb_to_yuv"));
  EXPECT_FALSE(Resize(context(), ImageView(), MutableImageView()).ok());
  EXPECT_TRUE(context().last_kernels().empty());
}

}  // namespace
}  // namespace twincv::test
