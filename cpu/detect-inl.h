// Head::ForEachKey and Overlap, on vectors.

#if defined(TWINCV_CPU_DETECT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_DETECT_INL_H_
#undef TWINCV_CPU_DETECT_INL_H_
#else
#define TWINCV_CPU_DETECT_INL_H_
#endif

#include <bit>

#include "common/detect.h"
#include "cpu/tuning.h"
#include "cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// Lists the lanes of `scores` that are set in `mask`. `row_of` and `label_of` take a lane.
template <typename LabelOf, typename RowOf>
HWY_INLINE Key* ListLanes(const Head& head, hn::Vec<Floats> scores, hn::Mask<Floats> mask,
                          const RowOf& row_of, const LabelOf& label_of, Key* keys) {
  uint64_t bits = hn::BitsFromMask(Floats(), mask);
  if (HWY_LIKELY(bits == 0)) return keys;
  float lanes[kFloats];
  hn::StoreU(scores, Floats(), lanes);
  for (; bits != 0; bits &= bits - 1) {
    const int lane = std::countr_zero(bits);
    if (head.Allows(label_of(lane)))
      *keys++ = KeyOf(lanes[lane], row_of(lane) * head.classes + label_of(lane));
  }
  return keys;
}

// A lane for each row, for a whole number of vectors from `first` on.
template <typename T>
Key* SearchAcrossRows(const Head& head, int64_t image, int32_t first, int32_t count, Key* keys) {
  const Floats d;
  const auto threshold = hn::Set(d, head.threshold);
  const uint8_t* scores = head.Address(image, first, Head::kFirstScore);
  if (head.multi_label) {
    for (int32_t c = 0; c < head.classes; ++c, scores += head.field_stride) {
      for (int32_t i = 0; i < count; i += kFloats) {
        const auto score = LoadFloats<T>(scores + i * sizeof(T));
        keys = ListLanes(
            head, score, hn::Gt(score, threshold), [&](int lane) { return first + i + lane; },
            [&](int) { return c; }, keys);
      }
    }
    return keys;
  }
  HWY_ALIGN float best[kHeadRows];
  HWY_ALIGN int32_t labels[kHeadRows];
  for (int32_t i = 0; i < count; i += kFloats) {
    hn::Store(threshold, d, best + i);
    hn::Store(hn::Zero(Ints()), Ints(), labels + i);
  }
  constexpr int32_t kAtOnce = 4;
  for (int32_t c = 0; c < head.classes; c += kAtOnce) {
    // Past the last class it is repeated, and is not above itself.
    const uint8_t* lines[kAtOnce];
    for (int k = 0; k < kAtOnce; ++k)
      lines[k] = scores + Min(c + k, head.classes - 1) * head.field_stride;
    for (int32_t i = 0; i < count; i += kFloats) {
      auto top = hn::Load(d, best + i);
      auto label = hn::Load(Ints(), labels + i);
      for (int k = 0; k < kAtOnce; ++k) {
        const auto score = LoadFloats<T>(lines[k] + i * sizeof(T));
        const auto above = hn::Gt(score, top);
        top = hn::IfThenElse(above, score, top);
        label = hn::IfThenElse(hn::RebindMask(Ints(), above), hn::Set(Ints(), c + k), label);
      }
      hn::Store(top, d, best + i);
      hn::Store(label, Ints(), labels + i);
    }
  }
  for (int32_t i = 0; i < count; i += kFloats) {
    const auto top = hn::Load(d, best + i);
    keys = ListLanes(
        head, top, hn::Gt(top, threshold), [&](int lane) { return first + i + lane; },
        [&](int lane) { return labels[i + lane]; }, keys);
  }
  return keys;
}

