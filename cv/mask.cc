#include "cv/context_state.h"
#include "twincv/preprocess.h"

namespace twincv {
namespace internal {
namespace {

Status RunWriteMask(ContextState& state, Span<const Placement> placements, const TensorView& mask) {
  const auto count = static_cast<int64_t>(placements.size());
  const TensorShape& shape = mask.shape;
  TWINCV_RETURN_IF_ERROR(CheckShape("mask", shape));
  TWINCV_RETURN_IF_ERROR(
      CheckShape("mask", shape, {count, 1, shape.size, shape.type, shape.layout}));
  if (count == 0) return {};
  if (placements.data() == nullptr)
    return Invalid("placements is null; expected ", count, " entries");
  const Result<CheckedTensor> output = CheckTensor("mask", mask, state.backend->memory(), true);
  TWINCV_RETURN_IF_ERROR(output.status());

  // Reuses the resize pipeline: an image with only an opaque alpha channel gives 1 inside the
  // content, and the padding gives 0.
  Reader reader = {};
  reader.source_type = reader.depth = DataType::kF32;
  reader.output_channel_from[0] = kOpaque;
  state.jobs.resize(count);
  for (int64_t i = 0; i < count; ++i) {
    const Rect& content = placements[i].content;
    if (Min(Min(content.x, content.y), Min(content.width, content.height)) < 0 ||
        content.x > shape.size.width - content.width ||
        content.y > shape.size.height - content.height) {
      return Invalid("placements[", i, "].content is ", content,
                     "; expected it to lie inside mask, which is ", shape.size);
    }
    const Rect whole = {0, 0, shape.size.width, shape.size.height};
    state.jobs[i] = {MakeImageJob({}, reader, Interpolation::kNearest,
                                  {whole, whole, Intersect(content, whole)}, (*output)[i]),
                     reader};
  }
  return state.backend->Resize({PlainWriter(1, shape.type), {count, state.jobs.data()}});
}

}  // namespace
}  // namespace internal

Status WriteMask(Context& context, Span<const Placement> placements, const TensorView& mask) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunWriteMask(state, placements, mask);
  });
}

}  // namespace twincv
