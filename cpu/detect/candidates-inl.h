// From a vector of scores to keys.

#if defined(TWINCV_CPU_DETECT_CANDIDATES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_DETECT_CANDIDATES_INL_H_
#undef TWINCV_CPU_DETECT_CANDIDATES_INL_H_
#else
#define TWINCV_CPU_DETECT_CANDIDATES_INL_H_
#endif

#include <bit>

#include "common/math/head.h"
#include "cpu/simd/vectors-inl.h"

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

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
