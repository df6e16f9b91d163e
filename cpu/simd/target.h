// The SIMD targets, and the conventions of all functions over rows.
//
// Counts are of values. An argument called `out` is written exactly, so it may be the caller's
// memory. Every other row is read and written in whole vectors, up to kSlackBytes past its end.
// An argument called `ahead` is the distance in bytes to a row that a later call will take, which
// is prefetched and need not exist.

#ifndef TWINCV_CPU_SIMD_TARGET_H_
#define TWINCV_CPU_SIMD_TARGET_H_

#include <cstddef>
#include <cstdint>

#include "common/host_device.h"
#include "twincv/types.h"

namespace twincv::internal::cpu {

inline constexpr int kBlockBytes = 16;   // What one byte shuffle can reach, on every target.
inline constexpr int kVectorBytes = 64;  // The widest vector. Tables and scratch round up to it.
inline constexpr int kSlackBytes = 4 * kVectorBytes;
inline constexpr int kMaxLanes = kVectorBytes / sizeof(float);

constexpr int32_t RoundUpToVector(int32_t bytes) {
  return DivideRoundingUp(bytes, kVectorBytes) * kVectorBytes;
}

// For `ahead`. The product is unsigned, because an image of one row may have any pitch.
inline ptrdiff_t RowsAhead(int64_t pitch, int32_t rows) {
  return static_cast<ptrdiff_t>(static_cast<uint64_t>(pitch) * rows);
}

// Bits of Simd::features.
inline constexpr uint32_t kFusedMultiplyAdd = 1;
inline constexpr uint32_t kWidePermutes = 2;  // Across two 64-byte vectors, in one instruction.
inline constexpr uint32_t kDotProducts = 4;   // AVX-512 VNNI.

// The instructions that vector code is compiled for. The baseline is the whole library's.
enum class InstructionSet : uint8_t { kAvx512, kAvx2, kSse4, kBaseline };

struct Simd {
  const char* name;
  InstructionSet set;
  int lanes;  // Of 32 bits, in a vector.
  uint32_t features;
};

inline constexpr size_t kMaxTargets = 4;

// Those that this processor can run, best first. Never empty.
Span<const Simd> SupportedTargets();

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_SIMD_TARGET_H_
