// How crops travel to a kernel, which then lowers each itself.

#ifndef TWINCV_CUDA_CROP_TABLE_H_
#define TWINCV_CUDA_CROP_TABLE_H_

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

#include "common/jobs/crop.h"
#include "cuda/launch.h"

namespace twincv::internal::cuda {

struct CropTable {
  CropSlots slots;  // Without shapes if the crops are `listed`.
  IndirectBatch indirect_frames;
  // Otherwise `frames` holds those in [first_frame, end_frame), or the first of a strided batch.
  // Slots of other frames are left to other launches.
  int32_t first_frame;
  int32_t end_frame;
  bool strided;
  bool inverse;
  bool perspective;
  Border border;
  int64_t frame_stride;
  ImageView frames[kJobsPerLaunch];
  alignas(AffineCrop) uint8_t listed[kListedCropBytes];  // Crops of one kind.
};

// Takes the place of a launch's jobs. Of the first, only the target is set.
template <typename Job>
struct CropJobs {
  Job first;
  CropTable table;
};

// Fills the table and the grid for each launch, and calls `launch` with its number of slots.
cudaError_t ForEachCropRun(const CropCall& call, CropTable& table, Grid& grid,
                           const std::function<cudaError_t(int32_t)>& launch);

#ifdef __CUDACC__
template <typename Shape>
struct CropSlot {
  bool skipped;
  const Shape* shape;
  const ImageView* frame;  // Null if there is no valid one.
  int64_t frame_offset;
};

// This block's.
template <typename Shape>
__device__ CropSlot<Shape> FindSlot(const CropTable& table, const Grid& grid) {
  struct Listed {
    Shape shape;
    int32_t frame;
  };
  const int32_t slot = grid.first_image + blockIdx.z;
  const Listed& listed =
      reinterpret_cast<const Listed*>(table.listed)[table.slots.shapes == nullptr ? blockIdx.z : 0];
  const Shape* shape = table.slots.shapes == nullptr
                           ? &listed.shape
                           : static_cast<const Shape*>(table.slots.shapes) + slot;
  const int32_t frame = table.slots.shapes == nullptr ? listed.frame : table.slots.FrameOf(slot);
  if (frame < 0) return {frame == kUnusedSlot || table.first_frame > 0, shape, nullptr, 0};
  if (table.indirect_frames.images != nullptr)
    return {false, shape, ValidView(table.indirect_frames, frame), 0};
  if (table.strided) return {false, shape, table.frames, frame * table.frame_stride};
  if (frame < table.first_frame || frame >= table.end_frame) return {true, shape, nullptr, 0};
  return {false, shape, &table.frames[frame - table.first_frame], 0};
}
#endif

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CROP_TABLE_H_
