// A detector's output, and the boxes that come of it.

#ifndef TWINCV_DETECTIONS_H_
#define TWINCV_DETECTIONS_H_

#include <cstdint>

#include "twincv/geometry.h"
#include "twincv/types.h"

namespace twincv {

inline constexpr int32_t kMaxClasses = 8192;

// The shape of a head for B images and N rows. Extra values, such as mask coefficients or
// keypoints, follow those named here.
enum class HeadLayout : uint8_t {
  kYolov5,            // [B, N, 5 + classes]: centre, size, objectness, class scores. Also YOLOv7.
  kYolov8,            // [B, 4 + classes, N]: centre, size, class scores. Also YOLO11.
  kYolov8Transposed,  // The same as [B, N, 4 + classes].
  kEndToEnd,          // [B, N, 6]: x1, y1, x2, y2, score, class, as from YOLO26. It needs no NMS.
  // Rotated boxes. The angle is the last value of a row.
  kYolov8Obb,    // [B, 4 + classes + 1, N]
  kEndToEndObb,  // [B, N, 7]: centre, size, score, class, angle. It needs no NMS.
  // The logits of N queries, whose boxes are a tensor of their own. These need no NMS.
  kDetr,         // [B, N, classes + 1], for a softmax. The last is for "no object".
  kDetrSigmoid,  // [B, N, classes], as from RT-DETR and RF-DETR. Each class of a query may count.
};

constexpr bool HasRowsLast(HeadLayout layout) {
  return layout == HeadLayout::kYolov8 || layout == HeadLayout::kYolov8Obb;
}

constexpr bool HasRotatedBoxes(HeadLayout layout) {
  return layout == HeadLayout::kYolov8Obb || layout == HeadLayout::kEndToEndObb;
}

constexpr bool HasQueries(HeadLayout layout) {
  return layout == HeadLayout::kDetr || layout == HeadLayout::kDetrSigmoid;
}

enum class NmsMethod : uint8_t {
  kGreedy,   // A box goes if a better one that stays overlaps it, as in torchvision.ops.nms.
  kOnePass,  // A box goes if any better one overlaps it.
};

// What the area that two upright boxes share is divided by.
enum class OverlapMetric : uint8_t {
  kIou,  // Their union.
  kIos,  // The smaller box, so that a part of an object overlaps the whole.
};

// How the masks of an image's instances are stored. They follow one another without gaps.
enum class MaskForm : uint8_t {
  kBytes,    // Rows of 0 and 1, over all of the placement's source.
  kBits,     // The same with 8 pixels in a byte, from its highest bit. Each row starts a byte.
  kCropped,  // Rows of 0 and 1, over the instance's box alone.
};

// Names such as "yolov8_obb", "one_pass", "ios" and "bits". Parse takes these types too.
const char* Name(HeadLayout value);
const char* Name(NmsMethod value);
const char* Name(OverlapMetric value);
const char* Name(MaskForm value);

// Three axes of kF32, kF16 or kBF16, aligned to one value, of which the last is dense.
struct HeadView {
  const void* data = nullptr;
  int64_t shape[3] = {};
  DataType type = DataType::kF32;
  Memory memory = {};
  int64_t pitches[2] = {};  // In bytes, for the first two axes. 0 stands for no padding.
  // For queries alone: dense [B, N, 4] of centre and size, as shares of the image.
  const void* boxes = nullptr;
  DataType box_type = DataType::kF32;
};

// Boxes for Nms alone: dense lists with `capacity` entries for each image.
struct Candidates {
  int64_t batch = 0;
  int32_t capacity = 0;
  Memory memory = {};
  const Box* boxes = nullptr;
  const float* scores = nullptr;
  const int32_t* classes = nullptr;           // If null, all are of class 0.
  const int32_t* counts = nullptr;            // One for each image. If null, every entry is in use.
  const RotatedBox* rotated_boxes = nullptr;  // Unless null, these take the place of `boxes`.
};

// Results, best first: dense lists with `capacity` entries for each image. Entries past an image's
// count are set to 0. Any list but `counts` may be null.
struct Detections {
  int64_t batch = 0;
  int32_t capacity = 0;
  Memory memory = {};
  int32_t* counts = nullptr;  // One for each image.
  Box* boxes = nullptr;
  float* scores = nullptr;
  int32_t* classes = nullptr;
  int32_t* indices = nullptr;  // The row of the head, or the entry of the candidates.
  int32_t* dropped = nullptr;  // For each image, the candidates beyond max_candidates.
  float* extras = nullptr;     // `extra_values` for each entry.
  int32_t extra_values = 0;
  // For an input with rotated boxes. `boxes` may be given beside it, and gets their upright bounds.
  RotatedBox* rotated_boxes = nullptr;

  operator Candidates() const {
    return {batch, capacity, memory, boxes, scores, classes, counts, rotated_boxes};
  }
};

}  // namespace twincv

#endif  // TWINCV_DETECTIONS_H_
