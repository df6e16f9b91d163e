// What a backend is given for crops, and how a slot of their tensor becomes a resize or a warp.

#ifndef TWINCV_COMMON_JOBS_CROP_H_
#define TWINCV_COMMON_JOBS_CROP_H_

#include <cstdint>

#include "common/jobs/resize.h"
#include "common/jobs/warp.h"
#include "common/math/matrix.h"
#include "twincv/transforms.h"

namespace twincv::internal {

// These two stand in for a frame's index.
inline constexpr int32_t kNoFrame = -1;
inline constexpr int32_t kUnusedSlot = -2;

// IndirectCrops, without their type.
struct CropSlots {
  const void* shapes;
  const int32_t* frames;
  const int32_t* counts;
  int32_t frame_count;
  int32_t per_frame;  // Where `frames` is null.

  TWINCV_HD int32_t FrameOf(int32_t slot) const {
    if (frames == nullptr) {
      const int32_t frame = slot / per_frame;
      return counts == nullptr || slot % per_frame < counts[frame] ? frame : kUnusedSlot;
    }
    if (counts != nullptr && slot >= counts[0]) return kUnusedSlot;
    return frames[slot] >= 0 && frames[slot] < frame_count ? frames[slot] : kNoFrame;
  }
};

// Empty if the box holds no pixel, or NaN.
TWINCV_HD Rect PixelsOf(const Box& box, Size frame) {
  if (!(box.x1 < box.x2 && box.y1 < box.y2)) return {};
  const auto clip = [](float value, int32_t length) {
    return static_cast<int32_t>(Clamp(value, 0.0f, static_cast<float>(length)));
  };
  const int32_t x = clip(box.x1, frame.width);
  const int32_t y = clip(box.y1, frame.height);
  const Rect rect = {x, y, clip(box.x2, frame.width) - x, clip(box.y2, frame.height) - y};
  return rect.width > 0 && rect.height > 0 ? rect : Rect{};
}

// `frame` is null if there is no valid one. That, or an invalid matrix, gives the background alone.
template <typename Matrix>
TWINCV_HD WarpJob MakeCropWarp(const ImageView* frame, const Matrix& matrix, bool inverse,
                               Border border, const Target& target) {
  WarpJob job = {};
  job.target = target;
  if (frame != nullptr && LowerMatrix(matrix, inverse, job.locator)) {
    job.source = MakeSource(*frame);
    job.size = frame->size;
    job.border = border;
  } else {
    job.locator = {Locating::kAffine, {0, 0, -kFarthest}, {}};
  }
  return job;
}

struct CropCall {
  WarpStages stages = {};  // Boxes have no use for its background.
  bool by_matrix = false;
  FramingRule rule = {};  // For boxes.
  Border border = {};     // These three are for matrices.
  bool perspective = false;
  bool inverse = false;

  ImageBatch frames = {};  // Unless the next has images.
  IndirectBatch indirect_frames = {};

  int32_t count = 0;
  // Valid crops in host memory, or else slots in the backend's.
  const BoxCrop* boxes = nullptr;
  const AffineCrop* matrices = nullptr;
  const PerspectiveCrop* homographies = nullptr;
  CropSlots slots = {};

  Target first = {};
  int64_t target_stride = 0;
  Placement* placements = nullptr;  // In the backend's memory, or null.
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_CROP_H_
