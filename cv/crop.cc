// Crops by boxes and by matrices.

#include "common/jobs/crop.h"

#include "cv/pairs.h"
#include "cv/plan.h"

namespace twincv {
namespace internal {
namespace {

// What all forms share. `warp` is null for boxes. The call has no crops yet.
Result<CropCall> Begin(ContextState& state, const PreprocessPlan& plan, const CropFrames& frames,
                       int64_t count, const TensorView& tensor, const PlanWarpOptions* warp) {
  const Memory memory = state.backend->memory();
  CropCall call;
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(CheckCount("crops", count));
  IndirectBatch& kind = call.indirect_frames;
  if (const auto* listed = std::get_if<ImageBatch>(&frames)) {
    TWINCV_RETURN_IF_ERROR(CheckBatch("frames", *listed));
    TWINCV_RETURN_IF_ERROR(CheckViews("frames", *listed, state));
    call.frames = *listed;
    const ImageView first = listed->size() > 0 ? (*listed)[0] : ImageView();
    kind = {nullptr, listed->size(), first.format, memory, first.type, first.yuv};
  } else {
    kind = std::get<IndirectBatch>(frames);
    TWINCV_RETURN_IF_ERROR(CheckIndirect(kind, memory));
  }
  if (count == 0) return call;
  if (kind.count == 0)
    return Invalid("frames counts 0 images; expected at least 1 for ", count, " crops");

  if (warp != nullptr) {
    const Result<WarpStages> stages =
        LowerWarpStages(plan, kind.format, kind.type, kind.yuv, warp->border);
    TWINCV_RETURN_IF_ERROR(stages.status());
    call.stages = *stages;
    call.by_matrix = true;
    call.border = warp->border;
    call.inverse = warp->inverse;
  } else {
    call.stages = {plan.ReaderOf(kind.format, kind.type, kind.yuv),
                   plan.options.interpolation,
                   {},
                   plan.writer};
    call.rule = plan.rule;
    TWINCV_RETURN_IF_ERROR(CheckDepth(plan.options, call.stages.reader.depth));
  }
  const Result<CheckedTensor> output = plan.CheckAnySize(tensor, count, memory);
  TWINCV_RETURN_IF_ERROR(output.status());
  for (const ViewRegion& input : state.regions)
    TWINCV_RETURN_IF_ERROR(CheckApart(input.argument, input.region, {"tensor"}, output->region));
  call.count = static_cast<int32_t>(count);
  call.slots.frame_count = static_cast<int32_t>(kind.count);
  call.first = output->first;
  call.target_stride = output->image_pitch;
  return call;
}

Status Run(ContextState& state, const PreprocessPlan& plan, const CropCall& call,
           const TensorView& tensor) {
  const IndirectBatch& kind = call.indirect_frames;
  return plan.Write(state, tensor, [&] { return state.backend->Crop(call); })
      .WithWarningsOf(ReviewInput(plan.options, {{}, kind.format, kind.type, {}, {}, kind.yuv}));
}

Status CheckFrame(int64_t index, int32_t frame, const ImageBatch& frames) {
  if (frame >= 0 && frame < frames.size()) return {};
  return Invalid("crops[", index, "].frame is ", frame, "; expected 0 to ", frames.size() - 1);
}

Result<Placement> Place(const PreprocessPlan& plan, int64_t index, const BoxCrop& crop,
                        const ImageBatch& frames, Size room) {
  TWINCV_RETURN_IF_ERROR(CheckFrame(index, crop.frame, frames));
  const auto& [x1, y1, x2, y2] = crop.box;
  const Size frame = frames[crop.frame].size;
  const Rect part = PixelsOf(crop.box, frame);
  if (part.width == 0) {
    const bool is_inside = x1 >= 0 && y1 >= 0 && x1 <= x2 && y1 <= y2 &&
                           x2 <= static_cast<float>(frame.width) &&
                           y2 <= static_cast<float>(frame.height);
    if (is_inside) return Placement();
    return Invalid("crops[", index, "].box is (", x1, ", ", y1, ", ", x2, ", ", y2,
                   "); expected x1, y1, x2, y2 around at least one pixel of its ", frame, " frame");
  }
  Result<Framing> framing = FrameImage({"crops", index}, plan.rule, part.size());
  TWINCV_RETURN_IF_ERROR(framing.status());
  if (framing->output.width > room.width || framing->output.height > room.height) {
    return Invalid("the output for crops[", index, "] is ", framing->output,
                   "; expected it to fit the tensor, which is ", room);
  }
  return PlacedWithin(part, framing->placement);
}

Status CropBoxes(ContextState& state, const PreprocessPlan& plan, const ImageBatch& frames,
                 Span<const BoxCrop> crops, const TensorView& tensor, Span<Placement> placements) {
  Result<CropCall> call = Begin(state, plan, frames, std::ssize(crops), tensor, nullptr);
  TWINCV_RETURN_IF_ERROR(call.status());
  TWINCV_RETURN_IF_ERROR(CheckList("crops", crops.data(), !crops.empty()));
  if (!placements.empty() && (placements.size() != crops.size() || placements.data() == nullptr)) {
    return Invalid("placements has ", placements.data() == nullptr ? 0 : placements.size(),
                   " entries; expected none, or one for each of ", crops.size(), " crops");
  }
  const auto place = [&](int64_t i) { return Place(plan, i, crops[i], frames, tensor.shape.size); };
  for (int64_t i = 0; i < call->count; ++i) TWINCV_RETURN_IF_ERROR(place(i).status());
  for (int64_t i = 0; i < std::ssize(placements); ++i) placements[i] = *place(i);
  call->boxes = crops.data();
  return crops.empty() ? Status() : Run(state, plan, *call, tensor);
}

template <typename MatrixCrop>
Status CropByMatrices(ContextState& state, const PreprocessPlan& plan, const ImageBatch& frames,
                      Span<const MatrixCrop> crops, const TensorView& tensor,
                      const PlanWarpOptions& options) {
  Result<CropCall> call = Begin(state, plan, frames, std::ssize(crops), tensor, &options);
  TWINCV_RETURN_IF_ERROR(call.status());
  TWINCV_RETURN_IF_ERROR(CheckList("crops", crops.data(), !crops.empty()));
  for (int64_t i = 0; i < call->count; ++i) {
    TWINCV_RETURN_IF_ERROR(CheckFrame(i, crops[i].frame, frames));
    if (Locator locator; !LowerMatrix(crops[i].matrix, options.inverse, locator))
      return BadMatrix({"crops", i, ".matrix"}, crops[i].matrix.m);
  }
  if constexpr (std::is_same_v<MatrixCrop, AffineCrop>) {
    call->matrices = crops.data();
  } else {
    call->perspective = true;
    call->homographies = crops.data();
  }
  return crops.empty() ? Status() : Run(state, plan, *call, tensor);
}

template <typename Shape>
Status CropIndirectly(ContextState& state, const PreprocessPlan& plan, const CropFrames& frames,
                      const IndirectCrops<Shape>& crops, const TensorView& tensor,
                      const PlanWarpOptions* warp, Placement* placements) {
  Result<CropCall> call = Begin(state, plan, frames, crops.capacity, tensor, warp);
  if (!call.ok() || call->count == 0) return call.status();
  TWINCV_RETURN_IF_ERROR(CheckMemory({"crops.memory"}, crops.memory, state.backend->memory()));
  TWINCV_RETURN_IF_ERROR(CheckList("crops.shapes", crops.shapes, true));
  TWINCV_RETURN_IF_ERROR(CheckList("crops.frames", crops.frames, false));
  TWINCV_RETURN_IF_ERROR(CheckList("crops.counts", crops.counts, false));
  TWINCV_RETURN_IF_ERROR(CheckList("placements", placements, false));
  if (crops.counts != nullptr && plan.mean_image != nullptr)
    return Invalid("crops.counts is given; expected none for a plan with a mean_image");
  const int32_t frame_count = call->slots.frame_count;
  if (crops.frames == nullptr && call->count % frame_count != 0) {
    return Invalid("crops.capacity is ", call->count,
                   "; without crops.frames, expected a multiple of the ", frame_count, " frames");
  }
  call->slots = {crops.shapes, crops.frames, crops.counts, frame_count, call->count / frame_count};
  call->perspective = std::is_same_v<Shape, Homography>;
  call->placements = placements;
  return Run(state, plan, *call, tensor);
}

}  // namespace
}  // namespace internal

using namespace internal;  // NOLINT(google-build-using-namespace)

Status Preprocess::Crop(Context& context, const ImageBatch& frames, Span<const BoxCrop> crops,
                        const TensorView& tensor, Span<Placement> placements) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? CropBoxes(state, *plan_, frames, crops, tensor, placements) : Check();
  });
}

