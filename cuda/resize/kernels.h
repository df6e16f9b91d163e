// The table of resize kernels, and the parameters that they take.

#ifndef TWINCV_CUDA_RESIZE_KERNELS_H_
#define TWINCV_CUDA_RESIZE_KERNELS_H_

#include <cstdint>
#include <functional>
#include <vector>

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
  const int32_t* done;  // Unless it is null: for each image, whether another kernel has made it.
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
  const Gpu& gpu;
  int64_t images;  // In the call.
  // If so, each block works out its own job from a view or a box in device memory, and `job` has
  // only the reader and an arithmetic. A kernel leaves alone the images that need another
  // arithmetic.
  bool indirect;
};

using JobFilter = std::function<bool(const ResizeJob&)>;
// Runs the images of a launch for which `done`, in device memory, has a 0.
using Leftovers = std::function<cudaError_t(const int32_t* done, int32_t images)>;

struct IndirectSizes {
  int32_t images;
  Size output;
  Size largest_source;  // As far as the host knows.
};

// A kernel that takes a whole batch at once, whatever its sizes.
struct BatchKernel {
  cudaError_t (*run_listed)(const ResizeCall&, const JobFilter& takes, Queue&);
  // Takes images of every arithmetic. It leaves over only some of the case's own.
  cudaError_t (*run_indirect)(ResizeLaunch&, const IndirectSizes&, Queue&, const Leftovers&);
  void (*append_functions)(std::vector<const void*>&);
};

using ResizeKernel = Kernel<ResizeCase, ResizeLaunch, BatchKernel>;

Span<const ResizeKernel* const> ResizeKernels();
const ResizeKernel& ChooseKernel(const KernelChooser& chooser, const ResizeCase& which);

// For a kernel with a thread for each column of a byte tile. The tile is as tall as gives about
// `column_bytes` of output in a column.
Tiling ByteTiling(const Writer& writer, Size size, unsigned column_bytes);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_KERNELS_H_
