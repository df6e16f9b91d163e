// The unrounded fixed-point sums of common/sampler.h, with 16-bit multiplications alone.
//
// A sum across is kept as two int16: that of the weights' high parts less kHighBias, and that of
// their low parts. One pairwise multiply-add then weighs it. Neighbouring taps differ in sign, so
// no pair of products saturates.

#if defined(TWINCV_CPU_MANY_TAPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_MANY_TAPS_INL_H_
#undef TWINCV_CPU_MANY_TAPS_INL_H_
#else
#define TWINCV_CPU_MANY_TAPS_INL_H_
#endif

#include "common/sampler.h"
#include "cpu/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// Mid-grey, which centres the overshoots in an int16.
inline constexpr int32_t kHighBias = 255 * (kWeightOne >> kColumnShift) / 2;

template <int kLayers, int kPairs>
void SumPairsLoop(TapPairs table, const uint8_t* const* row_list, uint32_t* const* sums) {
  const Shorts d;
  const hn::ScalableTag<int8_t> weights;
  const uint8_t* const rows[2] = {row_list[0], row_list[1]};
  int16_t* const halves[2] = {reinterpret_cast<int16_t*>(sums[0]),
                              reinterpret_cast<int16_t*>(sums[1])};
  for (size_t i = 0; i < static_cast<size_t>(table.blends[0].pairs.bytes); i += kBytes) {
    hn::Vec<Shorts> high[2] = {hn::Set(d, -kHighBias), hn::Set(d, -kHighBias)};
    hn::Vec<Shorts> low[2] = {hn::Zero(d), hn::Zero(d)};
    for (int pair = 0; pair < kPairs; ++pair) {
      const ColumnBlend& blend = table.blends[pair];
      hn::Vec<Bytes> bytes[2];
      GatherVectors<kLayers, 2>(blend.pairs, i, rows, bytes);
      for (int r = 0; r < 2; ++r) {
        high[r] = hn::Add(
            high[r], hn::SatWidenMulPairwiseAdd(d, bytes[r], hn::Load(weights, blend.high + i)));
        low[r] = hn::Add(low[r],
                         hn::SatWidenMulPairwiseAdd(d, bytes[r], hn::Load(weights, blend.low + i)));
      }
    }
    for (int r = 0; r < 2; ++r) {
      hn::Store(hn::InterleaveLower(d, high[r], low[r]), d, halves[r] + i);
      hn::Store(hn::InterleaveUpper(d, high[r], low[r]), d, halves[r] + i + kBytes / 2);
    }
  }
}

inline void SumPairs(const TapPairs& table, const uint8_t* const* rows, uint32_t* const* sums) {
  bool one_layer = true;
  for (int pair = 0; pair < table.pairs; ++pair)
    one_layer = one_layer && table.blends[pair].pairs.layers == 1;
  if (table.pairs == 2)
    return (one_layer ? SumPairsLoop<1, 2> : SumPairsLoop<0, 2>)(table, rows, sums);
  (one_layer ? SumPairsLoop<1, 4> : SumPairsLoop<0, 4>)(table, rows, sums);
}

// Weights are negated, as the high part of kWeightOne fits an int16 only so.
template <int kTaps>
void SumSplitRowsLoop(const uint32_t* const* row_list, const int32_t* weights, int32_t count,
                      uint8_t* out) {
  constexpr int kShift = 2 * kWeightBits;
  const Shorts d;
  const int16_t* rows[kTaps];
  hn::Vec<Shorts> factors[kTaps];
  int32_t start = 1 << (kShift - 1);
  for (int tap = 0; tap < kTaps; ++tap) {
    rows[tap] = reinterpret_cast<const int16_t*>(row_list[tap]);
    factors[tap] =
        hn::OddEven(hn::Set(d, -weights[tap]), hn::Set(d, -weights[tap] * (1 << kColumnShift)));
    start += weights[tap] * (kHighBias << kColumnShift);
  }
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    PrefetchBeyond(out + i);
    hn::Vec<Ints> sums[4];
    for (ptrdiff_t v = 0; v < 4; ++v) {
      sums[v] = hn::Set(Ints(), start);
      for (int tap = 0; tap < kTaps; ++tap) {
        sums[v] = hn::Sub(
            sums[v], hn::WidenMulPairwiseAdd(Ints(), hn::Load(d, rows[tap] + 2 * (i + v * kFloats)),
                                             factors[tap]));
      }
      sums[v] = hn::ShiftRight<kShift>(sums[v]);
    }
    // Narrowing within blocks undoes the interleaving of SumPairs.
    StoreUpTo(hn::OrderedDemote2To(Bytes(), hn::ReorderDemote2To(d, sums[0], sums[1]),
                                   hn::ReorderDemote2To(d, sums[2], sums[3])),
              Bytes(), static_cast<int32_t>(count - i), out + i);
  }
}

inline void SumSplitRows(const uint32_t* const* rows, const int32_t* weights, int taps,
                         int32_t count, uint8_t* out) {
  (taps == 4 ? SumSplitRowsLoop<4> : SumSplitRowsLoop<kMaxFilterTaps>)(rows, weights, count, out);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
