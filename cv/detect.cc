// Decode, Nms, Detect and Merge.

#include "twincv/detect.h"

#include <algorithm>
#include <utility>

#include "common/jobs/detect.h"
#include "cv/lists.h"
#include "cv/lower_head.h"

namespace twincv {
namespace internal {
namespace {

Status CheckExtent(int64_t batch, int32_t capacity, int32_t extra_values) {
  TWINCV_RETURN_IF_ERROR(CheckCount("results", batch));
  TWINCV_RETURN_IF_ERROR(CheckRange("results.capacity", capacity, 0, kMaxSide));
  return CheckRange("results.extra_values", extra_values, 0, kMaxSide);
}

// The call's head is already lowered.
Status LowerSuppression(const char* name, double threshold, OverlapMetric metric, NmsMethod method,
                        bool class_agnostic, DetectCall& call) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"method"}, method));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"metric"}, metric));
  if (!(threshold >= 0 && threshold <= 1))
    return Invalid(name, " is ", threshold, "; expected 0 to 1");
  call.suppression = method == NmsMethod::kGreedy ? Suppression::kGreedy : Suppression::kOnePass;
  call.class_agnostic = class_agnostic;
  call.overlap = call.head.is_rotated ? RotatedRule(threshold) : UprightRule(metric, threshold);
  return {};
}

Status LowerNms(const NmsOptions& options, DetectCall& call) {
  return LowerSuppression("iou_threshold", options.iou_threshold, OverlapMetric::kIou,
                          call.head.is_rotated ? options.rotated_method : options.method,
                          options.class_agnostic, call);
}

// The inputs are already among the state's regions.
Status CheckResults(ContextState& state, const Head& head, int64_t batch,
                    const Detections& results) {
  TWINCV_RETURN_IF_ERROR(CheckExtent(results.batch, results.capacity, results.extra_values));
  if (results.batch != batch)
    return Invalid("results counts ", results.batch, " images; expected ", batch);
  if (batch == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckMemory({"results.memory"}, results.memory, state.backend->memory()));
  if (results.extras != nullptr && results.extra_values != head.extras) {
    return Invalid("results.extra_values is ", results.extra_values, "; expected ", head.extras,
                   ", as the input has");
  }
  if (results.rotated_boxes != nullptr && !head.is_rotated && head.rows > 0)
    return Invalid("results has rotated boxes; expected upright ones, as the input has");
  const int64_t entries = batch * results.capacity;
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.counts", results.counts, batch, true));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.dropped", results.dropped, batch, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.boxes", results.boxes, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.rotated_boxes", results.rotated_boxes, entries,
                                 head.is_rotated && results.boxes != nullptr));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.scores", results.scores, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.classes", results.classes, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.indices", results.indices, entries, false));
  TWINCV_RETURN_IF_ERROR(
      AddList(state, "results.extras", results.extras, entries * head.extras, false));
  return CheckAllApart(state.regions);
}

Status Run(ContextState& state, DetectCall& call, int64_t batch, const Detections& results) {
  TWINCV_RETURN_IF_ERROR(CheckResults(state, call.head, batch, results));
  call.results = results;
  return batch == 0 ? Status() : state.backend->Detect(call);
}

Status LowerPlacements(ContextState& state, const Placements& placements, int64_t batch,
                       DetectCall& call) {
  if (const auto* indirect = std::get_if<IndirectPlacements>(&placements)) {
    call.placements = indirect->placements;
    return AddList(state, "placements", call.placements, batch, false);
  }
  const auto list = std::get<Span<const Placement>>(placements);
  if (list.empty()) return {};
  if (std::ssize(list) != batch)
    return Invalid("placements has ", list.size(), " entries; expected none, or one for each of ",
                   batch, " images");
  call.placements = list.data();
  call.placements_on_host = true;
  return CheckList("placements", list.data(), true);
}

