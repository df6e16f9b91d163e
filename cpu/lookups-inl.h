// The float sums of common/sampler.h, with taps that are picked out of neighbouring vectors.

#if defined(TWINCV_CPU_LOOKUPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_LOOKUPS_INL_H_
#undef TWINCV_CPU_LOOKUPS_INL_H_
#else
#define TWINCV_CPU_LOOKUPS_INL_H_
#endif

#include "common/sampler.h"
#include "cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// One tap of a vector of sums.
template <int kLayers>
class LookupTap {
 public:
  static_assert(2 * kLayers * kBytes <= kSlackBytes);

  HWY_INLINE LookupTap(const Lookups& windows, ptrdiff_t entry)
      : index_(hn::Load(Ints(), windows.indices + entry * kFloats)),
        weight_(hn::BitCast(Floats(), hn::Load(Words(), windows.weights + entry * kFloats))),
        start_(windows.starts[entry]) {}

  ptrdiff_t start() const { return start_; }

  // For a row of T.
  template <typename T>
  HWY_INLINE hn::Vec<Floats> Product(const uint8_t* row) const {
    constexpr ptrdiff_t kVector = kFloats * sizeof(T);
    const uint8_t* first = row + start_ * sizeof(T);
    const auto within =
        hn::IndicesFromVec(Floats(), hn::And(index_, hn::Set(Ints(), 2 * kFloats - 1)));
    const auto from_pair = [&](const uint8_t* pair) HWY_ATTR {
      return hn::TwoTablesLookupLanes(Floats(), LoadFloats<T>(pair), LoadFloats<T>(pair + kVector),
                                      within);
    };
    auto value = from_pair(first);
    if constexpr (kLayers > 1)
      value = hn::IfThenElse(IsAbove(2 * kFloats - 1), from_pair(first + 2 * kVector), value);
    return hn::Mul(value, weight_);
  }

  // Taps that a window lacks are skipped, not weighed by 0: they might be infinite.
  template <typename T>
  HWY_INLINE hn::Vec<Floats> AddedTo(hn::Vec<Floats> sum, const uint8_t* row) const {
    return hn::MaskedAddOr(sum, IsAbove(Lookups::kNoTap), sum, Product<T>(row));
  }

 private:
  HWY_INLINE hn::Mask<Floats> IsAbove(int32_t bound) const {
    return hn::RebindMask(Floats(), hn::Gt(index_, hn::Set(Ints(), bound)));
  }

  hn::Vec<Ints> index_;
  hn::Vec<Floats> weight_;
  ptrdiff_t start_;
};

// Every window has its first tap.
template <int kLayers>
void SumLookupsLoop(Lookups windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                    uint32_t* const* sum_list) {
  const uint8_t* rows[kRowsAtOnce];
  uint32_t* sums[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) {
    rows[r] = row_list[r];
    sums[r] = sum_list[r];
  }
  for (ptrdiff_t i = 0, entry = 0; i < windows.values; i += kFloats) {
    hn::Vec<Floats> totals[kRowsAtOnce];
    const LookupTap<kLayers> first(windows, entry++);
    for (int r = 0; r < kRowsAtOnce; ++r) {
      for (int at = 0; at < 2 * kLayers * kBytes; at += kVectorBytes)
        PrefetchLine(rows[r] + first.start() * sizeof(float) + at, ahead);
      totals[r] = first.template Product<float>(rows[r]);
    }
    for (int32_t t = 1; t < windows.taps; ++t) {
      const LookupTap<kLayers> tap(windows, entry++);
      for (int r = 0; r < kRowsAtOnce; ++r)
        totals[r] = tap.template AddedTo<float>(totals[r], rows[r]);
    }
    for (int r = 0; r < kRowsAtOnce; ++r)
      hn::StoreU(hn::BitCast(Words(), totals[r]), Words(), sums[r] + i);
  }
}

inline void SumLookups(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                       uint32_t* const* sums) {
  (windows.layers == 1 ? SumLookupsLoop<1> : SumLookupsLoop<Lookups::kMaxLayers>)(windows, rows,
                                                                                  ahead, sums);
}

template <typename T, int kLayers>
void BlendLookupsLoop(Lookups windows, WideRows rows, uint8_t* out) {
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  for (ptrdiff_t i = 0, entry = 0; i < windows.values; i += kFloats, entry += windows.taps) {
    const LookupTap<kLayers> first(windows, entry);
    const LookupTap<kLayers> last(windows, entry + windows.taps - 1);
    const auto share_of = [&](int r) HWY_ATTR {
      for (int at = 0; at < 2 * kLayers * kFloats * kValueBytes; at += kVectorBytes)
        PrefetchLine(rows.ahead[r], first.start() * kValueBytes + at);
      auto sum = first.template Product<T>(rows.rows[r]);
      if (windows.taps > 1) sum = last.template AddedTo<T>(sum, rows.rows[r]);
      return hn::Mul(sum, hn::Set(Floats(), rows.weights[r]));
    };
    auto total = share_of(0);
    if (rows.count > 1) total = hn::Add(total, share_of(1));
    PrefetchBeyond<1>(out + i * kValueBytes);
    StoreUpTo(SaturateLanes<T>(total), hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
              static_cast<int32_t>((windows.values - i) * kValueBytes), out + i * kValueBytes);
  }
}

template <int kLayers>
void BlendLookupsOf(const Lookups& windows, const WideRows& rows, uint8_t* out) {
  using enum DataType;
  (rows.type == kF32   ? BlendLookupsLoop<float, kLayers>
   : rows.type == kF16 ? BlendLookupsLoop<Float16, kLayers>
   : rows.type == kU16 ? BlendLookupsLoop<uint16_t, kLayers>
                       : BlendLookupsLoop<int16_t, kLayers>)(windows, rows, out);
}

inline void BlendLookups(const Lookups& windows, const WideRows& rows, uint8_t* out) {
  (windows.layers == 1 ? BlendLookupsOf<1> : BlendLookupsOf<Lookups::kMaxLayers>)(windows, rows,
                                                                                  out);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
