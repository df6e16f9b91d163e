// Between small integers and floats by their bits. Conversion instructions are several times as
// slow.

#ifndef TWINCV_CUDA_DEVICE_INTEGER_FLOATS_CUH_
#define TWINCV_CUDA_DEVICE_INTEGER_FLOATS_CUH_

#include <bit>
#include <cstdint>

namespace twincv::internal::cuda {

// Added to a float below 2^22 in magnitude, this leaves the integer in the low bits.
inline constexpr float kIntegerBase = 0x1.8p23f;

// kIntegerBase plus one of a word's bytes. With the base first, the selector is the immediate
// operand.
__device__ __forceinline__ float BiasedByte(uint32_t word, int byte) {
  return __uint_as_float(__byte_perm(std::bit_cast<uint32_t>(kIntegerBase), word, 0x3204 + byte));
}

// Taken as a float, a byte is the subnormal 2^-149 times its value, so it needs no conversion. With
// its weight and its final sum multiplied by these, all else stays normal, and so rounds the same.
// The weight must be at most 1.
inline constexpr float kByteWeightScale = 0x1p126f;
inline constexpr float kByteSumScale = 0x1p23f;

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DEVICE_INTEGER_FLOATS_CUH_
