// Warps and remap, alone and in a plan.

#include "twincv/warp.h"

#include "common/math/matrix.h"
#include "cv/pairs.h"
#include "cv/plan.h"

namespace twincv {
namespace internal {
namespace {

Status CheckFilter(const char* name, Interpolation interpolation, bool allows_lanczos) {
  using enum Interpolation;
  TWINCV_RETURN_IF_ERROR(CheckEnum({name}, interpolation));
  if (interpolation <= kCubic || interpolation == kCatmullRom ||
      (interpolation == kLanczos4 && allows_lanczos))
    return {};
  return Invalid(name, " is ", interpolation, "; for a ", allows_lanczos ? "warp" : "map",
                 " expected one of nearest, linear, cubic, catmull_rom",
                 allows_lanczos ? ", lanczos4" : "");
}

Status CheckOneOrEach(const char* name, int64_t given, int64_t images) {
  if (given == 1 || given == images) return {};
  return Invalid(name, " counts ", given, "; expected 1, or one for each of ", images, " images");
}

// The two sources of positions. Check also adds what they read to the state's regions.
template <typename Matrix>
struct ByMatrix {
  Span<const Matrix> matrices;
  bool inverse;

  int64_t count() const { return static_cast<int64_t>(matrices.size()); }

  Status Check(int64_t images, ContextState& /*state*/) const {
    TWINCV_RETURN_IF_ERROR(CheckOneOrEach("matrices", count(), images));
    return CheckList("matrices", matrices.data(), count() > 0);
  }

  Status Lower(int64_t index, WarpJob& job) const {
    return LowerMatrix(matrices[index], inverse, job.locator)
               ? Status()
               : BadMatrix({"matrices", index}, matrices[index].m);
  }
};

struct ByMap {
  const Maps& maps;

  int64_t count() const { return maps.x.size(); }
  bool paired() const { return maps.y.size() == 0; }

  Status CheckPart(const char* name, const ImageBatch& part, ContextState& state) const {
    TWINCV_RETURN_IF_ERROR(CheckBatch(name, part));
    TWINCV_RETURN_IF_ERROR(CheckViews(name, part, state));
    if (part.size() == 0) return {};
    const PixelFormat format = paired() ? PixelFormat::kGrayAlpha : PixelFormat::kGray;
    if (part[0].format == format && part[0].type == DataType::kF32) return {};
    return Invalid(name, "[0] is ", part[0].format, " of ", part[0].type, "; expected ", format,
                   " of float32 ", paired() ? "without" : "with", " maps.y");
  }

  Status Check(int64_t images, ContextState& state) const {
    TWINCV_RETURN_IF_ERROR(CheckEnum({"maps.kind"}, maps.kind));
    TWINCV_RETURN_IF_ERROR(CheckFilter("maps.interpolation", maps.interpolation, false));
    TWINCV_RETURN_IF_ERROR(CheckOneOrEach("maps", count(), images));
    if (!paired() && maps.y.size() != count())
      return Invalid("maps.y counts ", maps.y.size(), "; expected ", count(), ", as maps.x does");
    TWINCV_RETURN_IF_ERROR(CheckPart("maps.x", maps.x, state));
    TWINCV_RETURN_IF_ERROR(CheckPart("maps.y", maps.y, state));
    return CheckAllApart(state.regions);
  }

