// What lets one formula compile for both the host and the device.
#ifndef TWINCV_COMMON_HOST_DEVICE_H_
#define TWINCV_COMMON_HOST_DEVICE_H_

#include <cstdint>

#ifdef __CUDACC__
#define TWINCV_HD __host__ __device__ __forceinline__
#define TWINCV_HD_COLD __host__ __device__ __noinline__ inline
#else
#define TWINCV_HD inline
#define TWINCV_HD_COLD inline
#endif

#if defined(__CUDA_ARCH__)
#define TWINCV_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TWINCV_UNROLL
#else
#define TWINCV_UNROLL _Pragma("GCC unroll 8")
#endif

namespace twincv::internal {

// By value, unlike the standard ones: device code cannot refer to a host constant's address.
template <typename T>
TWINCV_HD constexpr T Min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
TWINCV_HD constexpr T Max(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
TWINCV_HD constexpr T Clamp(T value, T lowest, T highest) {
  return Min(Max(value, lowest), highest);
}

template <typename T>
TWINCV_HD constexpr T DivideRoundingUp(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

// Whether these are an enum's first values, in order. A table that an enum indexes asserts this.
template <typename... Enum>
constexpr bool AreInOrder(Enum... values) {
  int index = 0;
  return ((static_cast<int>(values) == index++) && ...);
}

// In 0..divisor-1 for a dividend of either sign.
template <typename T>
TWINCV_HD constexpr T Modulo(T dividend, T divisor) {
  const T remainder = dividend % divisor;
  return remainder < 0 ? remainder + divisor : remainder;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_HOST_DEVICE_H_