// The call's head and placements are already lowered.
Status LowerQueries(const DecodeOptions& options, int64_t batch, DetectCall& call) {
  TWINCV_RETURN_IF_ERROR(CheckRange("top_k", options.top_k, 0, kMaxSide));
  if (call.head.has_logits) {
    call.max_candidates =
        Min(call.max_candidates, options.top_k > 0 ? options.top_k : call.head.rows);
  } else if (options.top_k != 0) {
    return Invalid("top_k is ", options.top_k, "; expected none for ", options.layout);
  }
  if (!HasQueries(options.layout)) return {};
  call.tensor_size = options.tensor_size;
  if (call.tensor_size != Size()) return CheckSize({"tensor_size"}, call.tensor_size);
  for (int64_t i = 0; call.placements_on_host && i < batch; ++i) {
    if (const Rect& content = call.placements[i].content; content.x > 0 || content.y > 0)
      return Invalid("placements[", i,
                     "] has padding on the left or above; expected a tensor_size, of which the "
                     "boxes are shares");
  }
  return {};
}

// `nms` is null for decoding alone.
Status RunOnHead(ContextState& state, const HeadView& head, const Detections& results,
                 const DecodeOptions& options, const NmsOptions* nms,
                 const Placements& placements) {
  DetectCall call = {};
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(CheckRange("max_candidates", options.max_candidates, 0, kMaxSide));
  call.max_candidates = options.max_candidates;
  call.keypoint_values = options.keypoint_values;
  TWINCV_RETURN_IF_ERROR(LowerHead(head, options, state, call.head));
  if (nms != nullptr) TWINCV_RETURN_IF_ERROR(LowerNms(*nms, call));
  if (!NeedsNms(options.layout)) call.suppression = Suppression::kNone;
  TWINCV_RETURN_IF_ERROR(LowerPlacements(state, placements, head.shape[0], call));
  TWINCV_RETURN_IF_ERROR(LowerQueries(options, head.shape[0], call));
  TWINCV_RETURN_IF_ERROR(Run(state, call, head.shape[0], results));
  Status status = ReviewDetections(results);
  if (options.score_threshold > 1) status.Add(Warning::kThresholdAboveOne);
  if (nms != nullptr && call.head.extras == 1 && !call.head.is_rotated)
    status.Add(Warning::kUnusedAngle);
  return status;
}

// Starts a call.
Status LowerList(ContextState& state, const Candidates& candidates, DetectCall& call) {
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(CheckCount("candidates", candidates.batch));
  TWINCV_RETURN_IF_ERROR(CheckRange("candidates.capacity", candidates.capacity, 0, kMaxSide));
  const int64_t entries = candidates.batch * candidates.capacity;
  if (candidates.batch > 0)
    TWINCV_RETURN_IF_ERROR(
        CheckMemory({"candidates.memory"}, candidates.memory, state.backend->memory()));
  Head& head = call.head;
  head.is_rotated = candidates.rotated_boxes != nullptr;
  TWINCV_RETURN_IF_ERROR(
      AddList(state, "candidates.boxes", candidates.boxes, entries, !head.is_rotated));
  TWINCV_RETURN_IF_ERROR(
      AddList(state, "candidates.rotated_boxes", candidates.rotated_boxes, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "candidates.scores", candidates.scores, entries, true));
  TWINCV_RETURN_IF_ERROR(AddList(state, "candidates.classes", candidates.classes, entries, false));
  TWINCV_RETURN_IF_ERROR(
      AddList(state, "candidates.counts", candidates.counts, candidates.batch, false));
  head.form = Head::Form::kListed;
  head.listed = candidates;
  head.rows = head.rows_per_count = call.max_candidates = candidates.capacity;
  head.classes = 1;
  return {};
}

Status RunOnList(ContextState& state, const Candidates& candidates, const Detections& results,
                 const NmsOptions& options) {
  DetectCall call = {};
  TWINCV_RETURN_IF_ERROR(LowerList(state, candidates, call));
  TWINCV_RETURN_IF_ERROR(LowerNms(options, call));
  TWINCV_RETURN_IF_ERROR(Run(state, call, candidates.batch, results));
  Candidates boxes = candidates;
  boxes.scores = nullptr;  // Nms alone takes scores of any scale.
  return ReviewDetections(boxes);
}

