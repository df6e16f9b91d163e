// Colour conversion, in the fixed point of cv2.cvtColor or of FFmpeg's swscale.

#ifndef TWINCV_COMMON_MATH_COLOR_H_
#define TWINCV_COMMON_MATH_COLOR_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/math/saturate.h"
#include "twincv/types.h"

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

// For values of up to 16 bits.
TWINCV_HD constexpr int32_t RgbToGray(Rgb rgb) {
  return (rgb.r * kGrayFromR + rgb.g * kGrayFromG + rgb.b * kGrayFromB + kGrayBias) >> kGrayBits;
}

inline constexpr float kFloatGrayFromR = 0.299f;
inline constexpr float kFloatGrayFromG = 0.587f;
inline constexpr float kFloatGrayFromB = 0.114f;

TWINCV_HD constexpr float FloatRgbToGray(float r, float g, float b) {
  return r * kFloatGrayFromR + g * kFloatGrayFromG + b * kFloatGrayFromB;
}

// A byte over an opaque background, rounded to nearest, as Pillow's alpha_composite gives it. Every
// step fits 16 bits.
inline constexpr int32_t kBlendBias = 128;
TWINCV_HD constexpr int32_t BlendAlpha(int32_t value, int32_t alpha, int32_t background) {
  const int32_t sum = value * alpha + background * (255 - alpha) + kBlendBias;
  return (sum + (sum >> 8)) >> 8;
}

inline constexpr int kYuvBits = 20;
inline constexpr int32_t kYuvBias = 1 << (kYuvBits - 1);
inline constexpr float kYuvTo16Bits = 257.0f / (1 << kYuvBits);
inline constexpr int kP010Shift = 6;  // Its 10 bits are the top ones of 16.
inline constexpr int32_t kTenBits = 0x3FF;

// The shares of red and blue in luma, and the codes that luma and chroma span.
struct YuvStandard {
  double red;
  double blue;
  double luma_span;
  double chroma_span;
  int32_t black;
  int32_t chroma_zero;

  TWINCV_HD constexpr double green() const { return 1 - red - blue; }
};

