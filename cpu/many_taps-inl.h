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
void SumPairsLoop(TapPairs table, const uint8_t* row, uint32_t* sums) {
  const Shorts d;
  const hn::ScalableTag<int8_t> weights;
  auto* halves = reinterpret_cast<int16_t*>(sums);
  for (size_t i = 0; i < static_cast<size_t>(table.blends[0].pairs.bytes); i += kBytes) {
    auto high = hn::Set(d, -kHighBias);
    auto low = hn::Zero(d);
    for (int pair = 0; pair < kPairs; ++pair) {
      const ColumnBlend& blend = table.blends[pair];
      hn::Vec<Bytes> bytes;
      GatherVectors<kLayers, 1>(blend.pairs, i, &row, &bytes);
      high = hn::Add(high, hn::SatWidenMulPairwiseAdd(d, bytes, hn::Load(weights, blend.high + i)));
      low = hn::Add(low, hn::SatWidenMulPairwiseAdd(d, bytes, hn::Load(weights, blend.low + i)));
    }
    hn::Store(hn::InterleaveLower(d, high, low), d, halves + i);
    hn::Store(hn::InterleaveUpper(d, high, low), d, halves + i + kBytes / 2);
  }
}

inline void SumPairs(const TapPairs& table, const uint8_t* row, uint32_t* sums) {
  bool one_layer = true;
  for (int pair = 0; pair < table.pairs; ++pair)
    one_layer = one_layer && table.blends[pair].pairs.layers == 1;
  if (table.pairs == 2)
    return (one_layer ? SumPairsLoop<1, 2> : SumPairsLoop<0, 2>)(table, row, sums);
  (one_layer ? SumPairsLoop<1, 4> : SumPairsLoop<0, 4>)(table, row, sums);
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
