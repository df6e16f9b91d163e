// Decode, Nms and Detect.

#include "twincv/detect.h"

#include <utility>

#include "common/jobs/detect.h"
#include "cv/context_state.h"
#include "cv/lower_head.h"

namespace twincv {
namespace internal {
namespace {

Status CheckRange(const char* name, int64_t value, int64_t lowest, int64_t highest) {
  return value >= lowest && value <= highest
             ? Status()
             : Invalid(name, " is ", value, "; expected ", lowest, " to ", highest);
}

Status CheckExtent(int64_t batch, int32_t capacity, int32_t extra_values) {
  TWINCV_RETURN_IF_ERROR(CheckCount("results", batch));
  TWINCV_RETURN_IF_ERROR(CheckRange("results.capacity", capacity, 0, kMaxSide));
  return CheckRange("results.extra_values", extra_values, 0, kMaxSide);
}

// Checks a dense list, and adds it to the state's regions.
template <typename T>
Status AddList(ContextState& state, const char* name, T* list, int64_t length, bool required) {
  TWINCV_RETURN_IF_ERROR(CheckList(name, list, required && length > 0));
  if (list != nullptr && length > 0)
    state.regions.push_back(
        {{name}, {list, length * static_cast<int64_t>(sizeof(T)), {}}, !std::is_const_v<T>, 0, 0});
  return {};
}

Status LowerNms(const NmsOptions& options, DetectCall& call) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"method"}, options.method));
  if (!(options.iou_threshold >= 0 && options.iou_threshold <= 1))
    return Invalid("iou_threshold is ", options.iou_threshold, "; expected 0 to 1");
  call.suppression =
      options.method == NmsMethod::kGreedy ? Suppression::kGreedy : Suppression::kOnePass;
  call.class_agnostic = options.class_agnostic;
  call.iou_threshold = FloatThreshold(options.iou_threshold);
  return {};
}

// The inputs are already among the state's regions.
Status Run(ContextState& state, DetectCall& call, int64_t batch, const Detections& results) {
  TWINCV_RETURN_IF_ERROR(CheckExtent(results.batch, results.capacity, results.extra_values));
  if (results.batch != batch)
    return Invalid("results counts ", results.batch, " images; expected ", batch);
  if (batch == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckMemory({"results.memory"}, results.memory, state.backend->memory()));
  if (results.extras != nullptr && results.extra_values != call.head.extras) {
    return Invalid("results.extra_values is ", results.extra_values, "; expected ",
                   call.head.extras, ", as the input has");
  }
  const int64_t entries = batch * results.capacity;
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.counts", results.counts, batch, true));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.dropped", results.dropped, batch, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.boxes", results.boxes, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.scores", results.scores, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.classes", results.classes, entries, false));
  TWINCV_RETURN_IF_ERROR(AddList(state, "results.indices", results.indices, entries, false));
  TWINCV_RETURN_IF_ERROR(
      AddList(state, "results.extras", results.extras, entries * call.head.extras, false));
  TWINCV_RETURN_IF_ERROR(CheckAllApart(state.regions));
  call.results = results;
  return state.backend->Detect(call);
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

// `nms` is null for decoding alone.
Status RunOnHead(ContextState& state, const HeadView& head, const Detections& results,
                 const DecodeOptions& options, const NmsOptions* nms,
                 const Placements& placements) {
  DetectCall call = {};
  state.regions.clear();
  if (nms != nullptr) TWINCV_RETURN_IF_ERROR(LowerNms(*nms, call));
  if (options.layout == HeadLayout::kEndToEnd) call.suppression = Suppression::kNone;
  TWINCV_RETURN_IF_ERROR(CheckRange("max_candidates", options.max_candidates, 0, kMaxSide));
  call.max_candidates = options.max_candidates;
  call.keypoint_values = options.keypoint_values;
  TWINCV_RETURN_IF_ERROR(LowerHead(head, options, state, call.head));
  TWINCV_RETURN_IF_ERROR(LowerPlacements(state, placements, head.shape[0], call));
  TWINCV_RETURN_IF_ERROR(Run(state, call, head.shape[0], results));
  Status status = ReviewDetections(results);
  if (options.score_threshold > 1) status.Add(Warning::kThresholdAboveOne);
  return status;
}

Status RunOnList(ContextState& state, const Candidates& candidates, const Detections& results,
                 const NmsOptions& options) {
  DetectCall call = {};
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(LowerNms(options, call));
  TWINCV_RETURN_IF_ERROR(CheckCount("candidates", candidates.batch));
  TWINCV_RETURN_IF_ERROR(CheckRange("candidates.capacity", candidates.capacity, 0, kMaxSide));
  const int64_t entries = candidates.batch * candidates.capacity;
  if (candidates.batch > 0)
    TWINCV_RETURN_IF_ERROR(
        CheckMemory({"candidates.memory"}, candidates.memory, state.backend->memory()));
  TWINCV_RETURN_IF_ERROR(AddList(state, "candidates.boxes", candidates.boxes, entries, true));
  TWINCV_RETURN_IF_ERROR(AddList(state, "candidates.scores", candidates.scores, entries, true));
  TWINCV_RETURN_IF_ERROR(AddList(state, "candidates.classes", candidates.classes, entries, false));
  TWINCV_RETURN_IF_ERROR(
      AddList(state, "candidates.counts", candidates.counts, candidates.batch, false));
  call.head.form = Head::Form::kListed;
  call.head.listed = candidates;
  call.head.rows = call.max_candidates = candidates.capacity;
  call.head.classes = 1;
  TWINCV_RETURN_IF_ERROR(Run(state, call, candidates.batch, results));
  Candidates boxes = candidates;
  boxes.scores = nullptr;  // Nms alone takes scores of any scale.
  return ReviewDetections(boxes);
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

Result<DetectionBuffer> DetectionBuffer::Allocate(Context& context, int64_t batch, int32_t capacity,
                                                  int32_t extra_values) {
  return Guard([&]() -> Result<DetectionBuffer> {
    TWINCV_RETURN_IF_ERROR(CheckExtent(batch, capacity, extra_values));
    const size_t entries = batch * capacity;
    const Result<Buffer> buffer =
        context.Allocate(entries * (sizeof(Box) + 4 * (3 + size_t{1} * extra_values)) + 8 * batch);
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
    take(results.counts, batch);
    take(results.dropped, batch);
    results.extra_values = extra_values;
    return results;
  });
}

Result<DetectionBuffer> DetectionBuffer::ToHost(Context& context) const {
  Context host = Context::Reference();
  Result<DetectionBuffer> copy = Allocate(host, batch, capacity, extra_values);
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
