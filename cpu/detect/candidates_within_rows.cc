// Finds the candidates of a head whose classes are its last axis, as YOLOv5's are. A lane takes a
// class, and a row's last vector overlaps the one before it.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/detect/kernels.h"

#define HWY_TARGET_INCLUDE "cpu/detect/candidates_within_rows.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/detect/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
Key* SearchWithinRows(const Head& head, int64_t image, Key* keys) {
  const Floats d;
  const auto threshold = hn::Set(d, head.threshold);
  const int32_t last = head.classes - kFloats;
  const bool has_objectness = head.form == Head::Form::kObjectness;
  for (int32_t row = 0; row < head.rows; ++row) {
    const uint8_t* scores = head.Address(image, row, head.first_class);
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

Key* Search(const Head& head, int64_t image, Key* keys) {
  return VisitHeadType(head.type, []<typename T>(T) { return &SearchWithinRows<T>; })(head, image,
                                                                                      keys);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

bool CanRun(const CandidateCase& which) {
  return which.head.HasClassScores() && which.head.classes >= which.simd.lanes &&
         which.head.field_stride == BytesOf(which.head.type);
}

Key* Run(const CandidateCase& which, int64_t image, Key* keys) {
  return TWINCV_DISPATCH(which.simd, Search)(which.head, image, keys);
}

}  // namespace

extern const CandidateKernel kCandidatesWithinRows = {
    .name = "cpu/detect/candidates_within_rows", .can_run = CanRun, .run = Run};

}  // namespace twincv::internal::cpu
#endif