// A lane for each class, of which there are at least a vector's. The last vector overlaps the one
// before.
template <typename T>
Key* SearchWithinRows(const Head& head, int64_t image, Key* keys) {
  const Floats d;
  const auto threshold = hn::Set(d, head.threshold);
  const int32_t last = head.classes - kFloats;
  const bool has_objectness = head.form == Head::Form::kObjectness;
  for (int32_t row = 0; row < head.rows; ++row) {
    const uint8_t* scores = head.Address(image, row, head.FirstClass());
    const float factor = has_objectness ? ToWork(Load<T>(scores - sizeof(T))) : 1;
    if (has_objectness && !(factor > head.threshold)) continue;
    const auto factors = hn::Set(d, factor);
    auto best = threshold;
    for (int32_t c = 0; c < head.classes; c += kFloats) {
      const int32_t at = Min(c, last);
      const auto score = hn::Mul(LoadFloats<T>(scores + at * sizeof(T)), factors);
      if (head.multi_label) {
        keys = ListLanes(
            head, score, hn::AndNot(hn::FirstN(d, c - at), hn::Gt(score, threshold)),
            [&](int) { return row; }, [&](int lane) { return at + lane; }, keys);
      } else {
        best = hn::IfThenElse(hn::Gt(score, best), score, best);
      }
    }
    if (hn::AllFalse(d, hn::Gt(best, threshold))) continue;
    best = hn::MaxOfLanes(d, best);
    for (int32_t at = 0;; at = Min(at + kFloats, last)) {
      const auto lane = static_cast<int32_t>(hn::FindFirstTrue(
          d, hn::Eq(hn::Mul(LoadFloats<T>(scores + at * sizeof(T)), factors), best)));
      if (lane < 0) continue;
      if (head.Allows(at + lane))
        *keys++ = KeyOf(hn::GetLane(best), row * head.classes + at + lane);
      break;
    }
  }
  return keys;
}

inline Key* FindKeys(const Head& head, int64_t image, Key* keys) {
  int32_t row = 0;
  if (head.form == Head::Form::kClassScores && head.row_stride == BytesOf(head.type)) {
    for (int32_t count = 0; head.rows - row >= kFloats; row += count) {
      count = Min(head.rows - row, kHeadRows) / kFloats * kFloats;
      keys = VisitHeadType(head.type, []<typename T>(T) { return &SearchAcrossRows<T>; })(
          head, image, row, count, keys);
    }
  } else if (head.classes >= kFloats && head.field_stride == BytesOf(head.type)) {
    return VisitHeadType(head.type, []<typename T>(T) { return &SearchWithinRows<T>; })(head, image,
                                                                                        keys);
  }
  for (; row < head.rows; ++row) head.ForEachKey(image, row, [&](Key key) { *keys++ = key; });
  return keys;
}

// Vectors find the few boxes of the group that meet this one, and the definition decides on those.
inline bool IsBlocked(const Blockers& blockers, const Box& box, int32_t group, float threshold) {
  const Floats d;
  const auto& [x1, y1, x2, y2] = blockers.corners;
  for (int32_t i = 0; i < blockers.count; i += kFloats) {
    auto meets =
        hn::RebindMask(d, hn::Eq(hn::LoadU(Ints(), blockers.groups + i), hn::Set(Ints(), group)));
    meets = hn::And(meets, hn::And(hn::Lt(hn::LoadU(d, x1 + i), hn::Set(d, box.x2)),
                                   hn::Gt(hn::LoadU(d, x2 + i), hn::Set(d, box.x1))));
    meets = hn::And(meets, hn::And(hn::Lt(hn::LoadU(d, y1 + i), hn::Set(d, box.y2)),
                                   hn::Gt(hn::LoadU(d, y2 + i), hn::Set(d, box.y1))));
    for (uint64_t bits = hn::BitsFromMask(d, meets); bits != 0; bits &= bits - 1) {
      const int32_t k = i + std::countr_zero(bits);
      if (k < blockers.count && Overlap({x1[k], y1[k], x2[k], y2[k]}, box, threshold)) return true;
    }
  }
  return false;
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
