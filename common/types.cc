#include "twincv/types.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "common/errors.h"
#include "common/guard.h"
#include "common/type_traits.h"
#include "twincv/detections.h"
#include "twincv/geometry.h"
#include "twincv/transforms.h"

namespace twincv {
namespace {

template <typename Enum>
using Named = std::pair<Enum, const char*>;

template <typename Enum>
struct Names;

template <>
struct Names<DataType> {
  using enum DataType;
  static constexpr const char* kKind = "data type";
  static constexpr Named<DataType> kAll[] = {
      {kU8, "uint8"},  {kI8, "int8"},     {kU16, "uint16"},    {kI16, "int16"},
      {kI32, "int32"}, {kF16, "float16"}, {kBF16, "bfloat16"}, {kF32, "float32"}};
};

template <>
struct Names<PixelFormat> {
  using enum PixelFormat;
  static constexpr const char* kKind = "pixel format";
  static constexpr Named<PixelFormat> kAll[] = {{kGray, "gray"},
                                                {kGrayAlpha, "gray_alpha"},
                                                {kRgb, "rgb"},
                                                {kBgr, "bgr"},
                                                {kRgba, "rgba"},
                                                {kBgra, "bgra"},
                                                {kRgbPlanar, "rgb_planar"},
                                                {kBgrPlanar, "bgr_planar"},
                                                {kNv12, "nv12"},
                                                {kNv21, "nv21"},
                                                {kI420, "i420"},
                                                {kYv12, "yv12"},
                                                {kYuyv, "yuyv"},
                                                {kUyvy, "uyvy"},
                                                {kP010, "p010"},
                                                {kI422, "i422"},
                                                {kI444, "i444"},
                                                {kI010, "i010"},
                                                {kI210, "i210"},
                                                {kI410, "i410"}};
};

template <>
struct Names<YuvMatrix> {
  using enum YuvMatrix;
  static constexpr const char* kKind = "matrix";
  static constexpr Named<YuvMatrix> kAll[] = {
      {kBt601, "bt601"}, {kBt709, "bt709"}, {kBt2020, "bt2020"}};
};

template <>
struct Names<YuvRange> {
  using enum YuvRange;
  static constexpr const char* kKind = "range";
  static constexpr Named<YuvRange> kAll[] = {{kLimited, "limited"}, {kFull, "full"}};
};

template <>
struct Names<YuvConverter> {
  using enum YuvConverter;
  static constexpr const char* kKind = "converter";
  static constexpr Named<YuvConverter> kAll[] = {{kOpenCv, "opencv"}, {kFfmpeg, "ffmpeg"}};
};

template <>
struct Names<ChromaSampling> {
  using enum ChromaSampling;
  static constexpr const char* kKind = "chroma sampling";
  static constexpr Named<ChromaSampling> kAll[] = {{kMean, "mean"}, {kTopLeft, "top_left"}};
};

template <>
struct Names<Resample> {
  using enum Resample;
  static constexpr const char* kKind = "filter";
  static constexpr Named<Resample> kAll[] = {{kNearest, "nearest"},   {kLanczos, "lanczos"},
                                             {kBilinear, "bilinear"}, {kBicubic, "bicubic"},
                                             {kBox, "box"},           {kHamming, "hamming"}};
};

template <>
struct Names<Pipeline> {
  using enum Pipeline;
  static constexpr const char* kKind = "pipeline";
  static constexpr Named<Pipeline> kAll[] = {
      {kPillow, "pillow"}, {kTorchvision, "torchvision"}, {kTorchvisionV1, "torchvision_v1"}};
};

template <>
struct Names<FillMode> {
  using enum FillMode;
  static constexpr const char* kKind = "fill mode";
  static constexpr Named<FillMode> kAll[] = {{kPixel, "pixel"}, {kOutput, "output"}};
};

template <>
struct Names<Layout> {
  using enum Layout;
  static constexpr const char* kKind = "layout";
  static constexpr Named<Layout> kAll[] = {{kNchw, "nchw"}, {kNhwc, "nhwc"}};
};

template <>
struct Names<Interpolation> {
  using enum Interpolation;
  static constexpr const char* kKind = "interpolation";
  static constexpr Named<Interpolation> kAll[] = {
      {kNearest, "nearest"},
      {kLinear, "linear"},
      {kCubic, "cubic"},
      {kArea, "area"},
      {kLanczos4, "lanczos4"},
      {kCatmullRom, "catmull_rom"},
      {kPillowNearest, "pillow_nearest"},
      {kPillowBox, "pillow_box"},
      {kPillowBilinear, "pillow_bilinear"},
      {kPillowHamming, "pillow_hamming"},
      {kPillowBicubic, "pillow_bicubic"},
      {kPillowLanczos, "pillow_lanczos"},
      {kTorchBilinear, "torch_bilinear"},
      {kTorchBicubic, "torch_bicubic"},
      {kPillow13Nearest, "pillow13_nearest"},
      {kPillow13Box, "pillow13_box"},
      {kPillow13Bilinear, "pillow13_bilinear"},
      {kPillow13Hamming, "pillow13_hamming"},
      {kPillow13Bicubic, "pillow13_bicubic"},
      {kPillow13Lanczos, "pillow13_lanczos"},
      {kTorchNearest, "torch_nearest"},
      {kTorchNearestExact, "torch_nearest_exact"},
      {kTorchLanczos, "torch_lanczos"},
      {kTorchBilinearNoAntialias, "torch_bilinear_no_antialias"},
      {kTorchBicubicNoAntialias, "torch_bicubic_no_antialias"},
      {kTorchFloatBilinear, "torch_float_bilinear"},
      {kTorchFloatBicubic, "torch_float_bicubic"},
      {kTorchFloatBilinearNoAntialias, "torch_float_bilinear_no_antialias"},
      {kTorchFloatBicubicNoAntialias, "torch_float_bicubic_no_antialias"}};
};

template <>
struct Names<ResizeOn> {
  using enum ResizeOn;
  static constexpr const char* kKind = "resize_on";
  static constexpr Named<ResizeOn> kAll[] = {
      {kPixels, "pixels"}, {kFloats, "floats"}, {kScaled, "scaled"}, {kNormalized, "normalized"}};
};

template <>
struct Names<Border> {
  using enum Border;
  static constexpr const char* kKind = "border";
  static constexpr Named<Border> kAll[] = {{kConstant, "constant"}, {kReplicate, "replicate"},
                                           {kReflect, "reflect"},   {kReflect101, "reflect101"},
                                           {kWrap, "wrap"},         {kTransparent, "transparent"}};
};

template <>
struct Names<Anchor> {
  using enum Anchor;
  static constexpr const char* kKind = "anchor";
  static constexpr Named<Anchor> kAll[] = {{kCenter, "center"}, {kTopLeft, "top_left"}};
};

template <>
struct Names<SideRounding> {
  using enum SideRounding;
  static constexpr const char* kKind = "rounding";
  static constexpr Named<SideRounding> kAll[] = {{kHalfToEven, "half_to_even"},
                                                 {kUp, "up"},
                                                 {kHalfUp, "half_up"},
                                                 {kDown, "down"},
                                                 {kDownByAspect, "down_by_aspect"},
                                                 {kDownByDivision, "down_by_division"}};
};

template <>
struct Names<CropRounding> {
  using enum CropRounding;
  static constexpr const char* kKind = "crop rounding";
  static constexpr Named<CropRounding> kAll[] = {
      {kHalfToEven, "half_to_even"}, {kFloor, "floor"}, {kTruncate, "truncate"}};
};

template <>
struct Names<MapKind> {
  using enum MapKind;
  static constexpr const char* kKind = "map kind";
  static constexpr Named<MapKind> kAll[] = {{kAbsolute, "absolute"},
                                            {kAbsoluteNormalized, "absolute_normalized"},
                                            {kRelativeNormalized, "relative_normalized"}};
};

template <>
struct Names<HeadLayout> {
  using enum HeadLayout;
  static constexpr const char* kKind = "head layout";
  static constexpr Named<HeadLayout> kAll[] = {{kYolov5, "yolov5"},
                                               {kYolov8, "yolov8"},
                                               {kYolov8Transposed, "yolov8_transposed"},
                                               {kEndToEnd, "end_to_end"},
                                               {kYolov8Obb, "yolov8_obb"},
                                               {kEndToEndObb, "end_to_end_obb"},
                                               {kDetr, "detr"},
                                               {kDetrSigmoid, "detr_sigmoid"}};
};

template <>
struct Names<OverlapMetric> {
  using enum OverlapMetric;
  static constexpr const char* kKind = "metric";
  static constexpr Named<OverlapMetric> kAll[] = {{kIou, "iou"}, {kIos, "ios"}};
};

template <>
struct Names<MaskForm> {
  using enum MaskForm;
  static constexpr const char* kKind = "mask form";
  static constexpr Named<MaskForm> kAll[] = {
      {kBytes, "bytes"}, {kBits, "bits"}, {kCropped, "cropped"}};
};

template <>
struct Names<NmsMethod> {
  using enum NmsMethod;
  static constexpr const char* kKind = "method";
  static constexpr Named<NmsMethod> kAll[] = {{kGreedy, "greedy"}, {kOnePass, "one_pass"}};
};

constexpr std::pair<const char*, const char*> kOtherSpellings[] = {{"centre", "center"},
                                                                   {"yuy2", "yuyv"},
                                                                   {"pil", "pillow"},
                                                                   {"grey", "gray"},
                                                                   {"chw", "nchw"},
                                                                   {"hwc", "nhwc"},
                                                                   {"yolov7", "yolov5"},
                                                                   {"yolo11", "yolov8"},
                                                                   {"yolov11", "yolov8"},
                                                                   {"yolo11_obb", "yolov8_obb"},
                                                                   {"end2end", "end_to_end"},
                                                                   {"reflect_101", "reflect101"},
                                                                   // FFmpeg's
                                                                   {"gray8", "gray"},
                                                                   {"ya8", "gray_alpha"},
                                                                   {"rgb24", "rgb"},
                                                                   {"bgr24", "bgr"},
                                                                   {"yuv420p", "i420"},
                                                                   {"yuv422p", "i422"},
                                                                   {"yuv444p", "i444"},
                                                                   {"yuyv422", "yuyv"},
                                                                   {"uyvy422", "uyvy"},
                                                                   {"p010le", "p010"},
                                                                   {"yuv420p10", "i010"},
                                                                   {"yuv420p10le", "i010"},
                                                                   {"yuv422p10", "i210"},
                                                                   {"yuv422p10le", "i210"},
                                                                   {"yuv444p10", "i410"},
                                                                   {"yuv444p10le", "i410"},
                                                                   {"bt470bg", "bt601"},
                                                                   {"smpte170m", "bt601"},
                                                                   {"bt2020nc", "bt2020"},
                                                                   {"tv", "limited"},
                                                                   {"mpeg", "limited"},
                                                                   {"pc", "full"},
                                                                   {"jpeg", "full"}};

// The names alone, which an enumerator indexes.
template <typename Enum>
constexpr auto kNames = [] {
  constexpr auto& kAll = Names<Enum>::kAll;
  static_assert(std::ranges::all_of(kAll, [](const Named<Enum>& each) {
    return &each - Names<Enum>::kAll == static_cast<int>(each.first);
  }));
  std::array<const char*, std::size(kAll)> names = {};
  std::ranges::transform(kAll, names.begin(), &Named<Enum>::second);
  return names;
}();

template <typename Enum>
bool IsEnumerator(Enum value) {
  return static_cast<size_t>(value) < kNames<Enum>.size();
}

template <typename Enum>
const char* NameOf(Enum value) {
  return IsEnumerator(value) ? kNames<Enum>[static_cast<size_t>(value)] : "invalid";
}

std::string Join(Span<const char* const> names) {
  std::string list;
  for (const char* name : names) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

bool Matches(std::string_view given, std::string_view name) {
  return std::ranges::equal(
      given, name, [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == b; });
}

}  // namespace

Result<size_t> internal::FindName(const char* kind, std::string_view name,
                                  Span<const char* const> names) {
  std::string_view wanted = name;
  for (const auto& [other, usual] : kOtherSpellings) {
    if (Matches(name, other)) wanted = usual;
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (Matches(wanted, names[i])) return i;
  }
  return Invalid(kind, " is \"", name, "\"; expected one of ", Join(names));
}

template <typename Enum>
Result<Enum> Parse(std::string_view name) {
  return internal::Guard([&]() -> Result<Enum> {
    const Result<size_t> index = internal::FindName(Names<Enum>::kKind, name, kNames<Enum>);
    TWINCV_RETURN_IF_ERROR(index.status());
    return static_cast<Enum>(*index);
  });
}

int SizeOf(DataType type) { return internal::BytesOf(type); }

template <typename Enum>
Status internal::CheckEnum(Argument name, Enum value) {
  if (IsEnumerator(value)) return {};
  return Invalid(name, " is ", static_cast<int>(value), "; expected one of ", Join(kNames<Enum>));
}

#define TWINCV_INSTANTIATE(Enum)                         \
  const char* Name(Enum value) { return NameOf(value); } \
  template Result<Enum> Parse(std::string_view);         \
  template Status internal::CheckEnum(internal::Argument, Enum)

TWINCV_INSTANTIATE(DataType);
TWINCV_INSTANTIATE(PixelFormat);
TWINCV_INSTANTIATE(Layout);
TWINCV_INSTANTIATE(Interpolation);
TWINCV_INSTANTIATE(Border);
TWINCV_INSTANTIATE(YuvMatrix);
TWINCV_INSTANTIATE(YuvRange);
TWINCV_INSTANTIATE(YuvConverter);
TWINCV_INSTANTIATE(ChromaSampling);
TWINCV_INSTANTIATE(FillMode);
TWINCV_INSTANTIATE(Resample);
TWINCV_INSTANTIATE(Pipeline);
TWINCV_INSTANTIATE(ResizeOn);
TWINCV_INSTANTIATE(Anchor);
TWINCV_INSTANTIATE(SideRounding);
TWINCV_INSTANTIATE(CropRounding);
TWINCV_INSTANTIATE(MapKind);
TWINCV_INSTANTIATE(HeadLayout);
TWINCV_INSTANTIATE(NmsMethod);
TWINCV_INSTANTIATE(OverlapMetric);
TWINCV_INSTANTIATE(MaskForm);

}  // namespace twincv