TWINCV_HD constexpr YuvStandard StandardOf(YuvEncoding encoding, int bits) {
  constexpr double kShares[3][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
  static_assert(AreInOrder(YuvMatrix::kBt601, YuvMatrix::kBt709, YuvMatrix::kBt2020));
  const auto [red, blue] = kShares[static_cast<int>(encoding.matrix)];
  const int32_t unit = 1 << (bits - 8);
  const double all = (1 << bits) - 1;
  if (encoding.range == YuvRange::kFull) return {red, blue, all, all, 0, 128 * unit};
  return {red, blue, 219.0 * unit, 224.0 * unit, 16 * unit, 128 * unit};
}

TWINCV_HD constexpr int32_t YuvCoefficient(double value) {
  return static_cast<int32_t>(value * (1 << kYuvBits) + (value < 0 ? -0.5 : 0.5));
}

// To 8-bit RGB. Coefficients are in units of 2^-kYuvBits.
struct YuvToRgbMatrix {
  int32_t black;
  int32_t chroma_zero;
  int32_t from_y;
  int32_t r_from_v;
  int32_t g_from_u;
  int32_t g_from_v;
  int32_t b_from_u;
  int32_t lowest_luma;  // Any below it counts as this. Only swscale's is not `black`.
  // The bits that each product of chroma keeps. Where it loses its fraction, the sum is not rounded
  // either.
  int32_t product_mask;
  int32_t shift = 0;  // Of 10 bits within 16.

  friend bool operator==(const YuvToRgbMatrix&, const YuvToRgbMatrix&) = default;
};

TWINCV_HD constexpr YuvToRgbMatrix MakeYuvToRgbMatrix(YuvEncoding encoding, int bits) {
  // OpenCV's coefficients come from a matrix of three decimals.
  if (bits == 8 && encoding == YuvEncoding())
    return {16, 128, 1220542, 1673527, -409993, -852492, 2116026, 16, -1};
  const YuvStandard s = StandardOf(encoding, bits);
  const double r_from_v = 2 * (1 - s.red) * 255 / s.chroma_span;
  const double b_from_u = 2 * (1 - s.blue) * 255 / s.chroma_span;
  return {s.black,
          s.chroma_zero,
          YuvCoefficient(255 / s.luma_span),
          YuvCoefficient(r_from_v),
          YuvCoefficient(-b_from_u * s.blue / s.green()),
          YuvCoefficient(-r_from_v * s.red / s.green()),
          YuvCoefficient(b_from_u),
          s.black,
          -1};
}

// swscale has coefficients of 16 bits after the point, and rounds them to 13. Its x86 code for
// subsampled chroma keeps the whole part of each product. Its code for 4:4:4 rounds the sum.
TWINCV_HD constexpr YuvToRgbMatrix MakeSwscaleMatrix(YuvEncoding encoding, bool is_subsampled) {
  constexpr int32_t kChroma[3][4] = {{104597, -25675, -53279, 132201},
                                     {117489, -13975, -34925, 138438},
                                     {110013, -12277, -42626, 140363}};
  const bool is_full = encoding.range == YuvRange::kFull;
  const auto rounded = [](int32_t value) { return ((value + 4) >> 3) * (1 << (kYuvBits - 13)); };
  const auto chroma = [&](int index) {
    const int32_t value = kChroma[static_cast<int>(encoding.matrix)][index];
    return rounded(is_full ? value * 224 / 255 : value);
  };
  return {is_full ? 0 : 16, 128,       rounded(is_full ? 1 << 16 : (255 << 16) / 219),
          chroma(0),        chroma(1), chroma(2),
          chroma(3),        0,         is_subsampled ? -(1 << kYuvBits) : -1};
}

// A channel is the sum of these two terms, which is then rounded. Without kMasked, they are cheaper
// and ignore the matrix's last two fields.
template <bool kMasked = false>
TWINCV_HD constexpr int32_t LumaTerm(int32_t y, const YuvToRgbMatrix& matrix) {
  if (!kMasked) return Max(y - matrix.black, 0) * matrix.from_y;
  return (Max(y, matrix.lowest_luma) - matrix.black) * matrix.from_y -
         (kYuvBias & ~matrix.product_mask);
}

template <bool kMasked = false>
TWINCV_HD constexpr Rgb ChromaTerms(int32_t u, int32_t v, const YuvToRgbMatrix& matrix) {
  const int32_t mask = kMasked ? matrix.product_mask : -1;
  u -= matrix.chroma_zero;
  v -= matrix.chroma_zero;
  return {matrix.r_from_v * v & mask, (matrix.g_from_u * u & mask) + (matrix.g_from_v * v & mask),
          matrix.b_from_u * u & mask};
}

// T is uint8_t or uint16_t.
template <typename T>
TWINCV_HD int32_t RoundYuvSum(int32_t sum) {
  if constexpr (sizeof(T) == 1) {
    return Saturate<uint8_t>((sum + kYuvBias) >> kYuvBits);
  } else {
    return SaturateNumber<uint16_t>(static_cast<float>(sum) * kYuvTo16Bits);
  }
}

template <typename T = uint8_t, bool kMasked = false>
TWINCV_HD Rgb YuvToRgb(int32_t y, int32_t u, int32_t v, const YuvToRgbMatrix& matrix) {
  const int32_t luma = LumaTerm<kMasked>(y, matrix);
  const Rgb chroma = ChromaTerms<kMasked>(u, v, matrix);
  return {RoundYuvSum<T>(luma + chroma.r), RoundYuvSum<T>(luma + chroma.g),
          RoundYuvSum<T>(luma + chroma.b)};
}

// One of Y, U and V from 8-bit RGB, in units of 2^-kYuvBits. `bias` includes the rounding.
struct YuvRow {
  Rgb weights;
  int32_t bias;
};

struct RgbToYuvMatrix {
  YuvRow y;
  YuvRow u;
  YuvRow v;
};

TWINCV_HD constexpr RgbToYuvMatrix MakeRgbToYuvMatrix(YuvEncoding encoding) {
  const YuvStandard s = StandardOf(encoding, 8);
  const int32_t luma_bias = (s.black << kYuvBits) + kYuvBias;
  const int32_t chroma_bias = (s.chroma_zero << kYuvBits) + kYuvBias;
  if (encoding == YuvEncoding()) {  // OpenCV's coefficients, from three decimals.
    return {{{269484, 528482, 102760}, luma_bias},
            {{-155188, -305135, 460324}, chroma_bias},
            {{460324, -385875, -74448}, chroma_bias}};
  }
  const auto weights = [&](double red, double blue, double scale) {
    return Rgb{YuvCoefficient(red * scale), YuvCoefficient(s.green() * scale),
               YuvCoefficient(blue * scale)};
  };
  const double chroma = -s.chroma_span / 255 / 2;
  return {{weights(s.red, s.blue, s.luma_span / 255), luma_bias},
          {weights(s.red, s.blue - 1, chroma / (1 - s.blue)), chroma_bias},
          {weights(s.red - 1, s.blue, chroma / (1 - s.red)), chroma_bias}};
}

// From the sum of 2^kSumBits pixels, with one rounding, but not yet saturated.
template <int kSumBits>
TWINCV_HD int32_t YuvSum(Rgb sum, const YuvRow& row) {
  const auto [r, g, b] = row.weights;
  return (sum.r * r + sum.g * g + sum.b * b + (row.bias << kSumBits)) >> (kYuvBits + kSumBits);
}

template <int kSumBits>
TWINCV_HD int32_t RgbToYuv(Rgb sum, const YuvRow& row) {
  return Saturate<uint8_t>(YuvSum<kSumBits>(sum, row));
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_COLOR_H_
