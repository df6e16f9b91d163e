// Segment, Restore and MakeMasks.

#include "twincv/segment.h"

#include <numeric>

#include "cv/lists.h"
#include "cv/pairs.h"

namespace twincv {
namespace internal {
namespace {

// An enlarged map has no more pixels along an axis, so that floats still tell them apart.
constexpr int64_t kMostEnlarged = 1 << 21;

// One axis of a placement and of its maps.
struct Side {
  // The smallest enlargement of the map that has whole pixels at all these edges.
  int64_t WholeFactor() const {
    const int64_t edges =
        std::gcd(std::gcd(resized_begin, resized), std::gcd(content_begin, content));
    return tensor / std::gcd(edges * map, tensor);
  }

  int64_t MostFactor() const { return kMostEnlarged / Max(map, Enlarged(resized, 1)); }

  // From the tensor's pixels to those of the enlarged map, to the nearest.
  int64_t Enlarged(int64_t at, int64_t factor) const {
    return std::llround(static_cast<double>(at * map * factor) / static_cast<double>(tensor));
  }

  RestoreAxis Lower(int64_t factor, Sampling sampling) const {
    const auto enlarged = [&](int64_t at) { return static_cast<int32_t>(Enlarged(at, factor)); };
    // The first output whose centre lies at or after a position in the tensor.
    const auto output_at = [&](int64_t at) {
      return static_cast<int32_t>((2 * (at - resized_begin) * outputs + resized - 1) /
                                  (2 * resized));
    };
    RestoreAxis axis = {};
    axis.sampling = sampling;
    axis.length = static_cast<int32_t>(map);
    axis.factor = static_cast<int32_t>(factor);
    axis.resized_begin = enlarged(resized_begin);
    axis.resized_length = Max(enlarged(resized_begin + resized) - axis.resized_begin, 1);
    axis.first_content = Min(enlarged(content_begin), axis.length * axis.factor - 1);
    axis.last_content = Max(enlarged(content_begin + content) - 1, axis.first_content);
    axis.last_pixel = factor == 1 ? axis.last_content
                                  : Min(axis.InMap(axis.last_content).pixel + 1, axis.length - 1);
    axis.outputs = static_cast<int32_t>(outputs);
    axis.begin = output_at(content_begin);
    axis.end = output_at(content_begin + content);
    return axis;
  }

  bool Fits() const {
    return content > 0 && content_begin >= Max<int64_t>(resized_begin, 0) && resized <= kMaxSide &&
           content_begin + content <= Min(resized_begin + resized, tensor) && MostFactor() >= 1;
  }

  int64_t map, tensor, resized_begin, resized, content_begin, content, outputs;
};

// A valid batch of maps.
class MapBatch {
 public:
  Status Lower(ContextState& state, const char* name, const ConstTensorView& maps,
               const TensorPlacements& placed) {
    shape_ = maps.shape;
    placed_ = placed;
    state.regions.clear();
    TWINCV_RETURN_IF_ERROR(CheckShape(name, shape_));
    if (!IsFloat(shape_.type))
      return Invalid(name, " is ", shape_.type, "; expected float32, float16 or bfloat16");
    if (!placed.placements.empty()) {
      if (std::ssize(placed.placements) != shape_.batch)
        return Invalid("placements has ", placed.placements.size(),
                       " entries; expected none, or one for each of ", shape_.batch, " images");
      TWINCV_RETURN_IF_ERROR(CheckList("placements", placed.placements.data(), true));
      TWINCV_RETURN_IF_ERROR(CheckSize({"tensor_size"}, placed.tensor_size));
    }
    if (shape_.batch == 0) return {};
    const Result<CheckedTensor> tensor = CheckTensor(name, maps, state.backend->memory(), false);
    TWINCV_RETURN_IF_ERROR(tensor.status());
    tensor_ = *tensor;
    const Target& first = tensor_.first;
    if ((reinterpret_cast<uintptr_t>(first.data) | first.row_pitch | first.plane_pitch |
         tensor_.image_pitch) %
            BytesOf(shape_.type) !=
        0)
      return Invalid(name, " is at ", maps.data,
                     "; expected that and its pitches to be multiples of ", BytesOf(shape_.type));
    state.regions.push_back({{name}, tensor_.region, false, 0, 0});
    return {};
  }

  bool HasResult(int64_t image) const {
    return placed_.placements.empty() || placed_.placements[image].source.size() != Size();
  }

  // What an image's result covers. Without placements it has this size.
  Rect SourceOf(int64_t image, Size otherwise) const {
    return placed_.placements.empty() ? Whole(otherwise) : placed_.placements[image].source;
  }

