// Finds the candidates among DETR's queries. Most of them are sure of no object, so vectors look
// for a class whose logit comes near that one's, and only those queries get the definition's
// softmax.

#ifndef HWY_TARGET_INCLUDE
#include <cmath>

#include "cpu/detect/kernels.h"

#define HWY_TARGET_INCLUDE "cpu/detect/candidates_softmax.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Whether any class's logit exceeds that of no object by more than `lead`.
template <typename T>
bool AnyLeads(const uint8_t* logits, int32_t classes, float lead) {
  const Floats d;
  const auto none = hn::Set(d, ToWork(Load<T>(logits + classes * sizeof(T))));
  auto leading = hn::MaskFalse(d);
  for (int32_t c = 0; c < classes; c += kFloats) {
    const auto own = LoadFloats<T>(logits + Min(c, classes - kFloats) * sizeof(T));
    leading = hn::Or(leading, hn::Gt(hn::Sub(own, none), hn::Set(d, lead)));
  }
  return !hn::AllFalse(d, leading);
}

auto SearchFor(DataType type) {
  return VisitHeadType(type, []<typename T>(T) { return &AnyLeads<T>; });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

bool CanRun(const CandidateCase& which) {
  const Head& head = which.head;
  return head.form == Head::Form::kSoftmax && head.classes >= which.simd.lanes &&
         head.threshold > 0;
}

Key* Run(const CandidateCase& which, int64_t image, Key* keys) {
  const Head& head = which.head;
  // A score is at most the sigmoid of its lead. The margin dwarfs all rounding.
  const float threshold = Min(head.threshold, 0.99f);
  const float lead = std::log(threshold / (1 - threshold)) - 0.01f;
  const auto any_leads = TWINCV_DISPATCH(which.simd, SearchFor)(head.type);
  for (int32_t row = 0; row < head.rows; ++row) {
    if (any_leads(head.Address(image, row, 0), head.classes, lead))
      head.ForEachKey(image, row, [&](Key key) { *keys++ = key; });
  }
  return keys;
}

}  // namespace

extern const CandidateKernel kSoftmaxCandidates = {
    .name = "cpu/detect/candidates_softmax", .can_run = CanRun, .run = Run};

}  // namespace twincv::internal::cpu
#endif
