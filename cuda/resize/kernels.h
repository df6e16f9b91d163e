// The table of resize kernels, and the parameters that they take.

#ifndef TWINCV_CUDA_RESIZE_KERNELS_H_
#define TWINCV_CUDA_RESIZE_KERNELS_H_

#include <cstdint>

#include "common/jobs/resize.h"
#include "cuda/convert/quad_plan.h"
#include "cuda/crop_table.h"
#include "cuda/kernel.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

struct ResizeLaunch {
  Grid grid;
  int32_t max_taps;  // Of any window in a launch of listed jobs.
  Reader reader;
  // How general.cu keeps source pixels in shared memory: packed ones as they are, and others
  // converted.
  bool packed;
  int32_t shared_step;  // Values in a pixel.
  int32_t shared_value_bytes;
  int32_t shared_pixel_bytes;
  Writer writer;
  QuadPlan quads;  // For convert/copy_u8.cu.
  enum class JobSource : uint8_t { kListed, kIndirect, kCrops } job_source;
  IndirectImages indirect;  // Crops use all of it but the batch.
  union {
    ImageJob jobs[kJobsPerLaunch];
    CropJobs<ImageJob> crops;
  };
};

struct ResizeCase {
  int32_t MaxTaps() const {
    return Max(internal::MaxTaps(job.columns), internal::MaxTaps(job.rows));
  }
  bool HasPadding() const;
  bool HasAlignedSource() const;
  bool HasShortPitches() const;  // Of 32 bits.
  // Whether 8-bit values can pass through the shared-memory tile of write/write.cuh.
  bool FitsByteTile() const;

  const ResizeJob& job;
  const Writer& writer;
  const Grid& grid;
  // If so, each block works out its own job from a view or a box in device memory, and `job` has
  // only the reader and an arithmetic. A kernel leaves alone the images that need another
  // arithmetic.
  bool indirect;
};

using ResizeKernel = Kernel<ResizeCase, ResizeLaunch>;

Span<const ResizeKernel* const> ResizeKernels();
const ResizeKernel& ChooseKernel(const KernelChooser& chooser, const ResizeCase& which);

// For a kernel with a thread for each column of a byte tile. The tile is as tall as gives about
// `column_bytes` of output in a column.
Tiling ByteTiling(const Writer& writer, Size size, unsigned column_bytes);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_KERNELS_H_
