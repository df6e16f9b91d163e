// The vector loops of the write stage: they normalise a row, convert its type and store it.

#ifndef TWINCV_CPU_WRITE_STORE_H_
#define TWINCV_CPU_WRITE_STORE_H_

#include <cstdint>

#include "cpu/write/write.h"

namespace twincv::internal::cpu {

// For WriteMethod::kFma and a float type, on a target with kFusedMultiplyAdd.
void WriteBytes(const Simd& simd, const Writer& writer, const LaneNormalizers& normalizers,
                const uint8_t* values, int32_t count, uint8_t* out);

// For any writer. `means` is null, or has a float for each value.
void WriteFloats(const Simd& simd, const Writer& writer, const LaneNormalizers& normalizers,
                 const uint8_t* values, const uint8_t* means, int32_t count, uint8_t* out);

// From packed pixels to three planes of a float type, with normalizers for each plane. A pixel has
// three floats, or three or four bytes. The target must have kFusedMultiplyAdd.
void WriteSplit(const Simd& simd, const Writer& writer, const LaneNormalizers* normalizers,
                const PixelLayout& layout, const uint8_t* pixels, int32_t count,
                uint8_t* const* out);

// Repeats a pattern of kPatternBytes.
void FillRow(const Simd& simd, const uint8_t* pattern, int32_t bytes, uint8_t* out);

// For 8-bit values as floats. `starts` says where each value's channel begins in the writer's
// table.
void WriteFromTable(const Simd& simd, const Writer& writer, const int32_t* starts,
                    const uint8_t* floats, int32_t count, uint8_t* out);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WRITE_STORE_H_