  Status Lower(int64_t index, WarpJob& job) const {
    const ImageView x = maps.x[index];
    const ImageView y = paired() ? x : maps.y[index];
    if (y.size != x.size)
      return Invalid("maps.y[", index, "].size is ", y.size, "; expected ", x.size,
                     ", as in maps.x");
    Map& map = job.locator.map;
    map = {{static_cast<const uint8_t*>(x.planes[0].data),
            static_cast<const uint8_t*>(y.planes[0].data) + (paired() ? sizeof(float) : 0)},
           {x.planes[0].pitch, y.planes[0].pitch},
           paired() ? 8 : 4,
           maps.interpolation,
           maps.kind == MapKind::kAbsolute,
           {MakeMapAxis(maps.kind, maps.align_corners, x.size.width, job.target.size.width,
                        job.size.width),
            MakeMapAxis(maps.kind, maps.align_corners, x.size.height, job.target.size.height,
                        job.size.height)}};
    job.locator.kind = map.IsDense() ? Locating::kDenseMap : Locating::kStretchedMap;
    return {};
  }
};

// `jobs` has no list yet. `ends_of` gives an image's source and its target.
template <typename By, typename EndsOf>
Status RunJobs(ContextState& state, const WarpStages& stages, Border border, const By& by,
               Jobs<WarpJob> jobs, const EndsOf& ends_of) {
  jobs.strided = jobs.strided && by.count() == 1;
  state.warp_jobs.resize(jobs.distinct());
  for (int64_t i = 0; i < jobs.distinct(); ++i) {
    const auto [source, target] = ends_of(i);
    state.warp_jobs[i] = {MakeSource(source), source.size, border, {}, target};
    TWINCV_RETURN_IF_ERROR(by.Lower(Min(i, by.count() - 1), state.warp_jobs[i]));
  }
  jobs.list = state.warp_jobs.data();
  return state.backend->Warp({stages, jobs});
}

// `values` are in the order of the output's channels, from `first` on.
void SetBackground(const ChannelValues& values, int first, WarpStages& stages) {
  for (int c = 0; c < stages.writer.channels; ++c) {
    stages.background.channel[stages.reader.output_channel_from[c]] =
        RoundToDepth(stages.reader.depth, values[first + c]);
    stages.writer.fill[c] = Saturate<uint8_t>(values[first + c]);
  }
}

template <typename By>
Status WarpPairs(ContextState& state, const Pairs& pairs, const By& by,
                 const RemapOptions& options) {
  TWINCV_RETURN_IF_ERROR(CheckFilter("interpolation", options.interpolation, true));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"border"}, options.border));
  TWINCV_RETURN_IF_ERROR(pairs.Check(state));
  TWINCV_RETURN_IF_ERROR(by.Check(pairs.count(), state));
  if (pairs.count() == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckSameFormat(pairs, "Preprocess warps those"));
  const FormatInfo format = Describe(pairs.sources[0].format);
  const ImageView first = PlaneOf(pairs.sources[0], 0);
  TWINCV_RETURN_IF_ERROR(CheckValueCount("border_value", options.border_value, format.channels));
  TWINCV_RETURN_IF_ERROR(CheckPixel("border_value", options.border_value, first.type));

  const Reader reader = MakeReader(first.format, first.type, {}, first.format);
  WarpStages stages = {reader, options.interpolation, {}, PlainWriter(reader.channels, first.type)};
  for (int plane = 0; plane < format.planes; ++plane) {
    SetBackground(options.border_value, plane, stages);
    TWINCV_RETURN_IF_ERROR(
        RunJobs(state, stages, options.border, by, pairs.JobsOf(state.warp_jobs), [&](int64_t i) {
          return std::pair(PlaneOf(pairs.sources[i], plane),
                           TargetOf(pairs.destinations[i], plane));
        }));
  }
  return {};
}

template <typename By>
Status WarpToTensor(ContextState& state, const PreprocessPlan& plan, const ImageBatch& images,
                    const By& by, const TensorView& tensor, Border border) {
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(CheckBatch("images", images));
  TWINCV_RETURN_IF_ERROR(CheckViews("images", images, state));
  TWINCV_RETURN_IF_ERROR(by.Check(images.size(), state));
  if (images.size() == 0) return {};
  const Result<WarpStages> stages =
      LowerWarpStages(plan, images[0].format, images[0].type, images[0].yuv, border);
  TWINCV_RETURN_IF_ERROR(stages.status());
  const Result<CheckedTensor> output =
      plan.CheckAnySize(tensor, images.size(), state.backend->memory());
  TWINCV_RETURN_IF_ERROR(output.status());
  for (const ViewRegion& input : state.regions)
    TWINCV_RETURN_IF_ERROR(CheckApart(input.argument, input.region, {"tensor"}, output->region));
  const auto queue = [&] {
    return RunJobs(
        state, *stages, border, by,
        {images.size(), nullptr, !images.is_list(), images.image_pitch(), output->image_pitch},
        [&](int64_t i) { return std::pair(images[i], (*output)[i]); });
  };
  return plan.Write(state, tensor, queue).WithWarningsOf(ReviewInput(plan.options, images[0]));
}

