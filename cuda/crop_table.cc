#include "cuda/crop_table.h"

#include <algorithm>
#include <cstring>

#include "cuda/tuning.h"

namespace twincv::internal::cuda {
namespace {

// Lists crops until the table has no room for another, or for its frame. Returns how many.
template <typename Crop>
int32_t List(const Crop* crops, int32_t remaining, const ImageBatch& frames, CropTable& table) {
  int32_t known[kJobsPerLaunch];
  table.end_frame = 0;
  int32_t count = 0;
  for (; count < Min<int32_t>(remaining, kListedCropBytes / sizeof(Crop)); ++count) {
    Crop crop = crops[count];
    if (!table.strided) {
      const auto place =
          static_cast<int32_t>(std::find(known, known + table.end_frame, crop.frame) - known);
      if (place == kJobsPerLaunch) break;
      if (place == table.end_frame) {
        known[table.end_frame++] = crop.frame;
        table.frames[place] = frames[crop.frame];
      }
      crop.frame = place;
    }
    std::memcpy(table.listed + count * sizeof(Crop), &crop, sizeof(Crop));
  }
  return count;
}

}  // namespace

cudaError_t ForEachCropRun(const CropCall& call, CropTable& table, Grid& grid,
                           const std::function<cudaError_t(int32_t)>& launch) {
  const bool indirect = call.indirect_frames.images != nullptr;
  grid = {true, 0, 0, 0, 0, call.target_stride};
  table.slots = call.slots;
  table.indirect_frames = call.indirect_frames;
  table.first_frame = 0;
  table.strided = !call.frames.is_list();
  table.inverse = call.inverse;
  table.perspective = call.perspective;
  table.border = call.border;
  table.frame_stride = call.frames.image_pitch();
  if (!indirect) table.frames[0] = call.frames[0];

  if (call.slots.shapes == nullptr) {
    for (int32_t count = 0; grid.first_image < call.count; grid.first_image += count) {
      const int32_t remaining = call.count - grid.first_image;
      const auto list = [&](const auto* crops) {
        return List(crops + grid.first_image, remaining, call.frames, table);
      };
      count = call.perspective ? list(call.homographies)
              : call.by_matrix ? list(call.matrices)
                               : list(call.boxes);
      if (const cudaError_t error = launch(count)) return error;
    }
    return cudaSuccess;
  }
  const int32_t frames = call.slots.frame_count;
  for (; table.first_frame < frames; table.first_frame = table.end_frame) {
    table.end_frame = table.strided ? frames : Min(frames, table.first_frame + kJobsPerLaunch);
    if (!table.strided)
      std::copy(call.frames.list() + table.first_frame, call.frames.list() + table.end_frame,
                table.frames);
    const bool in_shares = call.slots.frames == nullptr;
    const int32_t end = in_shares ? table.end_frame * call.slots.per_frame : call.count;
    for (grid.first_image = in_shares ? table.first_frame * call.slots.per_frame : 0;
         grid.first_image < end; grid.first_image += kMaxGridSide) {
      if (const cudaError_t error = launch(Min(end - grid.first_image, kMaxGridSide))) return error;
    }
  }
  return cudaSuccess;
}

}  // namespace twincv::internal::cuda
