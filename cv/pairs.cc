#include "cv/pairs.h"

namespace twincv::internal {
namespace {

Status CheckLikeFirst(Argument argument, const ImageView& image, const ImageView& first,
                      Encodings encodings) {
  if (image.format != first.format || image.type != first.type) {
    return Invalid(argument, " is ", image.format, " of ", image.type, "; expected ", first.format,
                   " of ", first.type, ", as the first is");
  }
  if (encodings == Encodings::kAny || image.yuv == first.yuv ||
      Describe(image.format).model != ColorModel::kYuv)
    return {};
  return Invalid(argument, ".yuv is ", image.yuv.matrix, ' ', image.yuv.range, ' ',
                 image.yuv.converter, "; expected ", first.yuv.matrix, ' ', first.yuv.range, ' ',
                 first.yuv.converter, ", as the first's is");
}

}  // namespace
template <typename Void>
Status CheckViews(const char* name, const BasicImageBatch<Void>& batch, ContextState& state,
                  Encodings encodings) {
  constexpr bool kWritten = !std::is_const_v<Void>;
  for (int64_t i = 0; i < DistinctImages(batch); ++i) {
    const ImageView image = batch[i];
    TWINCV_RETURN_IF_ERROR(CheckView({name, i}, image, state.backend->memory()));
    if (i > 0) TWINCV_RETURN_IF_ERROR(CheckLikeFirst({name, i}, image, batch[0], encodings));
    for (int plane = 0; plane < Describe(image.format).planes; ++plane) {
      const Region region =
          RegionOf(image, plane, batch.is_list() ? 1 : batch.size(), batch.image_pitch());
      TWINCV_RETURN_IF_ERROR(kWritten ? CheckOutput({name}, region) : CheckInput({name}, region));
      state.regions.push_back({{name, i}, region, kWritten, 0, 0});
    }
  }
  return {};
}

template Status CheckViews(const char*, const ImageBatch&, ContextState&, Encodings);

Status CheckSameFormat(const Pairs& pairs, const char* alternative) {
  const ImageView first = pairs.sources[0];
  if (Describe(first.format).model == ColorModel::kYuv) {
    return Invalid("sources[0].format is ", first.format, "; expected one that is not YUV (",
                   alternative, ')');
  }
  const ImageView other = pairs.destinations[0];
  if (other.format == first.format && other.type == first.type) return {};
  return Invalid("destinations[0] is ", other.format, " of ", other.type, "; expected ",
                 first.format, " of ", first.type, ", as the sources are");
}

Status Pairs::Check(ContextState& state, Encodings of_sources) const {
  TWINCV_RETURN_IF_ERROR(CheckBatch("sources", sources));
  TWINCV_RETURN_IF_ERROR(CheckBatch("destinations", destinations));
  if (destinations.size() != count()) {
    return Invalid("destinations counts ", destinations.size(), " images; expected ", count(),
                   ", as in sources");
  }
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(CheckViews("sources", sources, state, of_sources));
  TWINCV_RETURN_IF_ERROR(CheckViews("destinations", destinations, state));
  return CheckAllApart(state.regions);
}

}  // namespace twincv::internal
