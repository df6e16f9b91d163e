// What a backend is given to find candidates, suppress them, or both. It is already validated.

#ifndef TWINCV_COMMON_JOBS_DETECT_H_
#define TWINCV_COMMON_JOBS_DETECT_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/framing.h"
#include "common/math/head.h"
#include "twincv/detections.h"

namespace twincv::internal {

TWINCV_HD float AreaOf(const Box& box) { return (box.x2 - box.x1) * (box.y2 - box.y1); }

// The roundings of torchvision.ops.nms on the CPU, for a threshold of 0 or more. A box that is
// empty, inverted or has a NaN overlaps nothing: its IoU is 0 or NaN, whatever Min and Max make of
// a NaN.
TWINCV_HD bool Overlap(const Box& a, const Box& b, float threshold) {
  const float width = Min(a.x2, b.x2) - Max(a.x1, b.x1);
  const float height = Min(a.y2, b.y2) - Max(a.y1, b.y1);
  if (!(width > 0 && height > 0)) return false;
  const float both = width * height;
  return both / (AreaOf(a) + AreaOf(b) - both) > threshold;
}

// torchvision compares with a double. A float is above that just when it is above this.
inline float FloatThreshold(double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return nearest > threshold ? std::nextafter(nearest, -1.0f) : nearest;
}

enum class Suppression : uint8_t { kNone, kGreedy, kOnePass };

struct DetectCall {
  Head head;
  int32_t max_candidates;
  Suppression suppression;
  bool class_agnostic;
  float iou_threshold;
  int32_t keypoint_values;
  const Placement* placements;  // May be null.
  bool placements_on_host;
  Detections results;

  // Only boxes of one group suppress each other.
  TWINCV_HD int32_t GroupOf(const Candidate& candidate) const {
    return class_agnostic ? 0 : candidate.label;
  }

  // Whether a box suppresses the worse ones that it overlaps.
  TWINCV_HD bool Blocks(bool stays) const {
    return suppression == Suppression::kOnePass || (stays && suppression == Suppression::kGreedy);
  }

  // How many boxes of an image can come to suppress others.
  TWINCV_HD int32_t MaxBlockers() const {
    if (suppression == Suppression::kNone) return 0;
    const auto candidates =
        static_cast<int32_t>(Min<int64_t>(head.MaxCandidates(), max_candidates));
    return suppression == Suppression::kGreedy ? Min(candidates, results.capacity) : candidates;
  }

  TWINCV_HD void WriteEntry(int64_t image, int32_t entry, const Candidate& candidate, float score,
                            const Placement* placement) const {
    const int64_t at = image * results.capacity + entry;
    const auto [x1, y1, x2, y2] = candidate.box;
    if (results.boxes != nullptr)
      results.boxes[at] = {Back(x1, 0, placement), Back(y1, 1, placement), Back(x2, 0, placement),
                           Back(y2, 1, placement)};
    if (results.scores != nullptr) results.scores[at] = score;
    if (results.classes != nullptr) results.classes[at] = candidate.label;
    if (results.indices != nullptr) results.indices[at] = candidate.row;
    for (int32_t i = 0; results.extras != nullptr && i < head.extras; ++i) {
      const int axis = keypoint_values > 0 ? i % keypoint_values : 2;
      results.extras[at * head.extras + i] =
          Back(head.Value(image, candidate.row, head.FirstExtra() + i), axis,
               axis < 2 ? placement : nullptr);
    }
  }

  // Sets the counts, and clears every `step`-th unused entry from the `first` of them on.
  TWINCV_HD void Finish(int64_t image, int32_t count, int64_t candidates, int32_t first = 0,
                        int32_t step = 1) const {
    if (first == 0) results.counts[image] = count;
    if (first == 0 && results.dropped != nullptr)
      results.dropped[image] = static_cast<int32_t>(Max<int64_t>(candidates - max_candidates, 0));
    const auto clear = [&](auto* list, int64_t width) {
      if (list == nullptr) return;
      list += image * results.capacity * width;
      for (int64_t i = count * width + first; i < results.capacity * width; i += step) list[i] = {};
    };
    clear(results.boxes, 1);
    clear(results.scores, 1);
    clear(results.classes, 1);
    clear(results.indices, 1);
    clear(results.extras, head.extras);
  }

 private:
  static TWINCV_HD float Back(float value, int axis, const Placement* placement) {
    if (placement == nullptr) return Saturate<float>(value);
    const Rect& from = placement->resized;
    const Rect& to = placement->source;
    return axis == 0 ? Unplace(value, from.x, from.width, to.x, to.width)
                     : Unplace(value, from.y, from.height, to.y, to.height);
  }
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_DETECT_H_