Status Preprocess::Crop(Context& context, const CropFrames& frames, const IndirectCrops<Box>& crops,
                        const TensorView& tensor, Placement* placements) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? CropIndirectly(state, *plan_, frames, crops, tensor, nullptr, placements)
                 : Check();
  });
}

Status Preprocess::Crop(Context& context, const ImageBatch& frames, Span<const AffineCrop> crops,
                        const TensorView& tensor, const PlanWarpOptions& options) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? CropByMatrices(state, *plan_, frames, crops, tensor, options) : Check();
  });
}

Status Preprocess::Crop(Context& context, const CropFrames& frames,
                        const IndirectCrops<Affine>& crops, const TensorView& tensor,
                        const PlanWarpOptions& options) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? CropIndirectly(state, *plan_, frames, crops, tensor, &options, nullptr)
                 : Check();
  });
}

Status Preprocess::Crop(Context& context, const ImageBatch& frames,
                        Span<const PerspectiveCrop> crops, const TensorView& tensor,
                        const PlanWarpOptions& options) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? CropByMatrices(state, *plan_, frames, crops, tensor, options) : Check();
  });
}

Status Preprocess::Crop(Context& context, const CropFrames& frames,
                        const IndirectCrops<Homography>& crops, const TensorView& tensor,
                        const PlanWarpOptions& options) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? CropIndirectly(state, *plan_, frames, crops, tensor, &options, nullptr)
                 : Check();
  });
}

}  // namespace twincv
