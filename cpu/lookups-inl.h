// The float sums across of common/sampler.h, with a lane for each value.

#if defined(TWINCV_CPU_LOOKUPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_LOOKUPS_INL_H_
#undef TWINCV_CPU_LOOKUPS_INL_H_
#else
#define TWINCV_CPU_LOOKUPS_INL_H_
#endif

#include "common/sampler.h"
#include "cpu/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// A tap that a window lacks might be infinite, so it is cleared and then gives kEmptySum.
template <typename T>
HWY_INLINE hn::Vec<Floats> TapProduct(hn::Vec<Bytes> bytes, WordVector weight_bits) {
  const Floats d;
  const auto values = FloatsFromLanes<T>(hn::BitCast(Ints(), bytes));
  const auto weights = hn::BitCast(d, weight_bits);
  if constexpr (!TypeTraits<T>::kIsFloat) return hn::Mul(values, weights);
  const auto lacks = hn::RebindMask(d, hn::Eq(weight_bits, hn::Set(Words(), Lookups::kNoTap)));
  return hn::Mul(hn::IfThenZeroElse(lacks, values),
                 hn::IfThenElse(lacks, hn::Set(d, kEmptySum), weights));
}

// kLayers and kTaps are the table's, or 0 for any number.
template <typename T, int kLayers, int kTaps>
void SumLookupsLoop(Lookups windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                    uint32_t* const* sum_list) {
  const uint32_t* weights = windows.weights;
  const uint8_t* starts[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) starts[r] = row_list[r];
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    const uint8_t* rows[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r) rows[r] = starts[r];
    PrefetchWindows<kRowsAtOnce>(windows.firsts, 4 * i, rows, ahead);
    hn::Vec<Floats> totals[kRowsAtOnce];
    const auto add_tap = [&](bool first) HWY_ATTR {
      hn::Vec<Bytes> bytes[kRowsAtOnce];
      GatherVectors<kLayers, kRowsAtOnce>(windows.firsts, 4 * i, rows, bytes);
      const WordVector weight = hn::Load(Words(), weights);
      weights += kFloats;
      for (int r = 0; r < kRowsAtOnce; ++r) {
        const auto product = TapProduct<T>(bytes[r], weight);
        totals[r] = first ? product : hn::Add(totals[r], product);
        rows[r] += windows.tap_bytes;
      }
    };
    add_tap(true);
    for (int32_t tap = 1; tap < (kTaps > 0 ? kTaps : windows.taps); ++tap) add_tap(false);
    for (int r = 0; r < kRowsAtOnce; ++r)
      hn::Store(hn::BitCast(Words(), totals[r]), Words(), sum_list[r] + i);
  }
}

template <typename T>
void SumLookupsOf(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                  uint32_t* const* sums) {
  VisitLayers(windows.firsts, [&](auto layers) {
    (windows.taps == 2 ? SumLookupsLoop<T, layers, 2> : SumLookupsLoop<T, layers, 0>)(windows, rows,
                                                                                      ahead, sums);
  });
}

inline void SumLookups(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                       uint32_t* const* sums) {
  using enum DataType;
  (windows.type == kF32   ? SumLookupsOf<float>
   : windows.type == kF16 ? SumLookupsOf<Float16>
   : windows.type == kU16 ? SumLookupsOf<uint16_t>
                          : SumLookupsOf<int16_t>)(windows, rows, ahead, sums);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
