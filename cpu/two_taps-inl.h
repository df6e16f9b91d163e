// BlendColumns and BlendRows of common/taps.h, in 16-bit lanes.
#if defined(TWINCV_CPU_TWO_TAPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_TWO_TAPS_INL_H_
#undef TWINCV_CPU_TWO_TAPS_INL_H_
#else
#define TWINCV_CPU_TWO_TAPS_INL_H_
#endif

#include "common/taps.h"
#include "cpu/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// Here it has the target's instructions for rounding, which the baseline of x86 lacks.
inline void ListTaps(const Axis& shared, Direction direction, int32_t first, int32_t count,
                     Taps* taps) {
  const Axis axis = shared;
  for (int32_t i = 0; i < count; ++i) taps[i] = TapsAt(axis, direction, first + i);
}

template <int kLayers, int kRows>
void BlendColumnsLoop(ColumnBlend blend, const uint8_t* const* row_list, ptrdiff_t ahead,
                      int16_t* const* blended_list) {
  const Shorts d;
  const hn::ScalableTag<int8_t> weights;
  const uint8_t* rows[kRows];
  int16_t* blended[kRows];
  for (int r = 0; r < kRows; ++r) {
    rows[r] = row_list[r];
    blended[r] = blended_list[r];
  }
  for (size_t i = 0; i < static_cast<size_t>(blend.pairs.bytes); i += kBytes) {
    PrefetchWindows<kRows>(blend.pairs, i, rows, ahead);
    hn::Vec<Bytes> pairs[kRows];
    GatherVectors<kLayers, kRows>(blend.pairs, i, rows, pairs);
    const auto high = hn::Load(weights, blend.high + i);
    const auto low = hn::Load(weights, blend.low + i);
    for (int r = 0; r < kRows; ++r) {
      const auto fraction =
          hn::ShiftRight<kColumnShift>(hn::SatWidenMulPairwiseAdd(d, pairs[r], low));
      hn::Store(hn::Add(hn::SatWidenMulPairwiseAdd(d, pairs[r], high), fraction), d,
                blended[r] + i / 2);
    }
  }
}

inline void BlendColumnsOfRows(const ColumnBlend& blend, int row_count, const uint8_t* const* rows,
                               ptrdiff_t ahead, int16_t* const* blended) {
  VisitLayers(blend.pairs, [&](auto layers) {
    if (row_count == 1) return BlendColumnsLoop<layers, 1>(blend, rows, ahead, blended);
    if (row_count == 2) return BlendColumnsLoop<layers, 2>(blend, rows, ahead, blended);
    return BlendColumnsLoop<layers, 3>(blend, rows, ahead, blended);
  });
}

inline void BlendTwoRows(const int16_t* upper, const int16_t* lower, const Taps& taps,
                         int32_t count, uint8_t* out) {
  static_assert(kRowShift == 16, "MulHigh keeps the upper 16 bits.");
  const Shorts d;
  const auto upper_weight = hn::Set(d, static_cast<int16_t>(taps.weight[0]));
  const auto lower_weight = hn::Set(d, static_cast<int16_t>(taps.weight[1]));
  const auto bias = hn::Set(d, static_cast<int16_t>(kFinalBias));
  for (int32_t i = 0; i < count; i += kBytes) {
    PrefetchBeyond(out + i);
    hn::Vec<Shorts> halves[2];
    for (int h = 0; h < 2; ++h) {
      const int32_t at = i + h * kBytes / 2;
      const auto sum = hn::Add(hn::MulHigh(hn::Load(d, upper + at), upper_weight),
                               hn::MulHigh(hn::Load(d, lower + at), lower_weight));
      halves[h] = hn::ShiftRight<kFinalShift>(hn::Add(sum, bias));
    }
    StoreUpTo(hn::OrderedDemote2To(Bytes(), halves[0], halves[1]), Bytes(), count - i, out + i);
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
