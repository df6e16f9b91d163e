// How a block of a resize works out its job from a view or a box in device memory.

#ifndef TWINCV_CUDA_RESIZE_INDIRECT_CUH_
#define TWINCV_CUDA_RESIZE_INDIRECT_CUH_

#include "cuda/resize/job.cuh"

namespace twincv::internal::cuda {

// Out of line, so that its registers and code do not weigh on launches that never use it.
static __device__ __noinline__ void LowerIndirect(const ResizeLaunch& launch, ImageJob* job) {
  const int32_t image = ImageIndex(launch.grid);
  const IndirectImages& indirect = launch.indirect;
  CropSlot<Box> slot = {};
  if (launch.job_source == ResizeLaunch::JobSource::kCrops) {
    slot = FindSlot<Box>(launch.crops.table, launch.grid);
  } else {
    slot.frame = ValidView(indirect.batch, image);
  }
  if (slot.skipped) {
    job->arithmetic = Arithmetic::kSkipped;
    return;
  }
  const Rect part = slot.frame == nullptr   ? Rect{}
                    : slot.shape == nullptr ? Whole(slot.frame->size)
                                            : PixelsOf(*slot.shape, slot.frame->size);
  Placement placement;
  *job = MakeJobOrPadding(slot.frame, part, indirect.rule, indirect.interpolation, launch.reader,
                          TargetOf(launch), placement);
  job->source.Advance(slot.frame_offset);
  const bool first_tile = blockIdx.x == 0 && blockIdx.y == 0 && launch.grid.first_row == 0;
  if (first_tile && launch.indirect.placements != nullptr)
    launch.indirect.placements[image] = placement;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_INDIRECT_CUH_
