// Small value types, enumerations and their names.
#ifndef TWINCV_TYPES_H_
#define TWINCV_TYPES_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <type_traits>

#include "twincv/status.h"

namespace twincv {

// The largest side of any image, resized size or tensor, and the largest batch.
inline constexpr int32_t kMaxSide = 1 << 20;
inline constexpr int64_t kMaxBatch = 1 << 20;

enum class DataType : uint8_t { kU8, kI8, kU16, kI16, kI32, kF16, kBF16, kF32 };

// Chroma at half size is rounded up, so the last pixel of an odd side has its own. YUV formats hold
// kU8, or kU16 if they have 10 bits; the others hold kU8, kU16, kI16, kF16 or kF32.
enum class PixelFormat : uint8_t {
  kGray,
  kGrayAlpha,  // Or any two channels.
  kRgb,
  kBgr,
  kRgba,
  kBgra,
  kRgbPlanar,  // A plane for each channel.
  kBgrPlanar,
  kNv12,  // A plane of Y, then one of U, V pairs at half the width and height.
  kNv21,  // The same with V, U pairs.
  kI420,  // Planes of Y, U and V, the last two at half the width and height.
  kYv12,  // The same with V before U.
  kYuyv,  // Y, U, Y, V for each two pixels.
  kUyvy,  // U, Y, V, Y.
  kP010,  // As kNv12, with 10 bits at the top of each kU16.
  kI422,  // As kI420, with chroma at the full height.
  kI444,  // The same at the full size.
  kI010,  // These three are kI420, kI422 and kI444 with 10 bits at the bottom of each kU16.
  kI210,
  kI410,
};

enum class YuvMatrix : uint8_t { kBt601, kBt709, kBt2020 };
enum class YuvRange : uint8_t { kLimited, kFull };

// Whose arithmetic turns YUV into RGB.
enum class YuvConverter : uint8_t {
  kOpenCv,  // cv2.cvtColor
  kFfmpeg,  // swscale on x86, as cv2.VideoCapture and PyAV call it
};

// What a YUV frame's values mean. The default is cv2.cvtColor's.
struct YuvEncoding {
  YuvMatrix matrix = YuvMatrix::kBt601;
  YuvRange range = YuvRange::kLimited;
  YuvConverter converter = YuvConverter::kOpenCv;

