#include "twincv/types.h"

#include <algorithm>
#include <string>

#include "common/errors.h"
#include "common/guard.h"
#include "common/type_traits.h"
#include "twincv/detections.h"
#include "twincv/geometry.h"
#include "twincv/transforms.h"

namespace twincv {
namespace {

// Names in the order of the enumerators.
template <typename Enum>
struct Names;

template <>
struct Names<DataType> {
  static constexpr const char* kKind = "data type";
  static constexpr const char* kAll[] = {"uint8", "int8",    "uint16",   "int16",
                                         "int32", "float16", "bfloat16", "float32"};
};

template <>
struct Names<PixelFormat> {
  static constexpr const char* kKind = "pixel format";
  static constexpr const char* kAll[] = {"gray", "gray_alpha", "rgb",        "bgr",  "rgba",
                                         "bgra", "rgb_planar", "bgr_planar", "nv12", "nv21",
                                         "i420", "yv12",       "yuyv",       "uyvy", "p010"};
};

template <>
struct Names<YuvMatrix> {
  static constexpr const char* kKind = "matrix";
  static constexpr const char* kAll[] = {"bt601", "bt709", "bt2020"};
};

template <>
struct Names<YuvRange> {
  static constexpr const char* kKind = "range";
  static constexpr const char* kAll[] = {"limited", "full"};
};

template <>
struct Names<ChromaSampling> {
  static constexpr const char* kKind = "chroma sampling";
  static constexpr const char* kAll[] = {"mean", "top_left"};
};

template <>
struct Names<Resample> {
  static constexpr const char* kKind = "filter";
  static constexpr const char* kAll[] = {"nearest", "lanczos", "bilinear",
                                         "bicubic", "box",     "hamming"};
};

template <>
struct Names<Pipeline> {
  static constexpr const char* kKind = "pipeline";
  static constexpr const char* kAll[] = {"pillow", "torchvision"};
};

template <>
struct Names<FillMode> {
  static constexpr const char* kKind = "fill mode";
  static constexpr const char* kAll[] = {"pixel", "output"};
};

template <>
struct Names<Layout> {
  static constexpr const char* kKind = "layout";
  static constexpr const char* kAll[] = {"nchw", "nhwc"};
};

template <>
struct Names<Interpolation> {
  static constexpr const char* kKind = "interpolation";
  static constexpr const char* kAll[] = {"nearest",
                                         "linear",
                                         "cubic",
                                         "area",
                                         "lanczos4",
                                         "catmull_rom",
                                         "pillow_nearest",
                                         "pillow_box",
                                         "pillow_bilinear",
                                         "pillow_hamming",
                                         "pillow_bicubic",
                                         "pillow_lanczos",
                                         "torch_bilinear",
                                         "torch_bicubic",
                                         "pillow13_nearest",
                                         "pillow13_box",
                                         "pillow13_bilinear",
                                         "pillow13_hamming",
                                         "pillow13_bicubic",
                                         "pillow13_lanczos",
                                         "torch_nearest",
                                         "torch_nearest_exact"};
};

template <>
struct Names<Border> {
  static constexpr const char* kKind = "border";
  static constexpr const char* kAll[] = {"constant",   "replicate", "reflect",
                                         "reflect101", "wrap",      "transparent"};
};

template <>
struct Names<Anchor> {
  static constexpr const char* kKind = "anchor";
  static constexpr const char* kAll[] = {"center", "top_left"};
};

template <>
struct Names<SideRounding> {
  static constexpr const char* kKind = "rounding";
  static constexpr const char* kAll[] = {"half_to_even", "up"};
};

template <>
struct Names<CropRounding> {
  static constexpr const char* kKind = "crop rounding";
  static constexpr const char* kAll[] = {"half_to_even", "floor", "truncate"};
};

template <>
struct Names<MapKind> {
  static constexpr const char* kKind = "map kind";
  static constexpr const char* kAll[] = {"absolute", "absolute_normalized", "relative_normalized"};
};

template <>
struct Names<HeadLayout> {
  static constexpr const char* kKind = "head layout";
  static constexpr const char* kAll[] = {"yolov5", "yolov8", "yolov8_transposed", "end_to_end"};
};

template <>
struct Names<NmsMethod> {
  static constexpr const char* kKind = "method";
  static constexpr const char* kAll[] = {"greedy", "one_pass"};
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
                                                                   {"end2end", "end_to_end"},
                                                                   {"reflect_101", "reflect101"}};

template <typename Enum>
bool IsEnumerator(Enum value) {
  return static_cast<size_t>(value) < std::size(Names<Enum>::kAll);
}

template <typename Enum>
const char* NameOf(Enum value) {
  return IsEnumerator(value) ? Names<Enum>::kAll[static_cast<size_t>(value)] : "invalid";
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
    const Result<size_t> index = internal::FindName(Names<Enum>::kKind, name, Names<Enum>::kAll);
    TWINCV_RETURN_IF_ERROR(index.status());
    return static_cast<Enum>(*index);
  });
}

int SizeOf(DataType type) { return internal::BytesOf(type); }

template <typename Enum>
Status internal::CheckEnum(Argument name, Enum value) {
  if (IsEnumerator(value)) return {};
  return Invalid(name, " is ", static_cast<int>(value), "; expected one of ",
                 Join(Names<Enum>::kAll));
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
TWINCV_INSTANTIATE(ChromaSampling);
TWINCV_INSTANTIATE(FillMode);
TWINCV_INSTANTIATE(Resample);
TWINCV_INSTANTIATE(Pipeline);
TWINCV_INSTANTIATE(Anchor);
TWINCV_INSTANTIATE(SideRounding);
TWINCV_INSTANTIATE(CropRounding);
TWINCV_INSTANTIATE(MapKind);
TWINCV_INSTANTIATE(HeadLayout);
TWINCV_INSTANTIATE(NmsMethod);

}  // namespace twincv
