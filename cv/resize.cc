#include "twincv/resize.h"

#include "cv/pairs.h"

namespace twincv {
namespace internal {
namespace {

Status RunResize(ContextState& state, const Pairs& pairs, const ResizeOptions& options) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"interpolation"}, options.interpolation));
  TWINCV_RETURN_IF_ERROR(pairs.Check(state));
  if (pairs.count() == 0) return {};
  const ImageView first = pairs.sources[0];
  const FormatInfo format = Describe(first.format);
  if (format.model == ColorModel::kYuv) {
    return Invalid("sources[0].format is ", first.format,
                   "; expected one that is not YUV (Preprocess resizes those)");
  }
  if (const ImageView other = pairs.destinations[0];
      other.format != first.format || other.type != first.type) {
    return Invalid("destinations[0] is ", other.format, " of ", other.type, "; expected ",
                   first.format, " of ", first.type, ", as the sources are");
  }

  // Each plane is an image of its own.
  const PixelFormat of_plane = format.planes > 1 ? PixelFormat::kGray : first.format;
  const Reader reader = MakeReader(of_plane, first.type, {}, of_plane);
  state.jobs.resize(pairs.distinct());
  for (int plane = 0; plane < format.planes; ++plane) {
    for (int64_t i = 0; i < pairs.distinct(); ++i) {
      ImageView source = pairs.sources[i];
      source.format = of_plane;
      source.planes[0] = source.planes[plane];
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
