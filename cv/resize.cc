#include "twincv/resize.h"

#include "cv/pairs.h"

namespace twincv {
namespace internal {
namespace {

Status CheckScale(const Pairs& pairs, const ResizeOptions& options) {
  if (Describe(options.interpolation).library != Library::kOpenCv) {
    return Invalid("interpolation is ", options.interpolation,
                   "; with a scale expected one of OpenCV's, since the others take a size");
  }
  for (int64_t i = 0; i < pairs.distinct(); ++i) {
    const Result<Size> size = ScaledSize(pairs.sources[i].size, *options.scale);
    TWINCV_RETURN_IF_ERROR(size.status());
    if (pairs.destinations[i].size != *size) {
      return Invalid("destinations[", i, "].size is ", pairs.destinations[i].size, "; expected ",
                     *size, ", its source's times the scale");
    }
  }
  return {};
}

// The sides of the boxes whose means OpenCV takes, if a scale makes it do so.
std::optional<Size> BoxesFor(const ResizeOptions& options, DataType type) {
  if (!options.scale || type != DataType::kU8) return std::nullopt;
  const double x = 1 / options.scale->x;
  const double y = 1 / options.scale->y;
  if (x < 1 || y < 1 || !IsWholeStep(x) || !IsWholeStep(y)) return std::nullopt;
  const Size box = {static_cast<int32_t>(std::rint(x)), static_cast<int32_t>(std::rint(y))};
  const bool halves = options.interpolation == Interpolation::kLinear && box == Size{2, 2};
  return halves || options.interpolation == Interpolation::kArea ? std::optional(box)
                                                                 : std::nullopt;
}

// Along one axis: the whole boxes, or else the one after them that the image's edge cuts short.
struct BoxRun {
  BoxRun(int32_t source_length, int32_t resized_length, int32_t box, bool cut) {
    const int32_t whole = Min(source_length / box, resized_length);
    first = cut ? whole : 0;
    count = cut ? resized_length - whole : whole;
    source_first = first * box;
    source_count = cut ? source_length - source_first : count * box;
  }

  int32_t first;
  int32_t count;
  int32_t source_first;
  int32_t source_count;
};

// Box means are up to four resizes at whole ratios. Bit 0 of `part` asks for the cut column, and
// bit 1 for the cut row.
std::optional<ImageJob> BoxJob(const ImageView& source, const Reader& reader, Target target,
                               Size box, int part) {
  // A scale that leaves the size as it is makes a copy.
  if (source.size == target.size) box = {1, 1};
  const BoxRun x(source.size.width, target.size.width, box.width, (part & 1) != 0);
  const BoxRun y(source.size.height, target.size.height, box.height, (part & 2) != 0);
  if (x.count == 0 || y.count == 0) return std::nullopt;
  target.data = target.Row(0, y.first) + int64_t{x.first} * reader.channels;
  target.size = {x.count, y.count};
  const Placement placement =
      Stretched({x.source_first, y.source_first, x.source_count, y.source_count}, target.size);
  if (part == 0)
    return MakeImageJob(MakeSource(source), reader, Interpolation::kArea, placement, target);
  return ImageJob{MakeCutBoxSampler(placement), MakeSource(source), target};
}

ImageJob WholeImageJob(const ImageView& source, const Reader& reader, const Target& target,
                       const ResizeOptions& options) {
  const ScaleFactors scale = options.scale.value_or(ScaleFactors{0, 0});
  return {MakeSampler(options.interpolation, Stretched(Whole(source.size), target.size),
                      reader.depth, reader.channels, scale.x, scale.y),
          MakeSource(source), target};
}

Status RunResize(ContextState& state, const Pairs& pairs, const ResizeOptions& options) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"interpolation"}, options.interpolation));
  TWINCV_RETURN_IF_ERROR(pairs.Check(state));
  if (options.scale) TWINCV_RETURN_IF_ERROR(CheckScale(pairs, options));
  if (pairs.count() == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckSameFormat(pairs, "Preprocess resizes those"));

  const ImageView first = PlaneOf(pairs.sources[0], 0);
  const Reader reader = MakeReader(first.format, first.type, {}, first.format);
  const std::optional<Size> box = BoxesFor(options, first.type);
  state.jobs.reserve(pairs.distinct());
  for (int plane = 0; plane < Describe(pairs.sources[0].format).planes; ++plane) {
    for (int part = 0; part < (box ? 4 : 1); ++part) {
      state.jobs.clear();
      for (int64_t i = 0; i < pairs.distinct(); ++i) {
        const ImageView source = PlaneOf(pairs.sources[i], plane);
        const Target target = TargetOf(pairs.destinations[i], plane);
        const std::optional<ImageJob> job = box ? BoxJob(source, reader, target, *box, part)
                                                : WholeImageJob(source, reader, target, options);
        if (job) state.jobs.push_back({*job, reader});
      }
      if (state.jobs.empty()) continue;
      Jobs<ResizeJob> jobs = pairs.JobsOf(state.jobs);
      if (!jobs.strided) jobs.count = std::ssize(state.jobs);
      TWINCV_RETURN_IF_ERROR(
          state.backend->Resize({PlainWriter(reader.channels, first.type), jobs}));
    }
  }
  return {};
}

}  // namespace
}  // namespace internal

Result<Size> ScaledSize(Size size, ScaleFactors scale) {
  return internal::Guard([&]() -> Result<Size> {
    TWINCV_RETURN_IF_ERROR(internal::CheckSize({"size"}, size));
    const double width = std::rint(size.width * scale.x);
    const double height = std::rint(size.height * scale.y);
    if (width >= 1 && width <= kMaxSide && height >= 1 && height <= kMaxSide)
      return Size{static_cast<int32_t>(width), static_cast<int32_t>(height)};
    return internal::Invalid("scale is (", scale.x, ", ", scale.y, "); expected factors that give ",
                             size, " sides from 1 to ", kMaxSide);
  });
}

Status Resize(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
              const ResizeOptions& options) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunResize(state, {sources, destinations}, options);
  });
}

bool PillowVersionsDiffer(Size source, Size resized) {
  using internal::Library;
  return internal::IsValidSize(source) && internal::IsValidSize(resized) &&
         FiltersRowsFirst(Library::kPillow12, source, resized) !=
             FiltersRowsFirst(Library::kPillow13, source, resized);
}

}  // namespace twincv
