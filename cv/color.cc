#include "twincv/color.h"

#include "cv/lower.h"
#include "cv/pairs.h"
#include "cv/warnings.h"

namespace twincv {
namespace internal {
namespace {

Status ToYuv(ContextState& state, const Pairs& pairs, ChromaSampling chroma) {
  const ImageView from = pairs.sources[0];
  const ImageView to = pairs.destinations[0];
  if (Describe(from.format).model == ColorModel::kYuv || from.type != DataType::kU8) {
    return Invalid("sources[0] is ", from.format, " of ", from.type,
                   "; expected grey or RGB of uint8 for ", to.format);
  }
  state.yuv_jobs.resize(pairs.distinct());
  for (int64_t i = 0; i < pairs.distinct(); ++i) {
    state.yuv_jobs[i] = {MakeSource(pairs.sources[i]), MakeSource(pairs.destinations[i]),
                         pairs.sources[i].size};
  }
  const FormatInfo format = Describe(to.format);
  const ToYuvStages stages = {MakeReader(from.format, from.type, {}, PixelFormat::kRgb),
                              MakeRgbToYuvMatrix(to.yuv),
                              {format.components[0], format.components[1], format.components[2]},
                              chroma};
  return state.backend->ConvertToYuv({stages, pairs.JobsOf(state.yuv_jobs)});
}

Result<Reader> ReaderFor(const ImageView& from, const ImageView& to, const ColorOptions& options) {
  const FormatInfo source = Describe(from.format);
  if (!options.background || source.channels == source.colors())
    return MakeReader(from.format, from.type, from.yuv, to.format, to.type);
  const ChannelValues& color = *options.background;
  if (from.type != DataType::kU8)
    return Invalid("sources[0].type is ", from.type, "; expected uint8 with a background");
  const auto byte = [&](int channel) { return static_cast<int32_t>(color[channel]); };
  return MakeBlendingReader(from.format, to.format, {byte(0), byte(1), byte(2)});
}

Status ToPixels(ContextState& state, const Pairs& pairs, const ColorOptions& options) {
  const ImageView from = pairs.sources[0];
  const ImageView to = pairs.destinations[0];
  const bool has_ten_bits = HasTenBits(from.format);
  if (to.type != from.type && !(has_ten_bits && to.type == DataType::kU8)) {
    return Invalid("destinations[0].type is ", to.type, "; expected ",
                   has_ten_bits ? "uint8 or " : "", from.type);
  }
  state.jobs.resize(pairs.distinct());
  for (int64_t i = 0; i < pairs.distinct(); ++i) {
    const Result<Reader> reader = ReaderFor(pairs.sources[i], to, options);
    TWINCV_RETURN_IF_ERROR(reader.status());
    const Target target = TargetOf(pairs.destinations[i]);
    const Placement unchanged = Stretched(Whole(target.size), target.size);
    state.jobs[i] = {MakeImageJob(MakeSource(pairs.sources[i]), *reader, Interpolation::kNearest,
                                  unchanged, target),
                     *reader};
  }
  return state.backend->Resize(
      {PlainWriter(Describe(to.format).channels, to.type), pairs.JobsOf(state.jobs)});
}

Status RunConvertColor(ContextState& state, const Pairs& pairs, const ColorOptions& options) {
  using enum PixelFormat;
  TWINCV_RETURN_IF_ERROR(CheckEnum({"chroma"}, options.chroma));
  TWINCV_RETURN_IF_ERROR(pairs.Check(state, Encodings::kAny));
  if (pairs.count() == 0) return {};
  for (int64_t i = 0; i < pairs.distinct(); ++i) {
    if (pairs.destinations[i].size != pairs.sources[i].size) {
      return Invalid("destinations[", i, "].size is ", pairs.destinations[i].size,
                     "; expected its source's, ", pairs.sources[i].size);
    }
  }
  const PixelFormat to = pairs.destinations[0].format;
  if (options.background) {
    TWINCV_RETURN_IF_ERROR(CheckValueCount("background", *options.background, 3));
    TWINCV_RETURN_IF_ERROR(CheckPixel("background", *options.background, DataType::kU8));
    if (to != kRgb && to != kBgr)
      return Invalid("destinations[0].format is ", to, "; expected rgb or bgr with a background");
  }
  Status warnings;
  for (int64_t i = 0; i < pairs.distinct(); ++i)
    warnings = ReviewEncodings(pairs.sources[i], pairs.destinations[i]).WithWarningsOf(warnings);
  if (to == kGray || to == kRgb || to == kBgr || to == kRgba || to == kBgra)
    return ToPixels(state, pairs, options).WithWarningsOf(warnings);
  if (to == kNv12 || to == kNv21 || to == kI420 || to == kYv12)
    return ToYuv(state, pairs, options.chroma).WithWarningsOf(warnings);
  return Invalid("destinations[0].format is ", to,
                 "; expected gray, rgb, bgr, rgba, bgra, nv12, nv21, i420 or yv12");
}

}  // namespace
}  // namespace internal

Status ConvertColor(Context& context, const ImageBatch& sources,
                    const MutableImageBatch& destinations, const ColorOptions& options) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunConvertColor(state, {sources, destinations}, options);
  });
}

}  // namespace twincv
