// The write stage of common/write.h on rows.

#if defined(TWINCV_CPU_WRITE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_WRITE_INL_H_
#undef TWINCV_CPU_WRITE_INL_H_
#else
#define TWINCV_CPU_WRITE_INL_H_
#endif

#include "common/write.h"
#include "cpu/vectors-inl.h"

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

// The channels repeat every kPeriod vectors.
template <typename T, int kPeriod>
void WriteBytesLoop(const LaneNormalizers& lanes, const uint8_t* values, ptrdiff_t count,
                    uint8_t* out) {
  const hn::FixedTag<uint8_t, kFloats * sizeof(T)> d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  FmaNormalizer normalizers[kPeriod];
  for (int v = 0; v < kPeriod; ++v) normalizers[v] = FmaNormalizer(lanes, v * kFloats);
  ptrdiff_t i = 0;
  while (i + ptrdiff_t{3} * kFloats <= count) {
    PrefetchBeyond<3 * kFloats * kValueBytes>(out + i * kValueBytes);
    for (int v = 0; v < 3; ++v, i += kFloats) {
      hn::StoreU(SaturateNumbers<T>(normalizers[v % kPeriod](LoadFloats<uint8_t>(values + i))), d,
                 out + i * kValueBytes);
    }
  }
#pragma GCC unroll 1
  for (int lane = 0; i < count; lane += kFloats, i += kFloats) {
    StoreUpTo(SaturateNumbers<T>(FmaNormalizer(lanes, lane)(LoadFloats<uint8_t>(values + i))), d,
              static_cast<int32_t>((count - i) * kValueBytes), out + i * kValueBytes);
  }
}

inline void WriteBytes(const Writer& writer, const LaneNormalizers& lanes, const uint8_t* values,
                       int32_t count, uint8_t* out) {
  VisitType(writer.type, [&]<typename T>(T) {
    if constexpr (TypeTraits<T>::kIsFloat && HWY_NATIVE_FMA) {
      (writer.planar || writer.channels != 3 ? WriteBytesLoop<T, 1>
                                             : WriteBytesLoop<T, 3>)(lanes, values, count, out);
    }
  });
}

HWY_INLINE hn::Vec<Floats> Scaled(hn::Vec<Floats> x, const float* by, bool divides) {
  return divides ? hn::Div(x, hn::LoadU(Floats(), by)) : hn::Mul(x, hn::LoadU(Floats(), by));
}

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

// With `by_fma`, the second of two divisions leaves the slow divider to the first.
template <typename T>
void WriteFloatsLoop(bool normalizes, Divisions divides, bool by_fma, const LaneNormalizers& lanes,
                     const uint8_t* values, const uint8_t* means, ptrdiff_t count, uint8_t* out) {
  const Floats d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  for (ptrdiff_t i = 0, lane = 0; i < count;
       i += kFloats, lane = lane == 2 * kFloats ? 0 : lane + kFloats) {
    PrefetchBeyond<1>(out + i * kValueBytes);
    auto x = LoadAs(d, values + 4 * i);
    if (normalizes) {
      const auto mean =
          means != nullptr ? LoadAs(d, means + 4 * i) : hn::LoadU(d, lanes.mean + lane);
      x = hn::Sub(Scaled(x, lanes.before.value + lane, divides.before), mean);
      x = HWY_NATIVE_FMA && by_fma ? DivideByFma(x, lanes.after, lane)
                                   : Scaled(x, lanes.after.value + lane, divides.after);
    }
    StoreUpTo(SaturateLanes<T>(x), hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
              static_cast<int32_t>((count - i) * kValueBytes), out + i * kValueBytes);
  }
}

inline void WriteFloats(const Writer& writer, const LaneNormalizers& lanes, const uint8_t* values,
                        const uint8_t* means, int32_t count, uint8_t* out) {
  bool by_fma = writer.divides.before && writer.divides.after;
  for (int c = 0; c < writer.channels; ++c) {
    const float divisor = writer.normalizers[c].after.value;
    by_fma = by_fma && divisor >= 1 / kFmaDivisionRange && divisor <= kFmaDivisionRange;
  }
  VisitType(writer.type, [&]<typename T>(T) {
    WriteFloatsLoop<T>(writer.normalizes, writer.divides, by_fma, lanes, values, means, count, out);
  });
}

inline void FillRow(const uint8_t* pattern, int32_t bytes, uint8_t* out) {
  const Bytes d;
  hn::Vec<Bytes> vectors[3];
  for (ptrdiff_t v = 0; v < 3; ++v) vectors[v] = hn::Load(d, pattern + v * kBytes);
  int32_t i = 0;
  while (i + 3 * kBytes <= bytes) {
    for (int v = 0; v < 3; ++v, i += kBytes) hn::StoreU(vectors[v], d, out + i);
  }
  for (int v = 0; v < 3 && i < bytes; ++v, i += kBytes) {
    StoreUpTo(vectors[v], d, bytes - i, out + i);
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