// `count` images from `first` on.
Detections PartOf(Detections all, int64_t first, int64_t count) {
  const auto advance = [&](auto*& list, int64_t each) {
    list = list != nullptr ? list + first * each : nullptr;
  };
  all.batch = count;
  advance(all.counts, 1);
  advance(all.dropped, 1);
  advance(all.boxes, all.capacity);
  advance(all.rotated_boxes, all.capacity);
  advance(all.scores, all.capacity);
  advance(all.classes, all.capacity);
  advance(all.indices, all.capacity);
  advance(all.extras, int64_t{all.capacity} * all.extra_values);
  return all;
}

Status CheckTileFrames(const Detections& tiles, Span<const int32_t> frames, int64_t frame_count) {
  if (std::ssize(frames) != tiles.batch)
    return Invalid("frames has ", frames.size(), " entries; expected one for each of ", tiles.batch,
                   " tiles");
  TWINCV_RETURN_IF_ERROR(CheckList("frames", frames.data(), !frames.empty()));
  const bool is_sorted = std::ranges::is_sorted(frames);
  TWINCV_RETURN_IF_ERROR(CheckRange("the number of tiles' entries", tiles.batch * tiles.capacity, 0,
                                    is_sorted ? INT32_MAX : kMaxSide));
  if (!is_sorted && tiles.batch > kMaxClasses)
    return Invalid("frames is out of order; expected it to rise for more than ", kMaxClasses,
                   " tiles");
  for (int64_t i = 0, own = 0; i < tiles.batch; ++i) {
    if (frames[i] < 0 || frames[i] >= frame_count)
      return Invalid("frames[", i, "] is ", frames[i], "; expected 0 to ", frame_count - 1);
    own = i > 0 && frames[i] == frames[i - 1] ? own + 1 : 1;
    TWINCV_RETURN_IF_ERROR(
        CheckRange("the number of a frame's entries", own * tiles.capacity, 0, kMaxSide));
  }
  return {};
}

// A frame's tiles are one list of candidates, and frames with as many tiles share a call. Where
// frames are out of order, each gets all tiles, with a filter for its own.
Status RunOnTiles(ContextState& state, const Detections& tiles, Span<const int32_t> frames,
                  const Detections& results, const MergeOptions& options) {
  DetectCall call = {};
  Head& head = call.head;
  TWINCV_RETURN_IF_ERROR(LowerList(state, tiles, call));
  TWINCV_RETURN_IF_ERROR(LowerSuppression("threshold", options.threshold, options.metric,
                                          NmsMethod::kGreedy, options.class_agnostic, call));
  TWINCV_RETURN_IF_ERROR(CheckRange("tiles.extra_values", tiles.extra_values, 0, kMaxSide));
  TWINCV_RETURN_IF_ERROR(CheckTileFrames(tiles, frames, results.batch));
  head.extras = tiles.extra_values;
  TWINCV_RETURN_IF_ERROR(AddList<const float>(state, "tiles.extras", tiles.extras,
                                              tiles.batch * tiles.capacity * head.extras,
                                              results.extras != nullptr));
  TWINCV_RETURN_IF_ERROR(CheckResults(state, head, results.batch, results));
  head.type = DataType::kF32;
  head.field_stride = sizeof(float);
  head.row_stride = head.extras * head.field_stride;

  head.filters = !std::ranges::is_sorted(frames);
  const auto first_tile = [&](int64_t frame) {
    return head.filters ? 0 : std::ranges::lower_bound(frames, frame) - frames.begin();
  };
  const auto tiles_of = [&](int64_t frame) {
    return head.filters ? tiles.batch : first_tile(frame + 1) - first_tile(frame);
  };
  for (int64_t first = 0, end = 1; first < results.batch; first = end++) {
    while (!head.filters && end < results.batch && tiles_of(end) == tiles_of(first)) ++end;
    std::ranges::fill(head.allowed, 0);
    for (int64_t i = 0; head.filters && i < tiles.batch; ++i)
      head.allowed[i / 32] |= (frames[i] == first ? 1u : 0) << i % 32;
    const Detections part = PartOf(tiles, first_tile(first), (end - first) * tiles_of(first));
    head.listed = part;
    head.data = reinterpret_cast<const uint8_t*>(part.extras);
    head.rows = call.max_candidates = call.indices_per_image =
        static_cast<int32_t>(tiles_of(first) * tiles.capacity);
    head.image_stride = head.rows * head.row_stride;
    call.first_index = static_cast<int32_t>(first_tile(first) * tiles.capacity);
    call.results = PartOf(results, first, end - first);
    TWINCV_RETURN_IF_ERROR(state.backend->Detect(call));
  }
  return {};
}

}  // namespace
}  // namespace internal