  Result<PlacedMaps> Place(int64_t image, const Rect& source, Sampling sampling) const {
    const bool is_placed = !placed_.placements.empty();
    const Size tensor = is_placed ? placed_.tensor_size : shape_.size;
    const Placement placement = is_placed ? placed_.placements[image] : Stretched(source, tensor);
    const auto& [whole, resized, content] = placement;
    const Side columns = {shape_.size.width, tensor.width,  resized.x,   resized.width,
                          content.x,         content.width, source.width};
    const Side rows = {shape_.size.height, tensor.height,  resized.y,    resized.height,
                       content.y,          content.height, source.height};
    if (!columns.Fits() || !rows.Fits() || !IsValidSize(source.size()) ||
        Min(source.x, source.y) < 0 || Max(source.x, source.y) > kMaxSide) {
      return Invalid("placements[", image, "] takes ", source, " to ", resized,
                     ", with the content ", content,
                     "; expected one that a plan gave for a tensor_size of ", tensor);
    }
    const int64_t factor = Min(std::lcm(columns.WholeFactor(), rows.WholeFactor()),
                               Min(columns.MostFactor(), rows.MostFactor()));
    const Target own = tensor_[image];
    const bool planar = shape_.layout == Layout::kNchw;
    const int32_t bytes = BytesOf(shape_.type);
    PlacedMaps maps = {own.data,
                       planar ? own.plane_pitch : bytes,
                       own.row_pitch,
                       planar ? bytes : bytes * shape_.channels,
                       shape_.channels,
                       shape_.type,
                       sampling == Sampling::kTorchCubic ? 4
                       : factor > 1                      ? 3
                                                         : 2,
                       columns.Lower(factor, sampling),
                       rows.Lower(factor, sampling)};
    if (factor == 1 &&
        Size{maps.columns.resized_length, maps.rows.resized_length} == source.size()) {
      maps.taps = 1;
      maps.columns.sampling = maps.rows.sampling = Sampling::kTorchLinear;
    }
    return maps;
  }

