// Tables that fetch any list of a row's bytes with 16-byte loads and byte shuffles. No load leaves
// the row, and the same loop serves every ratio and pixel format.
//
//   row      [ . a . . b . . c . . d . . e . . f . . g . ]
//   layer 0    |------ one load ------|      shuffled to  [ a b c d e 0 0 ]
//   layer 1                    |------ one load ------|   [ 0 0 0 0 0 f g ], and the two are ORed

#ifndef TWINCV_CPU_SIMD_GATHER_H_
#define TWINCV_CPU_SIMD_GATHER_H_

#include <cstddef>
#include <cstdint>

#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// Hands out vector-aligned pieces of memory that the caller has made large enough.
class Arena {
 public:
  explicit Arena(uint8_t* next) : next_(next) {}

  uint8_t* next() const { return next_; }
  uint8_t* Take(int32_t bytes) {
    uint8_t* piece = next_;
    next_ += RoundUpToVector(bytes);
    return piece;
  }

 private:
  uint8_t* next_;
};

// Each block of 16 results is the OR of one shuffled 16-byte window per layer. A layer holds a
// shuffle index per result (0x80 gives 0), and then each block's window as an int32 offset.
struct Gather {
  const uint8_t* table = nullptr;
  int32_t bytes = 0;  // Results, rounded up to a vector.
  int32_t layers = 0;

  static constexpr int32_t LayerBytes(int32_t bytes) {
    return RoundUpToVector(bytes + bytes / kBlockBytes * static_cast<int32_t>(sizeof(int32_t)));
  }
  // The most that a table of `count` results can take.
  static constexpr int32_t MaxBytes(int32_t count) {
    return kBlockBytes * LayerBytes(RoundUpToVector(count));
  }
};

// In a list of offsets: a result of 0.
inline constexpr int32_t kNoByte = INT32_MAX;

// `offsets` has `count` entries and room up to a whole vector; it is used up. No window reaches
// past `row_bytes`, or past 16 bytes if the row is shorter.
Gather BuildGather(int32_t* offsets, int32_t count, int32_t row_bytes, Arena& arena);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_SIMD_GATHER_H_
