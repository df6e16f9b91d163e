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

// In place of a count of layers, for a table with `starts`.
inline constexpr int kPermuted = -1;

// One tap of the vector of sums from `first` on, in each row.
template <typename T, int kLayers, int kRows>
HWY_INLINE void FetchTaps(const Lookups& windows, ptrdiff_t first, const uint8_t* const* rows,
                          hn::Vec<Bytes>* taps) {
  if constexpr (kLayers != kPermuted) {
    GatherVectors<kLayers, kRows>(windows.firsts, 4 * first, rows, taps);
  } else {
    const auto indices = hn::Load(Ints(), windows.indices + first);
    for (int r = 0; r < kRows; ++r) {
      const uint8_t* values = rows[r] + windows.starts[static_cast<size_t>(first) / kFloats];
      if constexpr (sizeof(T) == 4) {
        const Ints d;
        taps[r] = hn::BitCast(
            Bytes(), hn::TwoTablesLookupLanes(d, LoadAs(d, values), LoadAs(d, values + kBytes),
                                              hn::IndicesFromVec(d, indices)));
      } else {
        const Shorts d;
        const auto twice = hn::BitCast(
            Ints(), hn::TableLookupLanes(LoadAs(d, values),
                                         hn::IndicesFromVec(d, hn::BitCast(d, indices))));
        taps[r] = hn::BitCast(
            Bytes(), std::is_same_v<T, int16_t> ? twice : hn::And(twice, hn::Set(Ints(), 0xFFFF)));
      }
    }
  }
}

// The vector of sums from `first` on, in each row. kLayers and kTaps are the table's, or 0 for any
// number.
template <typename T, int kLayers, int kTaps, int kRows>
HWY_INLINE void SumAcross(const Lookups& windows, ptrdiff_t first, const uint8_t* const* row_list,
                          ptrdiff_t ahead, hn::Vec<Floats>* totals) {
  const uint8_t* rows[kRows];
  for (int r = 0; r < kRows; ++r) rows[r] = row_list[r];
  if constexpr (kLayers != kPermuted) {
    PrefetchWindows<kRows>(windows.firsts, 4 * first, rows, ahead);
  } else {
    for (int line = 0; line < kRows * static_cast<int>(sizeof(T)) / 2; ++line)
      PrefetchLine(rows[line % kRows] + windows.starts[static_cast<size_t>(first) / kFloats],
                   ahead + line / kRows * kBytes);
  }
  const int32_t taps = kTaps > 0 ? kTaps : windows.taps;
  const auto add_tap = [&](ptrdiff_t tap) HWY_ATTR {
    hn::Vec<Bytes> bytes[kRows];
    FetchTaps<T, kLayers, kRows>(windows, first, rows, bytes);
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

template <typename T, int kLayers, int kTaps>
void SumLookupsLoop(Lookups windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                    uint32_t* const* sums) {
  const uint8_t* rows[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) rows[r] = row_list[r];
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    hn::Vec<Floats> totals[kRowsAtOnce];
    SumAcross<T, kLayers, kTaps, kRowsAtOnce>(windows, i, rows, ahead, totals);
    for (int r = 0; r < kRowsAtOnce; ++r)
      hn::Store(hn::BitCast(Words(), totals[r]), Words(), sums[r] + i);
  }
}

template <typename Function>
HWY_INLINE void VisitFetch(const Lookups& windows, const Function& function) {
  if constexpr (kFloats == kMaxLanes) {
    if (windows.starts != nullptr) return function(std::integral_constant<int, kPermuted>());
  }
  VisitLayers(windows.firsts, function);
}

template <typename T>
void SumLookupsOf(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                  uint32_t* const* sums) {
  VisitFetch(windows, [&](auto layers) {
    (windows.taps == 2 ? SumLookupsLoop<T, layers, 2> : SumLookupsLoop<T, layers, 0>)(windows, rows,
                                                                                      ahead, sums);
  });
}

template <typename T>
void BlendLookupsOf(Lookups windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                    const uint32_t* weight_list, uint8_t* out) {
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  const uint8_t* const rows[2] = {row_list[0], row_list[1]};
  const WordVector weights[2] = {hn::Set(Words(), weight_list[0]),
                                 hn::Set(Words(), weight_list[1])};
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    hn::Vec<Floats> sums[2];
    SumAcross<T, kPermuted, 2, 2>(windows, i, rows, ahead, sums);
    const auto share = [&](int r) HWY_ATTR {
      return TapProduct<float>(hn::BitCast(Bytes(), sums[r]), weights[r]);
    };
    PrefetchBeyond<1>(out + i * kValueBytes);
    StoreUpTo(SaturateLanes<T>(hn::Add(share(0), share(1))),
              hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
              static_cast<int32_t>((windows.values - i) * kValueBytes), out + i * kValueBytes);
  }
}

inline void BlendLookups(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                         const uint32_t* weights, uint8_t* out) {
  using enum DataType;
  (windows.type == kF32   ? BlendLookupsOf<float>
   : windows.type == kF16 ? BlendLookupsOf<Float16>
   : windows.type == kU16 ? BlendLookupsOf<uint16_t>
                          : BlendLookupsOf<int16_t>)(windows, rows, ahead, weights, out);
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
