// From a detector's output to boxes. Everything is ordered by falling score, and ties go to the
// lower row, then to the lower class. docs/detection.md has the arithmetic.

#ifndef TWINCV_DETECT_H_
#define TWINCV_DETECT_H_

#include <cstdint>
#include <variant>

#include "twincv/context.h"
#include "twincv/detections.h"
#include "twincv/geometry.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv {

struct DecodeOptions {
  HeadLayout layout = HeadLayout::kYolov8;
  float score_threshold = 0.25f;  // A candidate's score is above this.
  // If above 0, a row's further values are extras. Otherwise only kEndToEnd has any.
  int32_t num_classes = 0;
  Span<const int32_t> classes = {};  // Unless empty, the only ones to keep. In host memory.
  bool multi_label = false;        // Whether each class of a row is a candidate, or only its best.
  int32_t max_candidates = 30000;  // Of more, the best are kept.
  // 2 or 3 if the extras are keypoints with that many values each. Their x and y are mapped back.
  int32_t keypoint_values = 0;
  // For kDetrSigmoid: only so many of the best scores count. 0 is as many as there are queries.
  int32_t top_k = 0;
  // For queries: the size of the model's input, if their boxes are shares of all of it, padding
  // included. By default they are shares of the image's part, as in transformers.
  Size tensor_size = {};
};

struct NmsOptions {
  double iou_threshold = 0.7;  // From 0 to 1. Boxes overlap if their IoU is above it.
  bool class_agnostic = false;
  NmsMethod method = NmsMethod::kGreedy;
  // Rotated boxes are compared by their probabilistic IoU. This default is Ultralytics'.
  NmsMethod rotated_method = NmsMethod::kOnePass;
};

struct MergeOptions {
  double threshold = 0.5;                      // From 0 to 1.
  OverlapMetric metric = OverlapMetric::kIos;  // For upright boxes.
  bool class_agnostic = false;
};

struct DetectOptions {
  DecodeOptions decode = {};
  NmsOptions nms = {};
};

// Placements in the context's memory, which are read when the work runs.
struct IndirectPlacements {
  const Placement* placements = nullptr;
};

// One for each image, through which boxes and keypoints are mapped back; or none. A span is in
// host memory. Rotated boxes and those of queries are not clipped, and all else is.
using Placements = std::variant<Span<const Placement>, IndirectPlacements>;

// How many extra values each row of such a head has. Only its shape is looked at.
Result<int32_t> ExtraValues(const HeadView& head, const DecodeOptions& options);

// The candidates alone, up to the results' capacity.
Status Decode(Context& context, const HeadView& head, const Detections& results,
              const DecodeOptions& options = {}, const Placements& placements = {});

// The best of the boxes that stay, up to the results' capacity.
Status Nms(Context& context, const Candidates& candidates, const Detections& results,
           const NmsOptions& options = {});

// Decode, then Nms if the layout needs it, then the placements.
Status Detect(Context& context, const HeadView& head, const Detections& results,
              const DetectOptions& options = {}, const Placements& placements = {});

// Joins the detections of tiles into those of their frames, by greedy NMS. The boxes must already
// be in the frames' pixels. `frames` is in host memory, and has each tile's frame. An index of the
// results is tile * tiles.capacity + entry.
Status Merge(Context& context, const Detections& tiles, Span<const int32_t> frames,
             const Detections& results, const MergeOptions& options = {});

// The warnings for results in host memory: scores above 1, and boxes that are mostly inverted. It
// looks at the first kReviewedDetections of each image, and passes over lists that are null. Calls
// on the CPU do this themselves, and so does DetectionBuffer::ToHost; a call on a GPU would have to
// wait.
inline constexpr int32_t kReviewedDetections = 16;
Status ReviewDetections(const Candidates& found);

// Room for every list of some results, in one buffer.
struct DetectionBuffer : Detections {
  static Result<DetectionBuffer> Allocate(Context& context, int64_t batch, int32_t capacity = 300,
                                          int32_t extra_values = 0, bool rotated = false);

  // A copy in host memory, once the context's work is done.
  Result<DetectionBuffer> ToHost(Context& context) const;

  Buffer buffer;
};

}  // namespace twincv

#endif  // TWINCV_DETECT_H_
