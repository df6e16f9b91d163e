// SamplePoint of common/math/point_filter.h, with a lane for each pixel, in three steps.
//
// A window's rows are loaded as plain blocks and transposed. Gather instructions would need more
// loads, and are slow on many processors.

#ifndef TWINCV_CPU_WARP_SAMPLE_H_
#define TWINCV_CPU_WARP_SAMPLE_H_

#include <cstdint>

#include "cpu/warp/point_run.h"

namespace twincv::internal::cpu {

// Finds each position's window, and fills in all of the run but its words.
void PlaceWindows(const Simd& simd, const PackedPixels& pixels, Size size, Border border,
                  const FloatPlane* positions, int32_t count, PointRun& run);

// Loads the run's words.
void FetchWindows(const Simd& simd, const PackedPixels& pixels, PointRun& run);

// Gives a plane for each channel: bytes, or floats that are not yet rounded.
void BlendWindows(const Simd& simd, const PixelLayout& layout, PointRun& run,
                  const FloatPlane* background, int32_t count, bool to_bytes, FloatPlane* planes);

// Rounds such floats to a 16-bit depth.
void RoundPlane(const Simd& simd, DataType depth, int32_t count, FloatPlane& plane);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_SAMPLE_H_
