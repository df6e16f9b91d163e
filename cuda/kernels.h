// The resize kernels, which all take one ResizeLaunch.

#ifndef TWINCV_CUDA_KERNELS_H_
#define TWINCV_CUDA_KERNELS_H_

#include <cstdint>

#include "common/resize.h"
#include "cuda/crop_table.h"
#include "cuda/launch.h"
#include "cuda/quad_plan.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

struct ResizeLaunch {
  Grid grid;
  int32_t max_taps;  // Of any window in a launch of listed routes.
  Reader reader;
  // For WindowKernel, which stages the source. Packed pixels are staged as they are, and others
  // converted.
  bool packed;
  int32_t staged_step;  // Values in a pixel.
  int32_t staged_value_bytes;
  int32_t staged_pixel_bytes;
  Writer writer;
  QuadPlan quads;  // For QuadKernel.
  enum class Routing : uint8_t { kListed, kIndirect, kCrops } routing;
  IndirectImages indirect;  // Crops use all of it but the batch.
  union {
    Route routes[kJobsPerLaunch];
    CropJobs<Route> crops;
  };
};

inline constexpr int kMaxSlidingTaps = 8;

// These three make tiles of kTileColumns from 8-bit values.
// Arithmetic::kTwoTaps.
const void* TwoTapKernel(const Reader& reader);
// kFixed and kFloat, for short windows over packed pixels of 1, 3 or 4 bytes, with a pitch of 32
// bits.
const void* SlidingKernel(Arithmetic arithmetic, int step, int max_taps);
// Routes that are unchanged and have no padding.
const void* QuadKernel(Conversion conversion);

inline constexpr int kMaxDirectTaps = 8;

// Short windows over aligned values of 16 bits or floats that need no conversion, in tiles of
// kTileColumns values.
const void* DirectKernel(DataType type, int max_taps);
// Any route with windows, in tiles of kWindowTileSide.
const void* WindowKernel(Arithmetic arithmetic);
// Any route that is unchanged, in tiles of kCopyThreads values.
const void* CopyKernel();
// The same from packed pixels to planes, both aligned, with no padding, means, new alpha or int32.
const void* PlaneCopyKernel();

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_KERNELS_H_
