// Products of byte matrices on the tensor cores, which need sm_80. All lanes of a warp make each
// call.

#ifndef TWINCV_CUDA_DEVICE_MATRICES_CUH_
#define TWINCV_CUDA_DEVICE_MATRICES_CUH_

#include <cstdint>

#include "cuda/device/shared_address.cuh"

namespace twincv::internal::cuda {

// A 16x32 matrix of bytes. Lane (g, t) = (lane / 4, lane % 4) holds bytes 4t to 4t + 3 of row g,
// then those of row g + 8, and then the same 16 bytes on.
struct ByteMatrix {
  uint32_t words[4];
};

// From shared memory. Each lane names 16 aligned bytes: half lane / 16 of row lane % 16.
__device__ __forceinline__ ByteMatrix LoadMatrix(SharedAddress half_row) {
  ByteMatrix a;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a.words[0]), "=r"(a.words[1]), "=r"(a.words[2]), "=r"(a.words[3])
               : "r"(half_row)
               : "memory");
  return a;
}

// A 16x8 matrix. Lane (g, t) holds columns 2t and 2t + 1 of row g, and then those of row g + 8.
struct SumMatrix {
  int32_t values[4];
};

// a·b + c. The 32x8 matrix b has bytes 4t to 4t + 3 of column g in lane (g, t), and then those 16
// on.
template <bool kSigned>
__device__ __forceinline__ SumMatrix MultiplyAdd(const ByteMatrix& a, uint2 b, const SumMatrix& c) {
  SumMatrix d;
#define TWINCV_MMA(type)                                                                        \
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8." type                                          \
      ".s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"                \
      : "=r"(d.values[0]), "=r"(d.values[1]), "=r"(d.values[2]), "=r"(d.values[3])              \
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.x), "r"(b.y), \
        "r"(c.values[0]), "r"(c.values[1]), "r"(c.values[2]), "r"(c.values[3]))
  if constexpr (kSigned) {
    TWINCV_MMA("s8");
  } else {
    TWINCV_MMA("u8");
  }
#undef TWINCV_MMA
  return d;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DEVICE_MATRICES_CUH_
