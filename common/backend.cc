#include "common/backend.h"

#include "common/errors.h"
#include "common/lent_scratch.h"

namespace twincv::internal {

Status HostBackend::Crop(const CropCall& call) {
  const WarpStages& stages = call.stages;
  for (int32_t slot = 0; slot < call.count;) {
    int64_t jobs = 0;
    for (; slot < call.count && jobs < kCropsAtOnce; ++slot) {
      const int32_t index = call.boxes != nullptr          ? call.boxes[slot].frame
                            : call.matrices != nullptr     ? call.matrices[slot].frame
                            : call.homographies != nullptr ? call.homographies[slot].frame
                                                           : call.slots.FrameOf(slot);
      if (index == kUnusedSlot) continue;
      ImageView listed;
      const ImageView* frame = index == kNoFrame ? nullptr
                               : call.indirect_frames.images != nullptr
                                   ? ValidView(call.indirect_frames, index)
                                   : &(listed = call.frames[index]);
      Target target = call.first;
      target.data += slot * call.target_stride;
      if (call.by_matrix) {
        const auto warp = [&]<typename Listed>(const Listed* listed_crops) {
          using Matrix = decltype(Listed::matrix);
          return MakeCropWarp(frame,
                              listed_crops != nullptr
                                  ? listed_crops[slot].matrix
                                  : static_cast<const Matrix*>(call.slots.shapes)[slot],
                              call.inverse, call.border, target);
        };
        warps_[jobs++] = call.perspective ? warp(call.homographies) : warp(call.matrices);
        continue;
      }
      const Box& box = call.boxes != nullptr ? call.boxes[slot].box
                                             : static_cast<const Box*>(call.slots.shapes)[slot];
      Placement placement;
      resizes_[jobs++] = {
          MakeJobOrPadding(frame, frame != nullptr ? PixelsOf(box, frame->size) : Rect{}, call.rule,
                           stages.interpolation, stages.reader, target, placement),
          stages.reader};
      if (call.placements != nullptr) call.placements[slot] = placement;
    }
    if (jobs > 0)
      TWINCV_RETURN_IF_ERROR(call.by_matrix ? Warp({stages, {jobs, warps_}})
                                            : Resize({stages.writer, {jobs, resizes_}}));
  }
  return {};
}

Status HostBackend::FitMatrices(const FitCall& call) {
  for (int64_t i = 0; i < call.count; ++i) call.Fit(i);
  return {};
}

Status HostBackend::ConvertJpegPlanes(Span<const JpegJob> jobs) {
  for (const JpegJob& job : jobs) {
    for (int32_t y = 0; y < job.size.height; ++y) {
      for (int32_t x = 0; x < job.size.width; ++x)
        StoreJpegPixel(job, x, y, JpegPixel(job, ModeOf(job), x, y));
    }
  }
  return {};
}

Status HostBackend::WithScratch(size_t bytes, const MemoryUser& use) {
  if (scratch_allocator_.allocate) return use(LentScratch(scratch_allocator_, bytes, {}).data());
  return use(std::make_unique_for_overwrite<uint8_t[]>(bytes).get());
}

Status HostBackend::QueueCopy(const StagedRows& rows) {
  for (int64_t y = 0; y < rows.rows; ++y)
    std::memcpy(rows.destination + y * rows.pitch, rows.source + y * rows.row_bytes,
                rows.row_bytes);
  return {};
}

}  // namespace twincv::internal