using namespace internal;  // NOLINT(google-build-using-namespace)

Status Decode(Context& context, const HeadView& head, const Detections& results,
              const DecodeOptions& options, const Placements& placements) {
  return ContextState::Enter(context, [&](ContextState& state) {
    return RunOnHead(state, head, results, options, nullptr, placements);
  });
}

Status Nms(Context& context, const Candidates& candidates, const Detections& results,
           const NmsOptions& options) {
  return ContextState::Enter(
      context, [&](ContextState& state) { return RunOnList(state, candidates, results, options); });
}

Status Detect(Context& context, const HeadView& head, const Detections& results,
              const DetectOptions& options, const Placements& placements) {
  return ContextState::Enter(context, [&](ContextState& state) {
    return RunOnHead(state, head, results, options.decode, &options.nms, placements);
  });
}

Status Merge(Context& context, const Detections& tiles, Span<const int32_t> frames,
             const Detections& results, const MergeOptions& options) {
  return ContextState::Enter(context, [&](ContextState& state) {
    return RunOnTiles(state, tiles, frames, results, options);
  });
}

Result<DetectionBuffer> DetectionBuffer::Allocate(Context& context, int64_t batch, int32_t capacity,
                                                  int32_t extra_values, bool rotated) {
  return Guard([&]() -> Result<DetectionBuffer> {
    TWINCV_RETURN_IF_ERROR(CheckExtent(batch, capacity, extra_values));
    const size_t entries = batch * capacity;
    const Result<Buffer> buffer =
        context.Allocate(entries * (sizeof(Box) + (rotated ? sizeof(RotatedBox) : 0) +
                                    4 * (3 + size_t{1} * extra_values)) +
                         8 * batch);
    TWINCV_RETURN_IF_ERROR(buffer.status());
    DetectionBuffer results = {{batch, capacity, context.memory()}, *buffer};
    auto* next = static_cast<uint8_t*>(buffer->data());
    const auto take = [&]<typename T>(T*& list, size_t length) {
      list = reinterpret_cast<T*>(std::exchange(next, next + length * sizeof(T)));
    };
    take(results.boxes, entries);
    take(results.scores, entries);
    take(results.classes, entries);
    take(results.indices, entries);
    if (extra_values > 0) take(results.extras, entries * extra_values);
    if (rotated) take(results.rotated_boxes, entries);
    take(results.counts, batch);
    take(results.dropped, batch);
    results.extra_values = extra_values;
    return results;
  });
}

Result<DetectionBuffer> DetectionBuffer::ToHost(Context& context) const {
  Context host = Context::Reference();
  Result<DetectionBuffer> copy =
      Allocate(host, batch, capacity, extra_values, rotated_boxes != nullptr);
  return Guard([&]() -> Result<DetectionBuffer> {
    TWINCV_RETURN_IF_ERROR(copy.status());
    TWINCV_RETURN_IF_ERROR(CheckMemory({"memory"}, memory, context.memory()));
    if (copy->buffer.size() != buffer.size())
      return Invalid(
          "the results have changed since Allocate; expected its batch, capacity and extra_values");
    TWINCV_RETURN_IF_ERROR(context.Copy(copy->buffer.data(), buffer.data(), buffer.size()));
    return {*copy, ReviewDetections(*copy)};
  });
}

}  // namespace twincv