  friend constexpr bool operator==(YuvEncoding a, YuvEncoding b) {
    return a.matrix == b.matrix && a.range == b.range && a.converter == b.converter;
  }
  friend constexpr bool operator!=(YuvEncoding a, YuvEncoding b) { return !(a == b); }
};

enum class Layout : uint8_t { kNchw, kNhwc };

enum class Interpolation : uint8_t {
  // cv2.resize
  kNearest,
  kLinear,
  kCubic,
  kArea,
  kLanczos4,
  kCatmullRom,  // kCubic with A = -0.5 for -0.75.
  // PIL.Image.resize of Pillow 12
  kPillowNearest,
  kPillowBox,
  kPillowBilinear,
  kPillowHamming,
  kPillowBicubic,
  kPillowLanczos,
  // torch.nn.functional.interpolate with antialias=True, on uint8 on the CPU
  kTorchBilinear,
  kTorchBicubic,
  // PIL.Image.resize of Pillow 13, which filters vertically first on more shapes
  kPillow13Nearest,
  kPillow13Box,
  kPillow13Bilinear,
  kPillow13Hamming,
  kPillow13Bicubic,
  kPillow13Lanczos,
  // torch.nn.functional.interpolate in the modes "nearest" and "nearest-exact"
  kTorchNearest,
  kTorchNearestExact,
  // As kTorchBicubic, in the mode "lanczos"
  kTorchLanczos,
  // The same function with antialias=False, on uint8 or, for any other type, on float32
  kTorchBilinearNoAntialias,
  kTorchBicubicNoAntialias,
  // The same function on the image as float32, with antialias=True and without
  kTorchFloatBilinear,
  kTorchFloatBicubic,
  kTorchFloatBilinearNoAntialias,
  kTorchFloatBicubicNoAntialias,
};

// What a plan resizes. All but the first need one of the kTorchFloat interpolations, and the resize
// then does not round to the image's type.
enum class ResizeOn : uint8_t {
  kPixels,
  kFloats,      // The pixels as float32.
  kScaled,      // Those after the first step of the normalisation.
  kNormalized,  // Those after all of it.
};

// Which pixels of a 2x2 block give its chroma.
enum class ChromaSampling : uint8_t {
  kMean,
  kTopLeft,  // As cv2.cvtColor.
};

// What a plan's fill stands for.
enum class FillMode : uint8_t {
  kPixel,   // A pixel, which is normalised like any other.
  kOutput,  // A value of the tensor.
};

// Pillow's filters with its numbers, as training libraries name them.
enum class Resample : uint8_t { kNearest, kLanczos, kBilinear, kBicubic, kBox, kHamming };

// What a training library resizes with: Pillow, or torchvision's transforms.v2 on uint8 tensors, or
// its older transforms on them.
enum class Pipeline : uint8_t { kPillow, kTorchvision, kTorchvisionV1 };

// What lies beyond the row abc.
enum class Border : uint8_t {
  kConstant,     // a given value
  kReplicate,    // aaa|abc|ccc
  kReflect,      // cba|abc|cba
  kReflect101,   // bcb|abc|bab
  kWrap,         // abc|abc|abc
  kTransparent,  // the destination's value
};

// The lower-case name of an enumerator, such as "nv12", or "invalid".
const char* Name(DataType value);
const char* Name(PixelFormat value);
const char* Name(Layout value);
const char* Name(Interpolation value);
const char* Name(Border value);
const char* Name(YuvMatrix value);
const char* Name(YuvRange value);
const char* Name(YuvConverter value);
const char* Name(ChromaSampling value);
const char* Name(FillMode value);
const char* Name(Resample value);
const char* Name(Pipeline value);
const char* Name(ResizeOn value);

// The enumerator of any of those types with this name, in any letter case. Pixel formats may also
// have FFmpeg's names.
template <typename Enum>
Result<Enum> Parse(std::string_view name);

// Bytes per value, or 0 for an invalid type.
int SizeOf(DataType type);

struct Size {
  int32_t width = 0;
  int32_t height = 0;

  friend constexpr bool operator==(Size a, Size b) {
    return a.width == b.width && a.height == b.height;
  }
  friend constexpr bool operator!=(Size a, Size b) { return !(a == b); }
};

struct Rect {
  int32_t x = 0;
  int32_t y = 0;
  int32_t width = 0;
  int32_t height = 0;

  constexpr Size size() const { return {width, height}; }

  friend constexpr bool operator==(const Rect& a, const Rect& b) {
    return a.x == b.x && a.y == b.y && a.size() == b.size();
  }
  friend constexpr bool operator!=(const Rect& a, const Rect& b) { return !(a == b); }
};

enum class MemorySpace : uint8_t { kHost, kCuda };

// Where data lives. Label pinned or managed memory with the space of the context that will use it.
struct Memory {
  MemorySpace space = MemorySpace::kHost;
  int32_t device = 0;

  static constexpr Memory Host() { return {}; }
  static constexpr Memory Cuda(int32_t device = 0) { return {MemorySpace::kCuda, device}; }

  friend constexpr bool operator==(Memory a, Memory b) {
    return a.space == b.space && a.device == b.device;
  }
  friend constexpr bool operator!=(Memory a, Memory b) { return !(a == b); }
};

// Borrowed, contiguous elements: a pointer and a count, an array or a vector.
template <typename T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* data, size_t size) : data_(data), size_(size) {}
  // A span does not own a list in braces, and {0, 2} must not pass as a null pointer and a length.
  template <typename Int, typename = std::enable_if_t<std::is_same_v<Int, int>>>
  Span(Int, size_t) = delete;
  template <typename Container, typename = std::enable_if_t<std::is_convertible_v<
                                    decltype(std::data(std::declval<Container&>())), T*>>>
  constexpr Span(Container&& container)  // NOLINT(bugprone-forwarding-reference-overload)
      : data_(std::data(container)), size_(std::size(container)) {}

  constexpr T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace twincv

#endif  // TWINCV_TYPES_H_
