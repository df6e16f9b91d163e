// Single instructions that plain C++ does not lead to.

#ifndef TWINCV_CUDA_DEVICE_INSTRUCTIONS_CUH_
#define TWINCV_CUDA_DEVICE_INSTRUCTIONS_CUH_

#include <bit>
#include <cstdint>
#include <type_traits>

namespace twincv::internal::cuda {

// Starts a line's way from memory to the L2 cache, without holding a register for it.
__device__ inline void PrefetchLine(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 1, uint8_t,
                                  std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;

// These two are for an aligned place in global memory.
template <typename T>
__device__ __forceinline__ T LoadReadOnly(const uint8_t* bytes) {
  return std::bit_cast<T>(__ldg(reinterpret_cast<const BitsOf<T>*>(bytes)));
}

template <typename T>
__device__ __forceinline__ void StoreAligned(T value, uint8_t* bytes) {
  __stwb(reinterpret_cast<BitsOf<T>*>(bytes), std::bit_cast<BitsOf<T>>(value));
}

__device__ inline const uint8_t* RowAt(const uint8_t* top, int32_t row, int32_t pitch) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(top) : "r"(row), "r"(pitch));
  return top;
}

// Divides two values by a third, with one reciprocal. These are the steps of nvcc's own correctly
// rounded division, less its test for operands near the ends of the range. Overflow, or a divisor
// of 0, gives an infinity or NaN.
__device__ inline void DivideBoth(float& first, float& second, float divisor) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(divisor));
  reciprocal = fmaf(reciprocal, fmaf(-divisor, reciprocal, 1), reciprocal);
  const auto divide = [&](float& value) {
    const float quotient = value * reciprocal;
    value = fmaf(reciprocal, fmaf(-divisor, quotient, value), quotient);
  };
  divide(first);
  divide(second);
}

// These two add the products of two signed 16-bit weights and two unsigned bytes.
__device__ inline int32_t DotOfLowPair(uint32_t weights, uint32_t bytes, int32_t sum) {
  asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  return sum;
}

__device__ inline int32_t DotOfHighPair(uint32_t weights, uint32_t bytes, int32_t sum) {
  asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  return sum;
}

// __byte_perm without its masking of the selector.
__device__ inline uint32_t Permute(uint32_t low, uint32_t high, uint32_t selector) {
  asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector));
  return low;
}

// Saturates two values to the low bytes of a word, and puts the low half of `above` over them.
__device__ inline uint32_t PackBytes(int32_t first, int32_t second = 0, uint32_t above = 0) {
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(above) : "r"(second), "r"(first));
  return above;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DEVICE_INSTRUCTIONS_CUH_
