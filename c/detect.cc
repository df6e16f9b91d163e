#include "c/tensors.h"

using namespace twincv;     // NOLINT(google-build-using-namespace)
using namespace twincv::c;  // NOLINT(google-build-using-namespace)

namespace {

DetectOptions OptionsOf(const twincv_detect_options* options) {
  const twincv_detect_options given = Sized("options", &Present("options", options));
  if (given.class_count < 0 || (given.class_count > 0) != (given.classes != nullptr))
    Reject("class_count is ", given.class_count, "; expected the length of classes");
  const DetectOptions usual;
  return {{Named(given.layout, usual.decode.layout),
           given.score_threshold,
           given.num_classes,
           Span(given.classes, given.class_count),
           given.multi_label != 0,
           given.max_candidates != 0 ? given.max_candidates : usual.decode.max_candidates,
           given.keypoint_values,
           given.top_k,
           {given.tensor_width, given.tensor_height}},
          {given.iou_threshold, given.class_agnostic != 0, Named(given.method, usual.nms.method),
           Named(given.method, usual.nms.rotated_method)}};
}

Status Find(twincv_context* handle, const twincv_tensor* tensor, const twincv_placement* placements,
            const twincv_detections* lists, const twincv_detect_options* given, bool suppresses) {
  Context& context = ContextOf(handle);
  const Array array("head", tensor, context.memory());
  if (array.rank != 3 || array.shape[0] > kMaxBatch)
    array.RejectShape("three axes, and a batch of up to 2^20");
  array.CheckDense(1);
  HeadView head = {array.data,
                   {array.shape[0], array.shape[1], array.shape[2]},
                   array.Type(),
                   array.memory,
                   {array.shape[0] > 1 ? array.pitches[0] : 0, array.pitches[1]}};
  const Detections results = DetectionsOf("results", lists, context.memory());
  const DetectOptions options = OptionsOf(given);
  if (const twincv_tensor* own = Sized("options", given).query_boxes; own != nullptr) {
    const Array boxes("options.query_boxes", own, context.memory());
    head.boxes = boxes.data;
    head.box_type = boxes.Type();
    if (boxes.CheckList(boxes.code, boxes.value_bytes, {4}, context.memory(), "(B, N, 4)") !=
        array.shape[0] * array.shape[1])
      boxes.RejectShape("(B, N, 4), with a box for each row of the head");
  }
  const std::vector<Placement> placed = PlacementsOf(placements, array.shape[0]);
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

twincv_status twincv_merge(twincv_context* context, const twincv_detections* tiles,
                           const int32_t* tile_frames, const twincv_detections* results,
                           const twincv_detect_options* options) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const Detections from = DetectionsOf("tiles", tiles, memory);
    const twincv_detect_options given = Sized("options", &Present("options", options));
    return Merge(context->context, from, {tile_frames, static_cast<size_t>(from.batch)},
                 DetectionsOf("results", results, memory),
                 {given.iou_threshold, Named(given.metric, MergeOptions().metric),
                  given.class_agnostic != 0});
  });
}
