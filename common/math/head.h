// Which rows of a detector's output are candidates, in what order, and with what boxes.

#ifndef TWINCV_COMMON_MATH_HEAD_H_
#define TWINCV_COMMON_MATH_HEAD_H_

#include <bit>
#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/exponential.h"
#include "common/math/saturate.h"
#include "twincv/detections.h"

namespace twincv::internal {

// A candidate's score and id, packed so that the best candidate has the lowest key. No two keys are
// equal, so sorting them gives the same order whichever thread found them first.
using Key = uint64_t;

inline constexpr Key kNoKey = ~Key{0};

// For a score that is not NaN. Adding 0 makes -0 and +0 the same key.
TWINCV_HD Key KeyOf(float score, int32_t id) {
  const auto bits = std::bit_cast<uint32_t>(score + 0.0f);
  return Key{bits >> 31 != 0 ? bits : bits ^ 0x7FFFFFFF} << 32 | static_cast<uint32_t>(id);
}

TWINCV_HD float ScoreOf(Key key) {
  const auto bits = static_cast<uint32_t>(key >> 32);
  return std::bit_cast<float>(bits >> 31 != 0 ? bits : bits ^ 0x7FFFFFFF);
}

// Calls `function` with a value of one of the types that a head may have.
template <typename Function>
TWINCV_HD auto VisitHeadType(DataType type, const Function& function) {
  if (type == DataType::kF32) return function(float{});
  if (type == DataType::kF16) return function(Float16{});
  return function(BFloat16{});
}

TWINCV_HD float LoadFloat(DataType type, const uint8_t* address) {
  return VisitHeadType(type, [&]<typename T>(T) { return ToWork(Load<T>(address)); });
}

struct Candidate {
  Box box;
  int32_t label;
  int32_t row;
};

struct Head {
  enum class Form : uint8_t {
    kObjectness,   // Centre and size, objectness, class scores.
    kClassScores,  // The same without objectness.
    kFinished,     // Corners, score, class.
    kListed,       // `listed`. Only its extras are in `data`.
    kSoftmax,      // The logits of the classes, and then that of no object.
  };
  static constexpr int kFirstScore = 4;

  Form form;
  DataType type;
  bool multi_label;
  bool has_logits;  // Whether `threshold` and the keys are from before a sigmoid.
  bool is_rotated;
  DataType query_type;
  const uint8_t*
      query_boxes;  // Unless it is null, the boxes are here, and `data` has only classes.
  const uint8_t* data;
  int64_t image_stride;
  int64_t row_stride;
  int64_t field_stride;
  Candidates listed;
  int32_t rows_per_count;  // Of `listed`. An image has several counts where it is made of tiles.
  int32_t rows;
  int32_t first_class;  // These two are fields of a row.
  int32_t first_extra;
  int32_t classes;  // An id is row * classes + class. 1 where a row names its own class.
  int32_t extras;
  float threshold;
  bool filters;
  uint32_t allowed[kMaxClasses / 32];  // A bit for each class or, of `listed`, for each tile.

  TWINCV_HD bool HasClassScores() const {
    return form == Form::kObjectness || form == Form::kClassScores;
  }
  TWINCV_HD int64_t MaxCandidates() const { return int64_t{rows} * (multi_label ? classes : 1); }

  TWINCV_HD const uint8_t* Address(int64_t image, int32_t row, int32_t field) const {
    return data + image * image_stride + row * row_stride + field * field_stride;
  }

  TWINCV_HD float Value(int64_t image, int32_t row, int32_t field) const {
    return LoadFloat(type, Address(image, row, field));
  }

  TWINCV_HD bool Allows(int32_t label) const {
    return !filters ||
           (label >= 0 && label < kMaxClasses && (allowed[label / 32] >> (label % 32) & 1) != 0);
  }

  TWINCV_HD int32_t OwnLabel(int64_t image, int32_t row) const {
    return Saturate<int32_t>(Value(image, row, kFirstScore + 1));
  }

