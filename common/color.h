// 8-bit colour conversion, in the fixed point of cv2.cvtColor.
#ifndef TWINCV_COMMON_COLOR_H_
#define TWINCV_COMMON_COLOR_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/saturate.h"

namespace twincv::internal {

struct Rgb {
  int32_t r;
  int32_t g;
  int32_t b;
};

inline constexpr int kGrayBits = 15;
inline constexpr int32_t kGrayBias = 1 << (kGrayBits - 1);
inline constexpr int32_t kGrayFromR = 9798;
inline constexpr int32_t kGrayFromG = 19235;
inline constexpr int32_t kGrayFromB = 3735;

TWINCV_HD constexpr int32_t RgbToGray(Rgb rgb) {
  return (rgb.r * kGrayFromR + rgb.g * kGrayFromG + rgb.b * kGrayFromB + kGrayBias) >> kGrayBits;
}

inline constexpr int kYuvBits = 20;
inline constexpr int32_t kYuvBias = 1 << (kYuvBits - 1);
inline constexpr int32_t kChromaZero = 128;

// Coefficients are in units of 2^-kYuvBits.
struct YuvMatrix {
  int32_t black;  // Luma below this counts as this.
  int32_t from_y;
  int32_t r_from_v;
  int32_t g_from_u;
  int32_t g_from_v;
  int32_t b_from_u;
};

TWINCV_HD constexpr YuvMatrix Bt601Limited() {
  return {16, 1220542, 1673527, -409993, -852492, 2116026};
}

TWINCV_HD Rgb YuvToRgb(int32_t y, int32_t u, int32_t v, const YuvMatrix& matrix) {
  const int32_t luma = Max(y - matrix.black, 0) * matrix.from_y + kYuvBias;
  u -= kChromaZero;
  v -= kChromaZero;
  return {Saturate<uint8_t>((luma + matrix.r_from_v * v) >> kYuvBits),
          Saturate<uint8_t>((luma + matrix.g_from_u * u + matrix.g_from_v * v) >> kYuvBits),
          Saturate<uint8_t>((luma + matrix.b_from_u * u) >> kYuvBits)};
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_COLOR_H_
