// Finds the candidates of a head whose rows are its last axis, as YOLOv8's are. A lane takes a row,
// and keeps its best score and class while the classes stream past.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/detect/kernels.h"

#define HWY_TARGET_INCLUDE "cpu/detect/candidates_across_rows.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/detect/candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Takes a whole number of vectors of rows, from `first` on.
template <typename T>
Key* SearchAcrossRows(const Head& head, int64_t image, int32_t first, int32_t count, Key* keys) {
  const Floats d;
  const auto threshold = hn::Set(d, head.threshold);
  const uint8_t* scores = head.Address(image, first, head.first_class);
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
    // The last class is repeated to fill the group, which is harmless: it is not above itself.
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

Key* Search(const Head& head, int64_t image, Key* keys) {
  const auto search = VisitHeadType(head.type, []<typename T>(T) { return &SearchAcrossRows<T>; });
  int32_t row = 0;
  for (int32_t count = 0; head.rows - row >= kFloats; row += count) {
    count = Min(head.rows - row, kHeadRows) / kFloats * kFloats;
    keys = search(head, image, row, count, keys);
  }
  for (; row < head.rows; ++row) head.ForEachKey(image, row, [&](Key key) { *keys++ = key; });
  return keys;
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

bool CanRun(const CandidateCase& which) {
  return which.head.form == Head::Form::kClassScores &&
         which.head.row_stride == BytesOf(which.head.type);
}

Key* Run(const CandidateCase& which, int64_t image, Key* keys) {
  return TWINCV_DISPATCH(which.simd, Search)(which.head, image, keys);
}

}  // namespace

extern const CandidateKernel kCandidatesAcrossRows = {
    .name = "cpu/detect/candidates_across_rows", .can_run = CanRun, .run = Run};

}  // namespace twincv::internal::cpu
#endif
