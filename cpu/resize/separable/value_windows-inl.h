// The float sums of common/math/window_sum.h over ValueWindows, with a lane for each value.

#if defined(TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_INL_H_
#undef TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_INL_H_
#else
#define TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_INL_H_
#endif

#include "common/math/window_sum.h"
#include "cpu/resize/separable/value_windows.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// A tap that only pads a window might be infinite, so it is cleared, and its product is kEmptySum.
template <typename T>
HWY_INLINE hn::Vec<Floats> TapProduct(hn::Vec<Bytes> bytes, WordVector weight_bits) {
  const Floats d;
  const auto values = FloatsFromLanes<T>(hn::BitCast(Ints(), bytes));
  const auto weights = hn::BitCast(d, weight_bits);
  if constexpr (!TypeTraits<T>::kIsFloat) return hn::Mul(values, weights);
  const auto lacks = hn::RebindMask(d, hn::Eq(weight_bits, hn::Set(Words(), ValueWindows::kNoTap)));
  return hn::Mul(hn::IfThenZeroElse(lacks, values),
                 hn::IfThenElse(lacks, hn::Set(d, kEmptySum), weights));
}

// One vector of sums, from value `first` on, in each of kRows rows. kTaps is the table's, or 0 for
// any number. Fetch has the static functions Prefetch and Taps, which gives one tap in each lane.
template <typename T, typename Fetch, int kTaps, int kRows, typename Table>
HWY_INLINE void SumAcross(const Table& windows, ptrdiff_t first, const uint8_t* const* row_list,
                          ptrdiff_t ahead, hn::Vec<Floats>* totals) {
  const uint8_t* rows[kRows];
  for (int r = 0; r < kRows; ++r) rows[r] = row_list[r];
  Fetch::template Prefetch<kRows>(windows, first, rows, ahead);
  const int32_t taps = kTaps > 0 ? kTaps : windows.taps;
  const auto add_tap = [&](ptrdiff_t tap) HWY_ATTR {
    hn::Vec<Bytes> bytes[kRows];
    Fetch::template Taps<kRows>(windows, first, rows, bytes);
    const WordVector weight = hn::Load(Words(), windows.weights + first * taps + tap * kFloats);
    for (int r = 0; r < kRows; ++r) {
      const auto product = TapProduct<T>(bytes[r], weight);
      totals[r] = tap == 0 ? product : hn::Add(totals[r], product);
      rows[r] += windows.tap_bytes;
    }
  };
  add_tap(0);
  for (int32_t tap = 1; tap < taps; ++tap) add_tap(tap);
}

template <typename T, typename Fetch, int kTaps, typename Table>
void SumRowsAcross(Table windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                   uint32_t* const* sums) {
  const uint8_t* rows[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) rows[r] = row_list[r];
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    hn::Vec<Floats> totals[kRowsAtOnce];
    SumAcross<T, Fetch, kTaps, kRowsAtOnce>(windows, i, rows, ahead, totals);
    for (int r = 0; r < kRowsAtOnce; ++r)
      hn::Store(hn::BitCast(Words(), totals[r]), Words(), sums[r] + i);
  }
}

// Calls `function` with a value of the type of ValueWindows.
template <typename Function>
HWY_INLINE void VisitValueType(DataType type, const Function& function) {
  if (type == DataType::kF32) return function(float());
  if (type == DataType::kF16) return function(Float16());
  if (type == DataType::kU16) return function(uint16_t());
  function(int16_t());
}

// The vertical pass for two rows of sums, rounded to T. The second weight may be NoWeight().
template <typename T>
HWY_INLINE auto BlendDown(const hn::Vec<Floats>* sums, const WordVector* weights) {
  const auto first = hn::Mul(sums[0], hn::BitCast(Floats(), weights[0]));
  if constexpr (TypeTraits<T>::kIsFloat) {
    return SaturateLanes<T>(
        hn::Add(first, TapProduct<float>(hn::BitCast(Bytes(), sums[1]), weights[1])));
  } else {
    return SaturateNumbers<T>(hn::Add(first, hn::Mul(sums[1], hn::BitCast(Floats(), weights[1]))));
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
