#include "twincv/resize.h"

#include "cv/context_state.h"
#include "cv/validate.h"

namespace twincv {
namespace internal {
namespace {

// `repeats` pairs of images, which are more than one only if both batches are strided.
Status CheckPair(const ImageBatch& sources, const MutableImageBatch& destinations, int64_t index,
                 int64_t repeats, Memory memory) {
  const Argument source_name = {"sources", index};
  const Argument destination_name = {"destinations", index};
  const ImageView source = sources[index];
  const ImageView destination = destinations[index];
  TWINCV_RETURN_IF_ERROR(CheckView(source_name, source, memory));
  if (Describe(source.format).model == ColorModel::kYuv) {
    return Invalid(source_name, ".format is ", source.format,
                   "; expected gray, rgb, bgr, rgba or bgra (Preprocess resizes YUV)");
  }
  const PixelFormat format = sources[0].format;
  if (source.format != format || destination.format != format) {
    const bool in_source = source.format != format;
    return Invalid(in_source ? source_name : destination_name, ".format is ",
                   in_source ? source.format : destination.format,
                   "; expected that of the first source, which is ", format);
  }
  TWINCV_RETURN_IF_ERROR(CheckView(destination_name, destination, memory));
  const Region input = RegionOf(source, 0, repeats, sources.image_pitch());
  TWINCV_RETURN_IF_ERROR(CheckInput(source_name, input));
  if (index == 0 && !destinations.is_list()) {
    TWINCV_RETURN_IF_ERROR(
        CheckOutput({"destinations"},
                    RegionOf(destination, 0, destinations.size(), destinations.image_pitch())));
  }
  return CheckApart(source_name, input, destination_name,
                    RegionOf(destination, 0, repeats, destinations.image_pitch()));
}

Status RunResize(ContextState& state, const ImageBatch& sources,
                 const MutableImageBatch& destinations, const ResizeOptions& options) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"interpolation"}, options.interpolation));
  TWINCV_RETURN_IF_ERROR(CheckBatch("sources", sources));
  TWINCV_RETURN_IF_ERROR(CheckBatch("destinations", destinations));
  const int64_t count = sources.size();
  if (destinations.size() != count) {
    return Invalid("destinations counts ", destinations.size(), " images; expected ", count,
                   ", as in sources");
  }
  if (count == 0) return {};

  const bool strided = !sources.is_list() && !destinations.is_list();
  state.jobs.resize(strided ? 1 : count);
  for (int64_t i = 0; i < std::ssize(state.jobs); ++i) {
    TWINCV_RETURN_IF_ERROR(
        CheckPair(sources, destinations, i, strided ? count : 1, state.backend->memory()));
    const ImageView source = sources[i];
    const MutableImageView destination = destinations[i];
    FramingRule stretch;
    stretch.resized = destination.size;
    const auto [data, pitch] = destination.planes[0];
    state.jobs[i] = MakeJob(source, Frame(stretch, source.size).placement, source.format,
                            {static_cast<uint8_t*>(data), pitch, 0, destination.size});
  }
  return state.backend->Resize({.interpolation = options.interpolation,
                                .writer = PlainWriter(sources[0].format),
                                .count = count,
                                .jobs = state.jobs.data(),
                                .strided = strided,
                                .source_stride = sources.image_pitch(),
                                .target_stride = destinations.image_pitch()});
}

}  // namespace
}  // namespace internal

Status Resize(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
              const ResizeOptions& options) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunResize(state, sources, destinations, options);
  });
}

}  // namespace twincv
