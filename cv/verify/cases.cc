// The cases are fixed, as cv/verify/trial.h explains. A new operation or option gets a new row at
// the end.

#include "cv/verify/cases.h"

#include <algorithm>
#include <cmath>

#include "common/math/saturate.h"
#include "common/pixel_format.h"
#include "cv/verify/choices.h"
#include "cv/verify/outputs.h"
#include "cv/verify/small_processors.h"
#include "twincv/twincv.h"

namespace twincv::internal {
namespace {

using enum DataType;
using enum Interpolation;
using enum PixelFormat;

struct ImagePairs {
  explicit ImagePairs(Trial& trial) {
    const Kind kind = AnyKind(trial, kBgrPlanar);
    sources = AnyImages(trial, kind);
    for (const ImageView& source : sources) {
      const Size half = {(source.size.width + 1) / 2, (source.size.height + 1) / 2};
      destinations.push_back(ImageOf(trial, kind, trial.OneIn(5) ? half : trial.AnySize()));
    }
  }

  std::vector<ImageView> sources;
  std::vector<MutableImageView> destinations;
};

Status TryResize(Trial& trial) {
  const ImagePairs pairs(trial);
  return Resize(trial.context(), pairs.sources, pairs.destinations, {AnyResizeFilter(trial)});
}

Status TryConvertColor(Trial& trial) {
  const Kind from = AnyKind(trial);
  const bool to_yuv =
      Describe(from.format).model != ColorModel::kYuv && from.type == kU8 && trial.OneIn(2);
  const Kind to = {to_yuv ? trial.Pick({kNv12, kNv21, kI420, kYv12})
                          : trial.Pick({kGray, kRgb, kBgr, kRgba, kBgra}),
                   from.format == kP010 ? trial.Pick({kU8, kU16}) : from.type, from.yuv};
  const Size size = trial.AnySize();
  const ImageView source = ImageOf(trial, from, size);
  const MutableImageView destination = ImageOf(trial, to, size);
  return ConvertColor(trial.context(), source, destination, {trial.UpTo(ChromaSampling::kTopLeft)});
}

Status TryConvertTensor(Trial& trial) {
  TensorShape shape = {trial.Between(1, 2), trial.Pick({1, 3, 3, 4, 7}), trial.AnySize(),
                       trial.OneIn(2) ? kU8 : trial.UpTo(kF32), trial.UpTo(Layout::kNhwc)};
  const TensorView source = trial.Tensor(shape);
  TensorOptions options = {.normalization = AnyNormalization(trial)};
  if (shape.channels == 3 && trial.OneIn(2)) options.order = {2, 1, 0, 0};
  if (trial.OneIn(3)) {
    shape.size.width = trial.Between(1, shape.size.width);
    options.crop = {source.shape.size.width - shape.size.width, 0, shape.size.width,
                    shape.size.height};
  }
  shape.type = trial.UpTo(kF32);
  shape.layout = trial.UpTo(Layout::kNhwc);
  return ConvertTensor(trial.context(), source, trial.Tensor(shape), options);
}

Status TryPreprocess(Trial& trial) {
  const std::vector<ImageView> images = AnyImages(trial, AnyKind(trial));
  const Size size = trial.AnySize();
  const Fit fit = trial.Pick<Fit>(
      {Stretch{size}, Letterbox{size}, Letterbox{size, Anchor::kTopLeft, 32, false},
       ShortSideCrop{trial.Between(1, 90), size}, ShortSide{trial.Between(1, 90), 200},
       ExplicitFit{size, Rect{-3, 2, 50, 20}, {1, 2, 3, 4}}});
  const Preprocess plan = PlanOf(trial, AnyResizeFilter(trial), fit);
  const TensorShape shape = Require(plan.OutputShape(images));
  std::vector<Placement> placements(images.size());
  Require(plan.Run(trial.context(), images, trial.Tensor(shape), placements));
  trial.Upload(placements);
  return WriteMask(trial.context(), placements, trial.Tensor({shape.batch, 1, shape.size, kU8}));
}

Status TryWarpAffine(Trial& trial) {
  const ImagePairs pairs(trial);
  const Affine matrix = AnyAffine(trial);
  return WarpAffine(trial.context(), pairs.sources, pairs.destinations, matrix,
                    AnyWarpOptions(trial));
}

Status TryWarpPerspective(Trial& trial) {
  const ImagePairs pairs(trial);
  const Affine affine = AnyAffine(trial);
  const double* m = affine.m;
  const Homography matrix = {
      {m[0], m[1], m[2], m[3], m[4], m[5], trial.Real(-1, 1) / 256, trial.Real(-1, 1) / 256, 1}};
  return WarpPerspective(trial.context(), pairs.sources, pairs.destinations, matrix,
                         AnyWarpOptions(trial));
}

Status TryRemap(Trial& trial) {
  const ImagePairs pairs(trial);
  const Size source = pairs.sources[0].size;
  const Size size = trial.OneIn(2) ? pairs.destinations[0].size : trial.AnySize();
  const MapKind kind = trial.UpTo(MapKind::kRelativeNormalized);
  const bool hostile = trial.OneIn(4);
  std::vector<float> values(int64_t{2} * size.width * size.height);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = hostile && trial.OneIn(50) ? trial.Pick({NAN, INFINITY, -1e20f})
                : kind == MapKind::kAbsolute
                    ? trial.Real(-2, 2 + (i % 2 == 0 ? source.width : source.height))
                    : trial.Real(-1, 1);
  }
  const Maps maps = {ImageView::Dense(trial.Upload(values), size, kGrayAlpha, trial.memory(), kF32),
                     {},
                     kind,
                     trial.Pick({kNearest, kLinear, kCubic, kCatmullRom}),
                     trial.OneIn(2)};
  const WarpOptions options = AnyWarpOptions(trial);
  return Remap(trial.context(), pairs.sources, pairs.destinations, maps,
               {options.interpolation, options.border, options.border_value});
}

Status TryWarpToTensor(Trial& trial) {
  const std::vector<ImageView> images = AnyImages(trial, AnyKind(trial));
  const Preprocess plan = PlanOf(trial, AnyWarpFilter(trial));
  const TensorView tensor = TensorOf(trial, plan, std::ssize(images), trial.AnySize());
  const Affine matrix = AnyAffine(trial);
  return plan.WarpAffine(trial.context(), images, matrix, tensor, {trial.UpTo(Border::kWrap)});
}

// Some of the boxes and frames are invalid, and some of the slots unused.
Status TryCrop(Trial& trial) {
  constexpr int32_t kSlots = 6;
  const std::vector<ImageView> frames = AnyImages(trial, AnyKind(trial));
  const int32_t growth = trial.growth();
  const Size size = {trial.Between(1, 140 * growth), trial.Between(1, 40 * growth)};
  std::vector<Box> boxes;
  std::vector<Affine> matrices;
  std::vector<int32_t> indices;
  for (int32_t i = 0; i < kSlots; ++i) {
    boxes.push_back({trial.Real(-5, 9), trial.Real(-5, 9), trial.Real(0, 300 * growth),
                     trial.Real(0, 99 * growth)});
    matrices.push_back(AnyAffine(trial));
    indices.push_back(trial.OneIn(9) ? -1 : i % static_cast<int32_t>(frames.size()));
  }
  const int32_t* count = trial.Upload(std::vector{trial.Between(3, kSlots)});
  const auto crop = [&]<typename Shape>(const Preprocess& plan, const std::vector<Shape>& shapes) {
    const IndirectCrops<Shape> crops = {trial.Upload(shapes), kSlots, trial.Upload(indices), count,
                                        trial.memory()};
    return plan.Crop(trial.context(), ImageBatch(frames), crops,
                     TensorOf(trial, plan, kSlots, size));
  };
  if (trial.OneIn(3)) return crop(PlanOf(trial, AnyWarpFilter(trial)), matrices);
  const Fit fit = trial.Pick<Fit>({Stretch{size}, Letterbox{size}});
  return crop(PlanOf(trial, AnyResizeFilter(trial), fit), boxes);
}

// Pillow 13's filters and PyTorch's nearest ones, with the letterboxes of validation.
Status TryMoreFilters(Trial& trial) {
  const std::vector<ImageView> images = AnyImages(trial, AnyKind(trial));
  const Size size = trial.AnySize();
  const Fit fit = trial.Pick<Fit>(
      {Stretch{size}, Stretch{size},
       Letterbox{size, Anchor::kCenter, trial.Pick({0, 8}), true, SideRounding::kUp, true},
       ExplicitFit{size, Rect{size.width / 3, -2, size.width, size.height}}});
  const auto filter = static_cast<Interpolation>(trial.Between(
      static_cast<int32_t>(kPillow13Nearest), static_cast<int32_t>(kTorchNearestExact)));
  const Preprocess plan = PlanOf(trial, filter, fit);
  return plan.Run(trial.context(), images, trial.Tensor(Require(plan.OutputShape(images))));
}

Status TryVideoFrames(Trial& trial) {
  Kind kind = KindOf(trial, trial.Pick({kNv12, kI420, kYuyv, kI422, kI444, kI010, kI210, kI410}));
  kind.yuv.converter = trial.OneIn(4) ? YuvConverter::kOpenCv : YuvConverter::kFfmpeg;
  const std::vector<ImageView> images = AnyImages(trial, kind);
  const Fit fit = trial.OneIn(3) ? Fit() : Letterbox{trial.AnySize()};
  const Preprocess plan =
      PlanOf(trial, trial.Pick({kLinear, kLinear, kArea, kPillowBicubic, kTorchLanczos}), fit);
  return plan.Run(trial.context(), images, trial.Tensor(Require(plan.OutputShape(images))));
}

Status TryResizeByScale(Trial& trial) {
  const Kind kind = AnyKind(trial, kBgrPlanar);
  const auto factor = [&] {
    return trial.OneIn(2) ? 1.0 / trial.Between(1, 3) : trial.Between(30, 170) / 100.0;
  };
  const ScaleFactors scale =
      trial.OneIn(4) ? ScaleFactors{0.5, 0.5} : ScaleFactors{factor(), factor()};
  const auto [width, height] = trial.AnySize();
  const ImageView source = ImageOf(trial, kind, {width + 2, height + 2});
  const MutableImageView destination =
      ImageOf(trial, kind, Require(ScaledSize(source.size, scale)));
  return Resize(trial.context(), source, destination,
                {trial.OneIn(3) ? kArea : trial.UpTo(kCatmullRom), scale});
}

Status TryResizeInFloat64(Trial& trial) {
  TensorShape shape = {trial.Between(1, 2), 1, trial.AnySize(), trial.Pick({kU16, kI32, kF32})};
  const TensorView source = trial.Tensor(shape);
  shape.size = trial.AnySize();
  const TensorView destination = trial.Tensor(shape);
  return ResizeInFloat64(trial.context(), source, destination,
                         trial.Pick({kPillowNearest, kPillowBox, kPillowBicubic, kPillow13Bilinear,
                                     kPillow13Hamming, kPillow13Bicubic}));
}

Status TryBlendAlpha(Trial& trial) {
  const Size size = trial.AnySize();
  const ImageView source = trial.Image(size, trial.Pick({kGrayAlpha, kRgba, kBgra}), kU8);
  const MutableImageView destination = trial.Image(size, trial.Pick({kRgb, kBgr}), kU8);
  const ChannelValues background = {AnyFill(trial)[0], AnyFill(trial)[0], 255};
  return ConvertColor(trial.context(), source, destination, {.background = background});
}

// A GPU takes its tallest tiles only when a batch fills it, which would take the reference minutes.
// So the batch repeats one image, as often as the backend needs, and all results must equal the
// first.
Status TryFullBatch(Trial& trial) {
  constexpr int64_t kGpuPixels = 40 << 20;
  constexpr int64_t kGpuBytes = 128 << 20;
  const Kind kind = AnyKind(trial);
  const Size size = {trial.Between(250, 400), trial.Between(250, 300)};
  const ImageView image = ImageOf(
      trial, kind, trial.OneIn(5) ? size : Size{trial.Between(200, 700), trial.Between(200, 500)});
  const bool warps = trial.OneIn(3);
  const Preprocess plan =
      PlanOf(trial, warps ? AnyWarpFilter(trial) : AnyResizeFilter(trial), Stretch{size});
  TensorShape shape = Require(plan.OutputShape(image));
  const int64_t bytes = shape.bytes();
  Context& context = trial.context();
  shape.batch = context.backend() == BackendKind::kCuda
                    ? Min(kGpuBytes / bytes, kGpuPixels / (int64_t{size.width} * size.height))
                : context.backend() == BackendKind::kCpu ? 4
                                                         : 1;
  const Buffer buffer = Require(context.Allocate(shape.bytes()));
  const TensorView tensor = {buffer.data(), shape, trial.memory()};
  const ImageBatch batch = ImageBatch::Strided(image, shape.batch, 0);
  Require(warps ? plan.WarpAffine(context, batch, AnyAffine(trial), tensor)
                : plan.Run(context, batch, tensor));
  std::vector<uint8_t> results(buffer.size());
  Require(context.Copy(results.data(), buffer.data(), results.size()));
  if (!std::equal(results.begin() + bytes, results.end(), results.begin()))
    return {StatusCode::kBackendError, "the results for one image differ within its batch"};
  results.resize(bytes);
  trial.Upload(results);
  return {};
}

// PyTorch's other resizes, the other size rules, tables and quantisation.
Status TryMorePlans(Trial& trial) {
  const bool has_table = trial.OneIn(2);
  const Kind kind =
      has_table ? Kind{trial.Pick({kGray, kBgr, kRgbPlanar, kNv12}), kU8, {}} : AnyKind(trial);
  const std::vector<ImageView> images = AnyImages(trial, kind);
  const Size size = trial.AnySize();
  const Fit fit = trial.Pick<Fit>(
      {Stretch{size}, ShortSide{trial.Between(1, 60), 90, SideRounding::kHalfUp},
       Letterbox{size, Anchor::kTopLeft, 0, true, trial.UpTo(SideRounding::kDownByDivision), false,
                 trial.OneIn(3)}});
  const auto filter = static_cast<Interpolation>(trial.Between(
      static_cast<int32_t>(kTorchLanczos), static_cast<int32_t>(kTorchFloatBicubicNoAntialias)));
  PreprocessOptions options =
      PlanOf(trial, has_table && trial.OneIn(2) ? kLinear : filter, fit).options();
  options.geometry.pad_to_multiple = trial.Pick({0, 8});
  std::vector<float> table(256);
  if (!has_table) {
    if (filter >= kTorchFloatBilinear) options.resize_on = trial.UpTo(ResizeOn::kNormalized);
  } else if (trial.OneIn(2)) {
    for (float& value : table) value = trial.Real(-200, 300);
    options.table = table;
    options.normalization = {};
  } else {
    options.quantization = {trial.Real(1, 40) / 512, trial.Between(-128, 127)};
    options.type = trial.Pick({kI8, kU8, kI16});
  }
  const Preprocess plan = Require(Preprocess::Create(options));
  return plan.Run(trial.context(), images, trial.Tensor(Require(plan.OutputShape(images))));
}

Status TryProcessor(Trial& trial) {
  const SmallProcessor& small =
      kSmallProcessors[trial.Between(0, std::ssize(kSmallProcessors) - 1)];
  const ProcessorOptions options = {
      .video = small.video,
      .pipeline = small.has_pillow && trial.OneIn(2) ? Pipeline::kPillow : Pipeline::kTorchvision,
      .type = trial.Pick<std::optional<DataType>>({{}, {}, kF16, kBF16})};
  const PixelFormat format = trial.Pick({kRgb, kRgb, kRgbPlanar, kGray, kNv12});
  std::vector<Size> sizes(trial.Between(1, 3));
  std::vector<ImageView> images;
  for (Size& size : sizes) {
    const int32_t longest = 120 * trial.growth();
    size = small.video && !images.empty()
               ? sizes[0]
               : Size{trial.Between(longest / 4, longest), trial.Between(longest / 4, longest)};
    images.push_back(trial.Image(size, format, kU8));
  }
  const FeatureBatch batch =
      Require(Require(Processor::FromJson(small.Json(), options)).Measure(sizes));
  std::vector<void*> outputs;
  for (const Feature& feature : batch.features()) {
    outputs.push_back(feature.bytes() == 0 ? nullptr
                      : feature.is_written ? trial.Noise(feature.bytes())
                                           : trial.Upload(feature.PackedValues()));
  }
  return batch.Run(trial.context(), images, outputs);
}

// With each rounding of a short side.
Status TryMeanImage(Trial& trial) {
  const std::vector<ImageView> images =
      AnyImages(trial, {trial.Pick({kGray, kBgr, kNv12}), kU8, {}});
  const ShortSideCrop fit = {trial.Between(1, 60), trial.AnySize(), CropRounding::kFloor,
                             trial.UpTo(SideRounding::kDownByDivision)};
  const Interpolation filter = AnyResizeFilter(trial);
  PreprocessOptions options = PlanOf(trial, filter, fit).options();
  std::vector<float> means(ImageBytes(fit.crop, options.channels));
  for (float& mean : means) mean = trial.Real(0, 255);
  options.mean_image = means;
  options.normalization.mean = {0};
  options.canvas = fit.crop;
  options.type = trial.Pick({kF32, kF16, kBF16});
  const Preprocess plan = Require(Preprocess::Create(options));
  return plan.Run(trial.context(), images, trial.Tensor(Require(plan.OutputShape(images))));
}

constexpr CheckedOperation kOperations[] = {
    {"resize", TryResize, 0x5B0CD54B7EF83AAF},
    {"convert_color", TryConvertColor, 0xE422FA8DA3F29FEB},
    {"convert_tensor", TryConvertTensor, 0x618D2C82FD0B1C4E},
    {"preprocess", TryPreprocess, 0xDFA1102278FDF722},
    {"warp_affine", TryWarpAffine, 0x4AD950FC6D57042E},
    {"warp_perspective", TryWarpPerspective, 0xD11D45E42CAAD7CB},
    {"remap", TryRemap, 0x2CBB6E0A32EBBC97},
    {"warp_to_tensor", TryWarpToTensor, 0x77A28C957A940C1E},
    {"crop", TryCrop, 0xBA04FB4465F1BBA2},
    {"detect", TryDetect, 0xBE5AB403DB318872},
    {"more_filters", TryMoreFilters, 0xBD5E52FAA407A5FE},
    {"resize_by_scale", TryResizeByScale, 0x0F8150DF6A1CBEAE},
    {"resize_float64", TryResizeInFloat64, 0xF945F05C1A6D499F},
    {"blend_alpha", TryBlendAlpha, 0xADAE6F1249C3756B},
    {"detect_bfloat16", TryDetectInBFloat16, 0x92E33DA3E513CA8F},
    {"large_resize", TryResize, 0xCB6C54C0686CBAEC, true},
    {"large_color", TryConvertColor, 0x45CDA6B90E84C17D, true},
    {"large_tensor", TryConvertTensor, 0xE24A2CC421DE4705, true},
    {"large_preprocess", TryPreprocess, 0x11F9804B141BEE0B, true},
    {"large_filters", TryMoreFilters, 0xF22BDE1D2AAA72F7, true},
    {"large_affine", TryWarpAffine, 0xC4F8AABE4737DD4B, true},
    {"large_remap", TryRemap, 0xC149869211AA1B85, true},
    {"large_to_tensor", TryWarpToTensor, 0x2545D22F972E1467, true},
    {"large_crop", TryCrop, 0x635215DF38F947F4, true},
    {"large_detect", TryDetect, 0xA3FC9D455FE99927, true},
    {"full_batch", TryFullBatch, 0x7CF772CFF38BEF92, true},
    {"video_frames", TryVideoFrames, 0x4D0B57A1288A5886},
    {"more_plans", TryMorePlans, 0xBBAD8507A3CA6255},
    {"processors", TryProcessor, 0x13764DF38FB4B635},
    {"large_processors", TryProcessor, 0xFC1E3C0C4CB688A5, true},
    {"mean_image", TryMeanImage, 0x37A998B1E043C1DD},
    {"rotated_boxes", TryRotatedBoxes, 0xB4921010CED72564},
    {"queries", TryQueries, 0x5678A63AF8A5D44B},
    {"merge", TryMerge, 0xFE9C0A79AF061C00},
    {"masks", TryMasks, 0x1FF5999234C37854},
    {"segment", TrySegment, 0x8CF9F08579C13BF0},
    {"restore", TryRestore, 0xD355EF33EDA0D426},
    {"crops_by_shape", TryCropsByShape, 0xF5D1FF7A5946AC64},
    {"large_rotated", TryRotatedBoxes, 0x4FA55839B76A09E6, true},
    {"large_masks", TryMasks, 0xAEAA31BEAFF43113, true},
    {"large_segment", TrySegment, 0x4A6C3F48626FF962, true},
};

}  // namespace

Span<const CheckedOperation> CheckedOperations() { return kOperations; }

}  // namespace twincv::internal
