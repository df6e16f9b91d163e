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

enum class PixelFormat : uint8_t {
  kGray,
  kRgb,
  kBgr,
  kRgba,
  kBgra,
  kNv12,  // A plane of Y, then one of U, V pairs at half the size, rounded up.
  kNv21,  // The same with V, U pairs.
};

enum class Layout : uint8_t { kNchw, kNhwc };

enum class Interpolation : uint8_t {
  kNearest,  // cv2.INTER_NEAREST
  kLinear,   // cv2.INTER_LINEAR
};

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

// The enumerator of any of those types with this name, in any letter case.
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
