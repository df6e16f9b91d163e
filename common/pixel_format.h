// Where each pixel format keeps its values.
#ifndef TWINCV_COMMON_PIXEL_FORMAT_H_
#define TWINCV_COMMON_PIXEL_FORMAT_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/type_traits.h"
#include "twincv/types.h"

namespace twincv::internal {

inline constexpr int kMaxPlanes = 4;  // A view has up to three, and a tensor's channels four.
inline constexpr int kMaxChannels = 4;

enum class ColorModel : uint8_t { kGray, kRgb, kYuv };

// For pixel (x, y), value number (x >> shift_x) * step + offset of row y >> shift_y in a plane.
struct Component {
  uint8_t plane;
  uint8_t offset;
  uint16_t step;
  uint8_t shift_x;
  uint8_t shift_y;

  TWINCV_HD constexpr int32_t Column(int32_t x) const { return (x >> shift_x) * step + offset; }
  friend bool operator==(const Component&, const Component&) = default;
};

struct FormatInfo {
  ColorModel model;
  int planes;                          // 0 for an invalid format.
  int channels;                        // How many components there are,
  Component components[kMaxChannels];  // in the order R, G, B, A; grey, A; or Y, U, V.

  TWINCV_HD constexpr int colors() const { return model == ColorModel::kGray ? 1 : 3; }
};

TWINCV_HD constexpr FormatInfo PackedRgb(uint8_t step, uint8_t red) {
  const auto blue = static_cast<uint8_t>(2 - red);
  return {ColorModel::kRgb,
          1,
          step,
          {{0, red, step, 0, 0}, {0, 1, step, 0, 0}, {0, blue, step, 0, 0}, {0, 3, step, 0, 0}}};
}

TWINCV_HD constexpr FormatInfo SemiPlanarYuv(uint8_t u) {
  const auto v = static_cast<uint8_t>(1 - u);
  return {ColorModel::kYuv, 2, 3, {{0, 0, 1, 0, 0}, {1, u, 2, 1, 1}, {1, v, 2, 1, 1}}};
}

TWINCV_HD constexpr FormatInfo PlanarRgb(uint8_t red) {
  const auto blue = static_cast<uint8_t>(2 - red);
  return {ColorModel::kRgb, 3, 3, {{red, 0, 1, 0, 0}, {1, 0, 1, 0, 0}, {blue, 0, 1, 0, 0}}};
}

TWINCV_HD constexpr FormatInfo PlanarYuv(uint8_t u, uint8_t shift_x, uint8_t shift_y) {
  const auto v = static_cast<uint8_t>(3 - u);
  return {ColorModel::kYuv,
          3,
          3,
          {{0, 0, 1, 0, 0}, {u, 0, 1, shift_x, shift_y}, {v, 0, 1, shift_x, shift_y}}};
}

TWINCV_HD constexpr FormatInfo PackedYuv(uint8_t y) {
  const auto u = static_cast<uint8_t>(1 - y);
  const auto v = static_cast<uint8_t>(3 - y);
  return {ColorModel::kYuv, 1, 3, {{0, y, 2, 0, 0}, {0, u, 4, 1, 0}, {0, v, 4, 1, 0}}};
}

TWINCV_HD constexpr FormatInfo Describe(PixelFormat format) {
  switch (format) {
    case PixelFormat::kGray:
      return {ColorModel::kGray, 1, 1, {{0, 0, 1, 0, 0}}};
    case PixelFormat::kRgb:
      return PackedRgb(3, 0);
    case PixelFormat::kBgr:
      return PackedRgb(3, 2);
    case PixelFormat::kRgba:
      return PackedRgb(4, 0);
    case PixelFormat::kBgra:
      return PackedRgb(4, 2);
    case PixelFormat::kGrayAlpha:
      return {ColorModel::kGray, 1, 2, {{0, 0, 2, 0, 0}, {0, 1, 2, 0, 0}}};
    case PixelFormat::kRgbPlanar:
      return PlanarRgb(0);
    case PixelFormat::kBgrPlanar:
      return PlanarRgb(2);
    case PixelFormat::kI420:
    case PixelFormat::kI010:
      return PlanarYuv(1, 1, 1);
    case PixelFormat::kI422:
    case PixelFormat::kI210:
      return PlanarYuv(1, 1, 0);
    case PixelFormat::kI444:
    case PixelFormat::kI410:
      return PlanarYuv(1, 0, 0);
    case PixelFormat::kYv12:
      return PlanarYuv(2, 1, 1);
    case PixelFormat::kYuyv:
      return PackedYuv(0);
    case PixelFormat::kUyvy:
      return PackedYuv(1);
    case PixelFormat::kNv12:
    case PixelFormat::kP010:
      return SemiPlanarYuv(0);
    case PixelFormat::kNv21:
      return SemiPlanarYuv(1);
  }
  return {};
}

TWINCV_HD constexpr bool HasTenBits(PixelFormat format) {
  return format == PixelFormat::kP010 || format == PixelFormat::kI010 ||
         format == PixelFormat::kI210 || format == PixelFormat::kI410;
}

TWINCV_HD constexpr bool CanHold(PixelFormat format, DataType type) {
  if (HasTenBits(format)) return type == DataType::kU16;
  return type == DataType::kU8 || (Describe(format).model != ColorModel::kYuv &&
                                   (type == DataType::kU16 || type == DataType::kI16 ||
                                    type == DataType::kF16 || type == DataType::kF32));
}

struct PlaneExtent {
  int32_t row_bytes;
  int32_t rows;
};

// Subsampled planes round up, so the last pixel of an odd side has its chroma.
TWINCV_HD constexpr PlaneExtent ExtentOf(const FormatInfo& format, int plane, Size size,
                                         DataType type) {
  PlaneExtent extent{};
  for (int c = 0; c < kMaxChannels; ++c) {
    const Component component = format.components[c];
    if (c >= format.channels || component.plane != plane) continue;
    extent = {(((size.width - 1) >> component.shift_x) + 1) * component.step * BytesOf(type),
              ((size.height - 1) >> component.shift_y) + 1};
  }
  return extent;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_PIXEL_FORMAT_H_