 private:
  TensorShape shape_;
  TensorPlacements placed_;
  CheckedTensor tensor_ = {};
};

Status AddResult(ContextState& state, Argument argument, MutableImageView view, DataType type) {
  if (view.format != PixelFormat::kGray || view.type != type)
    return Invalid(argument, " is ", view.format, " of ", view.type, "; expected gray of ", type);
  if (type == DataType::kI32) view.type = DataType::kF32;  // Other images have no int32.
  TWINCV_RETURN_IF_ERROR(CheckView(argument, view, state.backend->memory()));
  state.regions.push_back({argument, RegionOf(view, 0), true, 0, 0});
  return CheckOutput(argument, state.regions.back().region);
}

Status RunOnMaps(ContextState& state, const ConstTensorView& maps, const MutableImageBatch& results,
                 const TensorPlacements& placed, bool has_labels, Sampling sampling) {
  const char* name = has_labels ? "labels" : "results";
  MapBatch batch;
  TWINCV_RETURN_IF_ERROR(batch.Lower(state, has_labels ? "logits" : "maps", maps, placed));
  TWINCV_RETURN_IF_ERROR(CheckBatch(name, results));
  if (results.size() != maps.shape.batch)
    return Invalid(name, " counts ", results.size(), " images; expected ", maps.shape.batch);
  if (results.size() > 0 && SpanOverflows(results.size(), results.image_pitch(), 0))
    return Invalid(name, " spans 2^63 bytes or more; expected a smaller pitch");
  if (!has_labels && maps.shape.channels != 1)
    return Invalid("maps has ", maps.shape.channels, " channels; expected 1");
  std::vector<RestoreJob>& jobs = state.restore_jobs;
  jobs.clear();
  for (int64_t i = 0; i < results.size(); ++i) {
    if (!batch.HasResult(i)) continue;
    const MutableImageView view = results[i];
    const bool has_bytes = view.type == DataType::kU8 && maps.shape.channels <= 256;
    const DataType type = !jobs.empty() ? jobs[0].type
                          : !has_labels ? DataType::kF32
                          : has_bytes   ? DataType::kU8
                                        : DataType::kI32;
    TWINCV_RETURN_IF_ERROR(AddResult(state, {name, i}, view, type));
    const Rect source = batch.SourceOf(i, view.size);
    const Result<PlacedMaps> own = batch.Place(i, source, sampling);
    TWINCV_RETURN_IF_ERROR(own.status());
    if (view.size != source.size())
      return Invalid(name, '[', i, "] is ", view.size, "; expected ", source.size(),
                     ", as its placement's source");
    jobs.push_back({*own, TargetOf(view), type});
  }
  TWINCV_RETURN_IF_ERROR(CheckAllApart(state.regions));
  return jobs.empty() ? Status() : state.backend->Restore({std::ssize(jobs), jobs.data()});
}

Status AddFound(ContextState& state, const Detections& found, const TensorShape& prototypes) {
  if (found.batch != prototypes.batch)
    return Invalid("prototypes counts ", prototypes.batch, " images; expected ", found.batch,
                   ", as the detections do");
  if (found.extra_values != prototypes.channels)
    return Invalid("prototypes has ", prototypes.channels,
                   " channels; expected as many as a detection has extra values, which is ",
                   found.extra_values);
  if (found.rotated_boxes != nullptr)
    return Invalid("the detections have rotated boxes; expected upright ones for masks");
  TWINCV_RETURN_IF_ERROR(CheckRange("found.capacity", found.capacity, 0, kMaxSide));
  if (found.batch == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckMemory({"found.memory"}, found.memory, state.backend->memory()));
  const int64_t entries = found.batch * found.capacity;
  TWINCV_RETURN_IF_ERROR(
      AddList<const int32_t>(state, "found.counts", found.counts, found.batch, true));
  TWINCV_RETURN_IF_ERROR(AddList<const Box>(state, "found.boxes", found.boxes, entries, true));
  return AddList<const float>(state, "found.extras", found.extras, entries * found.extra_values,
                              true);
}

Status RunOnPrototypes(ContextState& state, const ConstTensorView& prototypes,
                       const Detections& found, Span<const MaskList> masks,
                       const TensorPlacements& placed, const MaskOptions& options) {
  constexpr int64_t kMostBytes = int64_t{1} << 56;
  MapBatch batch;
  TWINCV_RETURN_IF_ERROR(batch.Lower(state, "prototypes", prototypes, placed));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"form"}, options.form));
  if (std::isnan(options.threshold)) return Invalid("threshold is NaN; expected a number");
  TWINCV_RETURN_IF_ERROR(AddFound(state, found, prototypes.shape));
  if (std::ssize(masks) != found.batch)
    return Invalid("masks has ", masks.size(), " lists; expected one for each of ", found.batch,
                   " images");
  if (found.batch == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckList("masks", masks.data(), true));
  TWINCV_RETURN_IF_ERROR(CheckSize({"tensor_size"}, placed.tensor_size));
  std::vector<InstanceJob>& jobs = state.instance_jobs;
  jobs.clear();
  for (int64_t i = 0; i < found.batch; ++i) {
    if (!batch.HasResult(i)) continue;
    const auto [data, bytes, rects] = masks[i];
    TWINCV_RETURN_IF_ERROR(CheckRange("a mask list's bytes", bytes, 0, kMostBytes));
    TWINCV_RETURN_IF_ERROR(AddList(state, "a mask list's data", data, bytes, true));
    TWINCV_RETURN_IF_ERROR(AddList(state, "a mask list's rects", rects, found.capacity, false));
    const Rect source = batch.SourceOf(i, placed.tensor_size);
    const Result<PlacedMaps> maps = batch.Place(i, source, Sampling::kTorchLinear);
    TWINCV_RETURN_IF_ERROR(maps.status());
    const int64_t first = i * found.capacity;
    jobs.push_back({*maps, source.x, source.y, found.counts + i, found.boxes + first,
                    found.extras + first * found.extra_values, found.capacity, options.threshold,
                    options.form, data, bytes, rects});
  }
  TWINCV_RETURN_IF_ERROR(CheckAllApart(state.regions));
  return jobs.empty() ? Status() : state.backend->MakeMasks(jobs);
}

}  // namespace
}  // namespace internal

using namespace internal;  // NOLINT(google-build-using-namespace)

Status Segment(Context& context, const ConstTensorView& logits, const MutableImageBatch& labels,
               const TensorPlacements& placed) {
  return ContextState::Enter(context, [&](ContextState& state) {
    Status status = RunOnMaps(state, logits, labels, placed, true, Sampling::kTorchLinear);
    if (status.ok() && logits.shape.channels == 1) status.Add(Warning::kOneClass);
    return status;
  });
}

Status Restore(Context& context, const ConstTensorView& maps, const MutableImageBatch& results,
               const TensorPlacements& placed, Interpolation interpolation) {
  return ContextState::Enter(context, [&](ContextState& state) {
    const bool is_cubic = interpolation == Interpolation::kCubic;
    if (!is_cubic && interpolation != Interpolation::kLinear)
      return Invalid("interpolation is ", interpolation, "; expected linear or cubic");
    return RunOnMaps(state, maps, results, placed, false,
                     is_cubic ? Sampling::kTorchCubic : Sampling::kTorchLinear);
  });
}

Status MakeMasks(Context& context, const ConstTensorView& prototypes, const Detections& found,
                 Span<const MaskList> masks, const TensorPlacements& placed,
                 const MaskOptions& options) {
  return ContextState::Enter(context, [&](ContextState& state) {
    return RunOnPrototypes(state, prototypes, found, masks, placed, options);
  });
}

}  // namespace twincv