template <typename Matrix>
Status WarpByMatrix(Context& context, const Pairs& pairs, const Matrices<Matrix>& matrices,
                    const WarpOptions& options) {
  return ContextState::Enter(context, [&](ContextState& state) {
    return WarpPairs(state, pairs, ByMatrix<Matrix>{matrices.list(), options.inverse},
                     {options.interpolation, options.border, options.border_value});
  });
}

}  // namespace

Status BadMatrix(Argument argument, Span<const double> entries) {
  std::string text;
  for (size_t i = 0; i < entries.size(); ++i)
    text += Concat(i == 0 ? "" : i % 3 == 0 ? "; " : " ", entries[i]);
  return Invalid(argument, " is [", text, "]; expected a matrix that is finite and not singular");
}

Result<WarpStages> LowerWarpStages(const PreprocessPlan& plan, PixelFormat format, DataType type,
                                   YuvEncoding yuv, Border border) {
  const PreprocessOptions& options = plan.options;
  TWINCV_RETURN_IF_ERROR(CheckFilter("the plan's interpolation", options.interpolation, true));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"border"}, border));
  if (border == Border::kTransparent)
    return Invalid(
        "border is transparent; expected another, since a plan's tensor holds no pixels to blend "
        "with");
  if (options.fill_mode != FillMode::kPixel)
    return Invalid("the plan's fill_mode is ", options.fill_mode,
                   "; for a warp expected pixel, since the border blends in");
  if (options.geometry.source)
    return Invalid("the plan's source is ", *options.geometry.source, "; for a warp expected none");

  WarpStages stages = {plan.ReaderOf(format, type, yuv), options.interpolation, {}, plan.writer};
  Reader& reader = stages.reader;
  TWINCV_RETURN_IF_ERROR(CheckDepth(options, reader.depth));
  if (reader.channels < plan.writer.channels &&
      (options.fill[0] != options.fill[1] || options.fill[0] != options.fill[2])) {
    // Grey beside a coloured border is sampled once for each channel.
    reader.inputs = reader.channels = 3;
    for (uint8_t c = 0; c < 3; ++c) {
      reader.components[c] = reader.components[0];
      reader.output_channel_from[c] = c;
    }
  }
  SetBackground(options.fill, 0, stages);
  return stages;
}

}  // namespace internal

using namespace internal;  // NOLINT(google-build-using-namespace)

Status WarpAffine(Context& context, const ImageBatch& sources,
                  const MutableImageBatch& destinations, const Matrices<Affine>& matrices,
                  const WarpOptions& options) {
  return WarpByMatrix(context, {sources, destinations}, matrices, options);
}

Status WarpPerspective(Context& context, const ImageBatch& sources,
                       const MutableImageBatch& destinations, const Matrices<Homography>& matrices,
                       const WarpOptions& options) {
  return WarpByMatrix(context, {sources, destinations}, matrices, options);
}

Status Remap(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
             const Maps& maps, const RemapOptions& options) {
  return ContextState::Enter(context, [&](ContextState& state) {
    return WarpPairs(state, {sources, destinations}, ByMap{maps}, options);
  });
}

Status Preprocess::WarpAffine(Context& context, const ImageBatch& images,
                              const Matrices<Affine>& matrices, const TensorView& tensor,
                              const PlanWarpOptions& options) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? WarpToTensor(state, *plan_, images,
                                ByMatrix<Affine>{matrices.list(), options.inverse}, tensor,
                                options.border)
                 : Check();
  });
}

Status Preprocess::WarpPerspective(Context& context, const ImageBatch& images,
                                   const Matrices<Homography>& matrices, const TensorView& tensor,
                                   const PlanWarpOptions& options) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? WarpToTensor(state, *plan_, images,
                                ByMatrix<Homography>{matrices.list(), options.inverse}, tensor,
                                options.border)
                 : Check();
  });
}

Status Preprocess::Remap(Context& context, const ImageBatch& images, const Maps& maps,
                         const TensorView& tensor, Border border) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? WarpToTensor(state, *plan_, images, ByMap{maps}, tensor, border) : Check();
  });
}

}  // namespace twincv
