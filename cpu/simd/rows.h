// Rows of values from one type or layout to another.

#ifndef TWINCV_CPU_SIMD_ROWS_H_
#define TWINCV_CPU_SIMD_ROWS_H_

#include <cstdint>

#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// To float32, from any type but int32.
void WidenRow(const Simd& simd, DataType type, const uint8_t* values, int32_t count,
              uint8_t* floats);

// Between `count` pixels and their planes, for two to four channels of 1 or 4 bytes.
void DeinterleaveRow(const Simd& simd, int value_bytes, int channels, const uint8_t* pixels,
                     int32_t count, uint8_t* const* planes);
void InterleaveRow(const Simd& simd, int value_bytes, int channels, const uint8_t* const* planes,
                   int32_t count, uint8_t* pixels);

// A copy whose stores bypass the caches. Other threads see them only after FinishStreaming.
void StreamBytes(const uint8_t* bytes, int64_t count, uint8_t* out);
void FinishStreaming();

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_SIMD_ROWS_H_
