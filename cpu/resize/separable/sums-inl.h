// The products, sums and roundings of common/math/window_sum.h, in 32-bit lanes.

#if defined(TWINCV_CPU_RESIZE_SEPARABLE_SUMS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_RESIZE_SEPARABLE_SUMS_INL_H_
#undef TWINCV_CPU_RESIZE_SEPARABLE_SUMS_INL_H_
#else
#define TWINCV_CPU_RESIZE_SEPARABLE_SUMS_INL_H_
#endif

#include "common/math/window_sum.h"
#include "cpu/resize/separable/strips.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

template <SumType kType>
HWY_INLINE WordVector Product(WordVector value, WordVector weight) {
  const Words d;
  if constexpr (kType == SumType::kFloat) {
    return hn::BitCast(d, hn::Mul(hn::BitCast(Floats(), value), hn::BitCast(Floats(), weight)));
  } else if constexpr (kType == SumType::kNarrowInt && HWY_ARCH_X86) {
    // On x86 this costs half of a 32-bit multiplication. The upper halves of the values are 0.
    return hn::BitCast(d, hn::WidenMulPairwiseAdd(Ints(), hn::BitCast(Shorts(), value),
                                                  hn::BitCast(Shorts(), weight)));
  } else {
    return hn::Mul(value, weight);
  }
}

template <SumType kType>
HWY_INLINE WordVector Plus(WordVector a, WordVector b) {
  if constexpr (kType != SumType::kFloat) return hn::Add(a, b);
  return hn::BitCast(Words(), hn::Add(hn::BitCast(Floats(), a), hn::BitCast(Floats(), b)));
}

// RoundFixedSum before it saturates.
HWY_INLINE hn::Vec<Ints> RoundOff(WordVector sum, int shift) {
  return hn::ShiftRightSame(hn::Add(hn::BitCast(Ints(), sum), hn::Set(Ints(), 1 << (shift - 1))),
                            shift);
}

HWY_INLINE WordVector RoundFixedSums(WordVector sums, int shift) {
  return hn::BitCast(Words(),
                     hn::Clamp(RoundOff(sums, shift), hn::Zero(Ints()), hn::Set(Ints(), 255)));
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
