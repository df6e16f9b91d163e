// What makes a view valid. Kernels use this too, on views that only they can read.
#ifndef TWINCV_COMMON_IMAGE_CHECK_H_
#define TWINCV_COMMON_IMAGE_CHECK_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/pixel_format.h"
#include "twincv/image.h"
#include "twincv/types.h"

namespace twincv::internal {

TWINCV_HD constexpr bool IsValidSide(int32_t side) { return side >= 1 && side <= kMaxSide; }

TWINCV_HD constexpr bool IsValidSize(Size size) {
  return IsValidSide(size.width) && IsValidSide(size.height);
}

TWINCV_HD constexpr uint64_t Magnitude(int64_t value) {
  return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

// Whether `count` items of `bytes` each, `pitch` apart, span more than 63 bits.
TWINCV_HD constexpr bool SpanOverflows(int64_t count, int64_t pitch, int64_t bytes) {
  // Counts are at most 2^20, so only huge operands need the division.
  if (count <= 1 || (Magnitude(pitch) < (uint64_t{1} << 41) && bytes < (int64_t{1} << 62))) {
    return false;
  }
  return Magnitude(pitch) > static_cast<uint64_t>((INT64_MAX - bytes) / (count - 1));
}

struct ImageProblem {
  enum class Kind : uint8_t {
    kNone,
    kSize,
    kFormat,
    kType,
    kEncoding,
    kMemory,
    kNullPlane,
    kShortPitch,
    kOverflow
  };

  Kind kind = Kind::kNone;
  int plane = 0;
};

TWINCV_HD ImageProblem CheckImage(const ImageView& image, Memory memory) {
  using Kind = ImageProblem::Kind;
  const FormatInfo format = Describe(image.format);
  if (!IsValidSize(image.size)) return {Kind::kSize};
  if (format.planes == 0) return {Kind::kFormat};
  if (!CanHold(image.format, image.type)) return {Kind::kType};
  static_assert(AreInOrder(YuvMatrix::kBt601, YuvMatrix::kBt709, YuvMatrix::kBt2020) &&
                AreInOrder(YuvRange::kLimited, YuvRange::kFull) &&
                AreInOrder(YuvConverter::kOpenCv, YuvConverter::kFfmpeg));
  if (image.yuv.matrix > YuvMatrix::kBt2020 || image.yuv.range > YuvRange::kFull ||
      image.yuv.converter > YuvConverter::kFfmpeg)
    return {Kind::kEncoding};
  if (image.memory != memory) return {Kind::kMemory};
  for (int p = 0; p < format.planes; ++p) {
    const auto [row_bytes, rows] = ExtentOf(format, p, image.size, image.type);
    const int64_t pitch = image.planes[p].pitch;
    if (image.planes[p].data == nullptr) return {Kind::kNullPlane, p};
    if (rows > 1 && Magnitude(pitch) < static_cast<uint64_t>(row_bytes)) {
      return {Kind::kShortPitch, p};
    }
    if (SpanOverflows(rows, pitch, row_bytes)) return {Kind::kOverflow, p};
  }
  return {};
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_IMAGE_CHECK_H_
