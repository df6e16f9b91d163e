// YUV to RGB, on rows.

#ifndef TWINCV_CPU_READ_YUV_H_
#define TWINCV_CPU_READ_YUV_H_

#include <cstdint>

#include "common/math/read.h"
#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// Where 8-bit luma and chroma lie in a frame's rows.
enum class YuvLayout : uint8_t { kPlanar, kUv, kVu, kYuyv, kUyvy };

// From a frame's own rows, which start at an even pixel, to planes of R, G and B. `wanted` is only
// prefetched: it is where the caller will put those pixels, three bytes each.
void YuvRowToRgb(const Simd& simd, const Reader& reader, YuvLayout layout,
                 const uint8_t* const* rows, int32_t count, uint8_t* const* planes,
                 const uint8_t* wanted);

// ConvertRow for a reader of YUV.
void ConvertYuvPlanes(const Simd& simd, const Reader& reader, const uint8_t* const* components,
                      bool in_frame, int32_t count, uint8_t* const* planes);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_READ_YUV_H_
