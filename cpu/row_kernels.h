// The vector code: small functions over one row, compiled once for each SIMD target.
//
// Counts are of values. An argument called `out` is written exactly, so it may be the caller's
// memory. All others are scratch rows, which are read and written in whole vectors.
#ifndef TWINCV_CPU_ROW_KERNELS_H_
#define TWINCV_CPU_ROW_KERNELS_H_

#include <cstdint>

#include "common/read.h"
#include "common/taps.h"
#include "common/write.h"
#include "cpu/gather.h"

namespace twincv::internal::cpu {

// BlendColumns on bytes: a weight w is split as (high << kColumnShift) + low, both of 7 bits, so
// that the result is exactly pair·high + (pair·low >> kColumnShift) in 16-bit lanes.
struct ColumnBlend {
  Gather pairs;  // Each value's left and right tap.
  const int8_t* high = nullptr;
  const int8_t* low = nullptr;
};

// Every pixel size divides this, in vectors of any width.
inline constexpr int kPatternBytes = 3 * kVectorBytes;

inline constexpr int kAllChannels = -1;

struct RowKernels {
  const char* name;

  // Read. Rows given to a gather have at least 16 bytes.
  void (*gather)(const Gather& table, const uint8_t* row, int32_t count, uint8_t* out);
  // From three planes of components to the conversion's channels, in place.
  void (*convert)(Conversion conversion, uint8_t* const* planes, int32_t count);

  // Sample. One to three rows at once, which share the loads of the table.
  void (*blend_columns)(const ColumnBlend& blend, int row_count, const uint8_t* const* rows,
                        int16_t* const* blended);
  void (*blend_rows)(const int16_t* upper, const int16_t* lower, const Taps& taps, int32_t count,
                     uint8_t* out);

  // Write. These two take three channels, and count pixels.
  void (*deinterleave)(const uint8_t* pixels, int32_t count, uint8_t* const* planes);
  void (*interleave)(const uint8_t* const* planes, int32_t count, uint8_t* pixels);
  // Values of one channel, or of kAllChannels (three) in turn. Not for WriteMethod::kCopy.
  void (*normalize)(const Writer& writer, int channel, const uint8_t* values, int32_t count,
                    uint8_t* out);
  // Repeats a pattern of kPatternBytes.
  void (*fill)(const uint8_t* pattern, int32_t bytes, uint8_t* out);
};

inline constexpr size_t kMaxTargets = 4;

// Best first. Never empty.
Span<const RowKernels* const> SupportedRowKernels();

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_ROW_KERNELS_H_
