#include "twincv/resize.h"

#include "cv/pairs.h"

namespace twincv {
namespace internal {
namespace {

Status RunResize(ContextState& state, const Pairs& pairs, const ResizeOptions& options) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"interpolation"}, options.interpolation));
  TWINCV_RETURN_IF_ERROR(pairs.Check(state));
  if (pairs.count() == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckSameFormat(pairs, "Preprocess resizes those"));

  const ImageView first = PlaneOf(pairs.sources[0], 0);
  const Reader reader = MakeReader(first.format, first.type, {}, first.format);
  state.jobs.resize(pairs.distinct());
  for (int plane = 0; plane < Describe(pairs.sources[0].format).planes; ++plane) {
    for (int64_t i = 0; i < pairs.distinct(); ++i) {
      const ImageView source = PlaneOf(pairs.sources[i], plane);
      const Target target = TargetOf(pairs.destinations[i], plane);
      state.jobs[i] = {MakeRoute(MakeSource(source), reader, options.interpolation,
                                 Stretched(Whole(source.size), target.size), target),
                       reader};
    }
    TWINCV_RETURN_IF_ERROR(state.backend->Resize(
        {PlainWriter(reader.channels, first.type), pairs.JobsOf(state.jobs)}));
  }
  return {};
}

}  // namespace
}  // namespace internal

Status Resize(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
              const ResizeOptions& options) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunResize(state, {sources, destinations}, options);
  });
}

}  // namespace twincv