  // The definition: calls `emit` with the key of each of a row's candidates. NaN is above no
  // threshold.
  template <typename Emit>
  TWINCV_HD void ForEachKey(int64_t image, int32_t row, const Emit& emit) const {
    if (form == Form::kListed) {
      const int32_t tile = row / rows_per_count;
      if (!Allows(tile) ||
          (listed.counts != nullptr &&
           row % rows_per_count >= listed.counts[image * (rows / rows_per_count) + tile]))
        return;
      if (const float score = listed.scores[image * rows + row]; !std::isnan(score))
        emit(KeyOf(score, row));
      return;
    }
    if (form == Form::kSoftmax) {
      if (const Key key = SoftmaxKey(image, row); key != kNoKey) emit(key);
      return;
    }
    const float factor = form == Form::kClassScores ? 1 : Value(image, row, kFirstScore);
    if (form != Form::kClassScores && !(factor > threshold)) return;
    if (form == Form::kFinished) {
      if (Allows(OwnLabel(image, row))) emit(KeyOf(factor, row));
      return;
    }
    float best = threshold;
    int32_t label = -1;
    for (int32_t c = 0; c < classes; ++c) {
      const float score = Value(image, row, first_class + c) * factor;
      if (!(score > best)) continue;
      if (!multi_label) {
        best = score;
        label = c;
      } else if (Allows(c)) {
        emit(KeyOf(score, row * classes + c));
      }
    }
    // As in Ultralytics, a row whose best class is not wanted does not fall back on its next.
    if (label >= 0 && Allows(label)) emit(KeyOf(best, row * classes + label));
  }

  TWINCV_HD Candidate CandidateOf(int64_t image, Key key) const {
    const auto id = static_cast<int32_t>(key & INT32_MAX);
    if (form == Form::kListed)
      return {is_rotated ? Box() : listed.boxes[image * rows + id],
              listed.classes != nullptr ? listed.classes[image * rows + id] : 0, id};
    const int32_t row = id / classes;
    const Box raw = FourValues(image, row);
    if (form == Form::kFinished) return {raw, OwnLabel(image, row), row};
    const auto [x, y, width, height] = raw;
    return {{x - width / 2, y - height / 2, x + width / 2, y + height / 2}, id % classes, row};
  }

  // Takes the place of a candidate's box. Its angle follows the extras.
  TWINCV_HD RotatedBox RotatedBoxOf(int64_t image, int32_t row) const {
    if (form == Form::kListed) return listed.rotated_boxes[image * rows + row];
    const auto [x, y, width, height] = FourValues(image, row);
    return {x, y, width, height, Value(image, row, first_extra + extras)};
  }

 private:
  TWINCV_HD Box FourValues(int64_t image, int32_t row) const {
    const bool is_query = query_boxes != nullptr;
    const DataType own = is_query ? query_type : type;
    const int64_t step = is_query ? BytesOf(own) : field_stride;
    const uint8_t* first =
        is_query ? query_boxes + (image * rows + row) * 4 * step : Address(image, row, 0);
    return {LoadFloat(own, first), LoadFloat(own, first + step), LoadFloat(own, first + 2 * step),
            LoadFloat(own, first + 3 * step)};
  }

  // The best class's, or kNoKey. The exponentials are summed from the first to the last.
  TWINCV_HD_COLD Key SoftmaxKey(int64_t image, int32_t row) const {
    float best = -INFINITY;
    int32_t label = 0;
    for (int32_t c = 0; c < classes; ++c) {
      const float logit = Value(image, row, c);
      if (logit > best) best = logit, label = c;
    }
    const float highest = Max(best, Value(image, row, classes));
    const float own = Exp(best - highest);
    if (!(own > threshold) || !Allows(label)) return kNoKey;  // The sum is at least 1.
    float sum = 0;
    for (int32_t c = 0; c <= classes; ++c) sum += Exp(Value(image, row, c) - highest);
    return own / sum > threshold ? KeyOf(own / sum, row * classes + label) : kNoKey;
  }
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_HEAD_H_
