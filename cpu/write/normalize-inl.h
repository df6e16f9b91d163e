// The formulas of common/math/normalize.h, lane by lane.

#if defined(TWINCV_CPU_WRITE_NORMALIZE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_WRITE_NORMALIZE_INL_H_
#undef TWINCV_CPU_WRITE_NORMALIZE_INL_H_
#else
#define TWINCV_CPU_WRITE_NORMALIZE_INL_H_
#endif

#include "cpu/simd/vectors-inl.h"
#include "cpu/write/write.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// NormalizeByFma, for the vector that starts at a lane.
class FmaNormalizer {
 public:
  FmaNormalizer() = default;
  HWY_INLINE FmaNormalizer(const LaneNormalizers& lanes, int first)
      : before_high_(hn::LoadU(Floats(), lanes.before.high + first)),
        before_low_(hn::LoadU(Floats(), lanes.before.low + first)),
        mean_(hn::LoadU(Floats(), lanes.mean + first)),
        after_high_(hn::LoadU(Floats(), lanes.after.high + first)),
        after_low_(hn::LoadU(Floats(), lanes.after.low + first)) {}

  HWY_INLINE hn::Vec<Floats> operator()(hn::Vec<Floats> x) const {
    x = hn::Sub(hn::MulAdd(x, before_high_, hn::Mul(x, before_low_)), mean_);
    return hn::MulAdd(x, after_high_, hn::Mul(x, after_low_));
  }

 private:
  hn::Vec<Floats> before_high_;
  hn::Vec<Floats> before_low_;
  hn::Vec<Floats> mean_;
  hn::Vec<Floats> after_high_;
  hn::Vec<Floats> after_low_;
};

// DivideByFma is exact for positive divisors, and dividends, within this factor of 1, and for 0.
inline constexpr float kFmaDivisionRange = 0x1p30f;

// The first quotient is within an ulp, so its remainder is exact. Markstein's theorem then says
// that the correction by a correctly rounded reciprocal gives the correctly rounded quotient.
HWY_INLINE hn::Vec<Floats> DivideByFma(hn::Vec<Floats> x, const LaneNormalizers::Scales& by,
                                       ptrdiff_t lane) {
  const Floats d;
  const auto divisor = hn::LoadU(d, by.value + lane);
  const auto size = hn::Abs(x);
  const auto in_range =
      hn::And(hn::Le(size, hn::Set(d, kFmaDivisionRange)),
              hn::Or(hn::Ge(size, hn::Set(d, 1 / kFmaDivisionRange)), hn::Eq(size, hn::Zero(d))));
  if (HWY_UNLIKELY(!hn::AllTrue(d, in_range))) return hn::Div(x, divisor);
  const auto reciprocal = hn::LoadU(d, by.high + lane);
  const auto quotient = hn::MulAdd(size, reciprocal, hn::Mul(size, hn::LoadU(d, by.low + lane)));
  return hn::CopySignToAbs(hn::MulAdd(hn::NegMulAdd(quotient, divisor, size), reciprocal, quotient),
                           x);
}

// Normalize, if the writer does.
class FloatNormalizer {
 public:
  HWY_INLINE explicit FloatNormalizer(const Writer& writer)
      : normalizes_(writer.normalizes),
        divides_(writer.divides),
        by_fma_(HWY_NATIVE_FMA && divides_.before && divides_.after) {
    for (int c = 0; c < writer.channels; ++c) {
      const float divisor = writer.normalizers[c].after.value;
      by_fma_ = by_fma_ && divisor >= 1 / kFmaDivisionRange && divisor <= kFmaDivisionRange;
    }
  }

  HWY_INLINE hn::Vec<Floats> operator()(hn::Vec<Floats> x, hn::Vec<Floats> mean,
                                        const LaneNormalizers& lanes, ptrdiff_t lane) const {
    if (!normalizes_) return x;
    x = hn::Sub(Scaled(x, lanes.before.value + lane, divides_.before), mean);
    return HWY_NATIVE_FMA && by_fma_ ? DivideByFma(x, lanes.after, lane)
                                     : Scaled(x, lanes.after.value + lane, divides_.after);
  }

 private:
  static HWY_INLINE hn::Vec<Floats> Scaled(hn::Vec<Floats> x, const float* by, bool divides) {
    return divides ? hn::Div(x, hn::LoadU(Floats(), by)) : hn::Mul(x, hn::LoadU(Floats(), by));
  }

  bool normalizes_;
  Divisions divides_;
  bool by_fma_;  // The second of two divisions leaves the slow divider to the first.
};

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
