// Conversion between value types, with one rounding, to nearest and ties to even.
//
// To an integer, values beyond the range give its nearer end and NaN gives 0. To a float, they give
// an infinity, as in PyTorch and OpenCV, and every NaN gives the positive quiet NaN with no
// payload.
#ifndef TWINCV_COMMON_MATH_SATURATE_H_
#define TWINCV_COMMON_MATH_SATURATE_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "common/host_device.h"
#include "common/type_traits.h"

namespace twincv::internal {

TWINCV_HD float WidenFloat16(Float16 value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
#else
  const uint32_t sign = (value.bits & 0x8000u) << 16;
  const uint32_t rest = value.bits & 0x7FFFu;
  const uint32_t magnitude = rest >= 0x7C00 ? (rest << 13) | 0x7F800000
                             : rest >= 0x0400
                                 ? (rest << 13) + ((127 - 15) << 23)
                                 : std::bit_cast<uint32_t>(static_cast<float>(rest) * 0x1p-24f);
  return std::bit_cast<float>(sign | magnitude);
#endif
}

// The exact value, as TypeTraits<T>::Work.
template <typename T>
TWINCV_HD typename TypeTraits<T>::Work ToWork(T value) {
  if constexpr (std::is_same_v<T, BFloat16>) {
    return std::bit_cast<float>(uint32_t{value.bits} << 16);
  } else if constexpr (std::is_same_v<T, Float16>) {
    return WidenFloat16(value);
  } else {
    return static_cast<typename TypeTraits<T>::Work>(value);
  }
}

// Drops the low `count` bits, ties to even.
TWINCV_HD constexpr uint32_t RoundOffBits(uint32_t bits, int count) {
  return (bits + ((1u << (count - 1)) - 1) + ((bits >> count) & 1)) >> count;
}

// These two take any float but NaN.
TWINCV_HD BFloat16 RoundToBFloat16(float value) {
  return {static_cast<uint16_t>(RoundOffBits(std::bit_cast<uint32_t>(value), 16))};
}

TWINCV_HD Float16 RoundToFloat16(float value) {
#ifdef __CUDA_ARCH__
  // By way of 32 bits: ptxas 13.0 compiles a store of a half's low byte as a numeric conversion.
  uint32_t twice;
  asm("{.reg .b16 h; cvt.rn.f16.f32 h, %1; mov.b32 %0, {h, h};}" : "=r"(twice) : "f"(value));
  return {static_cast<uint16_t>(twice >> 16)};
#else
  const uint32_t sign = (std::bit_cast<uint32_t>(value) >> 16) & 0x8000;
  const float magnitude = std::fabs(value);
  const uint32_t rest =
      magnitude < 0x1p-14f
          ? static_cast<uint32_t>(std::rint(magnitude * 0x1p24f))
          : Min(RoundOffBits(std::bit_cast<uint32_t>(magnitude) - ((127 - 15) << 23), 13), 0x7C00u);
  return {static_cast<uint16_t>(sign | rest)};
#endif
}

// A float that rounds to fewer bits as `value` itself would: inexact results are made odd, so they
// never look like a tie.
TWINCV_HD float RoundToOdd(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<uint32_t>(nearest);
  if (nearest == value) return nearest;
  return std::bit_cast<float>((std::fabs(nearest) > std::fabs(value) ? bits - 1 : bits) | 1);
}

TWINCV_HD float RoundToOdd(float value) { return value; }

// For a float or double that is known not to be NaN.
template <typename To, typename From>
TWINCV_HD To SaturateNumber(From value) {
  if constexpr (std::is_same_v<To, float>) {
    return static_cast<float>(value);
  } else if constexpr (std::is_same_v<To, Float16>) {
    return RoundToFloat16(RoundToOdd(value));
  } else if constexpr (std::is_same_v<To, BFloat16>) {
    return RoundToBFloat16(RoundToOdd(value));
  } else {
    using Traits = TypeTraits<To>;
    using Work = std::common_type_t<From, typename Traits::Work>;
    return static_cast<To>(std::rint(Clamp<Work>(value, Traits::kLowest, Traits::kHighest)));
  }
}

template <typename To, typename From>
TWINCV_HD To Saturate(From from) {
  using Traits = TypeTraits<To>;
  if constexpr (!Traits::kIsFloat && !TypeTraits<From>::kIsFloat) {
    return static_cast<To>(Clamp<int32_t>(from, static_cast<int32_t>(Traits::kLowest),
                                          static_cast<int32_t>(Traits::kHighest)));
  } else {
    const auto value = ToWork(from);
    if (!std::isnan(value)) return SaturateNumber<To>(value);
    if constexpr (std::is_same_v<To, float>) return std::bit_cast<float>(0x7FC00000u);
    if constexpr (std::is_same_v<To, Float16>) return {0x7E00};
    if constexpr (std::is_same_v<To, BFloat16>) return {0x7FC0};
    return {};
  }
}

// The value that an image of this type would hold.
TWINCV_HD float RoundToDepth(DataType type, float value) {
  return VisitType(type,
                   [&]<typename T>(T) { return static_cast<float>(ToWork(Saturate<T>(value))); });
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_SATURATE_H_
