// What a backend is given to find candidates, suppress them, or both. It is already validated.

#ifndef TWINCV_COMMON_JOBS_DETECT_H_
#define TWINCV_COMMON_JOBS_DETECT_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/math/framing.h"
#include "common/math/head.h"
#include "common/math/overlap.h"
#include "twincv/detections.h"

namespace twincv::internal {

enum class Suppression : uint8_t { kNone, kGreedy, kOnePass };

struct DetectCall {
  Head head;
  int32_t max_candidates;
  Suppression suppression;
  bool class_agnostic;
  OverlapRule overlap;
  int32_t keypoint_values;
  const Placement* placements;  // May be null.
  bool placements_on_host;
  Size tensor_size;  // What queries' boxes are shares of. If it is empty, the content.
  // A result's index is its row, plus the first of these, plus the second for each image before.
  int32_t first_index;
  int32_t indices_per_image;
  Detections results;

  // Only boxes of one group suppress each other.
  TWINCV_HD int32_t GroupOf(const Candidate& candidate) const {
    return class_agnostic ? 0 : candidate.label;
  }

  TWINCV_HD bool ComparesRotated() const {
    return head.is_rotated && suppression != Suppression::kNone;
  }

  TWINCV_HD bool NeedsOnlyIou() const {
    return !ComparesRotated() && overlap.metric == OverlapMetric::kIou;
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
    if (head.is_rotated) {
      WriteRotatedBox(at, head.RotatedBoxOf(image, candidate.row), placement);
    } else if (results.boxes != nullptr && head.query_boxes != nullptr) {
      WriteQueryBox(at, candidate.box, placement);
    } else if (results.boxes != nullptr) {
      results.boxes[at] = {Back(x1, 0, placement), Back(y1, 1, placement), Back(x2, 0, placement),
                           Back(y2, 1, placement)};
    }
    if (results.scores != nullptr) results.scores[at] = head.has_logits ? Sigmoid(score) : score;
    if (results.classes != nullptr) results.classes[at] = candidate.label;
    if (results.indices != nullptr)
      results.indices[at] =
          first_index + static_cast<int32_t>(image) * indices_per_image + candidate.row;
    for (int32_t i = 0; results.extras != nullptr && i < head.extras; ++i) {
      const int axis = keypoint_values > 0 ? i % keypoint_values : 2;
      results.extras[at * head.extras + i] =
          Back(head.Value(image, candidate.row, head.first_extra + i), axis,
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
    clear(results.rotated_boxes, 1);
    clear(results.scores, 1);
    clear(results.classes, 1);
    clear(results.indices, 1);
    clear(results.extras, head.extras);
  }

 private:
  static TWINCV_HD Box WithQuietNans(const Box& box) {
    return {Saturate<float>(box.x1), Saturate<float>(box.y1), Saturate<float>(box.x2),
            Saturate<float>(box.y2)};
  }

  TWINCV_HD_COLD void WriteRotatedBox(int64_t at, RotatedBox box,
                                      const Placement* placement) const {
    if (placement != nullptr) box = UnplaceRotated(box, *placement);
    const auto [x, y, width, height] = WithQuietNans({box.x, box.y, box.width, box.height});
    if (results.rotated_boxes != nullptr)
      results.rotated_boxes[at] = {x, y, width, height, Saturate<float>(box.angle)};
    if (results.boxes != nullptr) results.boxes[at] = WithQuietNans(BoundsOf(box));
  }

  // As transformers, which does not clip.
  TWINCV_HD_COLD void WriteQueryBox(int64_t at, Box shares, const Placement* placement) const {
    const Rect tensor = {0, 0, Max(tensor_size.width, 1), Max(tensor_size.height, 1)};
    const auto [source, resized, content] =
        placement != nullptr ? *placement : Placement{tensor, tensor, tensor};
    const Rect whole = tensor_size.width > 0 ? tensor : content;
    const auto back = [](float share, double begin, double length, int32_t source_begin,
                         double source_length, int32_t resized_length) {
      const double divisor = Max(resized_length, 1);
      return share * static_cast<float>(length * source_length / divisor) +
             static_cast<float>(source_begin + begin * source_length / divisor);
    };
    const double left = static_cast<double>(whole.x) - resized.x;
    const double top = static_cast<double>(whole.y) - resized.y;
    results.boxes[at] = WithQuietNans(
        {back(shares.x1, left, whole.width, source.x, source.width, resized.width),
         back(shares.y1, top, whole.height, source.y, source.height, resized.height),
         back(shares.x2, left, whole.width, source.x, source.width, resized.width),
         back(shares.y2, top, whole.height, source.y, source.height, resized.height)});
  }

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
