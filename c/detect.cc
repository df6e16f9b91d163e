#include "c/tensors.h"

using namespace twincv;     // NOLINT(google-build-using-namespace)
using namespace twincv::c;  // NOLINT(google-build-using-namespace)

namespace {

// The first list that has an axis gives its length, and all others must agree.
Detections DetectionsOf(const std::string& name, const twincv_detections* given, Memory memory) {
  const twincv_detections lists = Sized(name.c_str(), &Present(name.c_str(), given));
  Detections found = {.memory = memory};
  int64_t batch = -1, capacity = -1, corners = 4, extras = -1;
  const auto add = [&]<typename T>(T*& list, const char* member, const twincv_tensor* tensor,
                                   std::initializer_list<int64_t*> lengths) {
    if (tensor == nullptr) return;
    const Array array(name + "." + member, tensor, memory);
    const DataType type = std::is_same_v<T, int32_t> ? DataType::kI32 : DataType::kF32;
    if (array.Type() != type || array.memory != memory)
      Reject(array.name, " has another type or device; expected ", Name(type),
             " in the context's memory");
    bool fits = array.rank == std::ssize(lengths);
    for (int axis = 0; int64_t* length : lengths) {
      if (*length < 0) *length = array.shape[axis];
      fits = fits && array.shape[axis++] == *length && *length <= kMaxSide;
    }
    if (!fits) array.RejectShape("that which twincv_detections names, with sizes up to 2^20");
    if (array.data == nullptr &&
        std::ranges::none_of(lengths, [](const int64_t* length) { return *length == 0; }))
      Reject(array.name, " has no data");
    array.CheckDense(array.rank);
    list = static_cast<T*>(array.data);
  };
  add(found.counts, "counts", lists.counts, {&batch});
  add(found.boxes, "boxes", lists.boxes, {&batch, &capacity, &corners});
  add(found.scores, "scores", lists.scores, {&batch, &capacity});
  add(found.classes, "classes", lists.classes, {&batch, &capacity});
  add(found.indices, "indices", lists.indices, {&batch, &capacity});
  add(found.dropped, "dropped", lists.dropped, {&batch});
  add(found.extras, "extras", lists.extras, {&batch, &capacity, &extras});
  if (capacity < 0) Reject(name, " has no list of boxes, scores, classes or indices");
  found.batch = batch;
  found.capacity = static_cast<int32_t>(capacity);
  found.extra_values = static_cast<int32_t>(std::max<int64_t>(extras, 0));
  return found;
}

DetectOptions OptionsOf(const twincv_detect_options* options) {
  const twincv_detect_options given = Sized("options", &Present("options", options));
  if (given.class_count < 0 || (given.class_count > 0) != (given.classes != nullptr))
    Reject("class_count is ", given.class_count, "; expected the length of classes");
  const DetectOptions usual;
  return {{Named(given.layout, usual.decode.layout), given.score_threshold, given.num_classes,
           Span(given.classes, given.class_count), given.multi_label != 0,
           given.max_candidates != 0 ? given.max_candidates : usual.decode.max_candidates,
           given.keypoint_values},
          {given.iou_threshold, given.class_agnostic != 0, Named(given.method, usual.nms.method)}};
}

Status Find(twincv_context* handle, const twincv_tensor* tensor, const twincv_placement* placements,
            const twincv_detections* lists, const twincv_detect_options* given, bool suppresses) {
  Context& context = ContextOf(handle);
  const Array array("head", tensor, context.memory());
  if (array.rank != 3 || array.shape[0] > kMaxBatch)
    array.RejectShape("three axes, and a batch of up to 2^20");
  array.CheckDense(1);
  const HeadView head = {array.data,
                         {array.shape[0], array.shape[1], array.shape[2]},
                         array.Type(),
                         array.memory,
                         {array.shape[0] > 1 ? array.pitches[0] : 0, array.pitches[1]}};
  const Detections results = DetectionsOf("results", lists, context.memory());
  const DetectOptions options = OptionsOf(given);
  std::vector<Placement> placed(placements != nullptr ? array.shape[0] : 0);
  if (!placed.empty())
    std::memcpy(static_cast<void*>(placed.data()), placements, placed.size() * sizeof(Placement));
  return suppresses ? Detect(context, head, results, options, placed)
                    : Decode(context, head, results, options.decode, placed);
}

}  // namespace

twincv_status twincv_detect(twincv_context* context, const twincv_tensor* head,
                            const twincv_placement* placements, const twincv_detections* results,
                            const twincv_detect_options* options) {
  return Call([&] { return Find(context, head, placements, results, options, true); });
}

twincv_status twincv_decode(twincv_context* context, const twincv_tensor* head,
                            const twincv_placement* placements, const twincv_detections* results,
                            const twincv_detect_options* options) {
  return Call([&] { return Find(context, head, placements, results, options, false); });
}

twincv_status twincv_nms(twincv_context* context, const twincv_detections* candidates,
                         const twincv_detections* results, const twincv_detect_options* options) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const Detections from = DetectionsOf("candidates", candidates, memory);
    return Nms(context->context, from, DetectionsOf("results", results, memory),
               OptionsOf(options).nms);
  });
}
