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

// In bytes, where the runs start for the vector of sums from `first` on.
HWY_INLINE int32_t StartOfRuns(const Lookups& windows, ptrdiff_t first) {
  return windows.starts[static_cast<size_t>(first) / kFloats];
}

// Picks from one run. A 16-bit value comes out in both halves of its lane.
template <typename T>
HWY_INLINE hn::Vec<Ints> PermuteRun(const uint8_t* run, hn::Vec<Ints> indices) {
  if constexpr (sizeof(T) == 4) {
    const Ints d;
    return hn::TwoTablesLookupLanes(d, LoadAs(d, run), LoadAs(d, run + kBytes),
                                    hn::IndicesFromVec(d, indices));
  } else {
    const Shorts d;
    return hn::BitCast(Ints(), hn::TableLookupLanes(
                                   LoadAs(d, run), hn::IndicesFromVec(d, hn::BitCast(d, indices))));
  }
}

// One tap of the vector of sums from `first` on, in each row. Below zero, -kLayers counts runs.
template <typename T, int kLayers, int kRows>
HWY_INLINE void FetchTaps(const Lookups& windows, ptrdiff_t first, const uint8_t* const* rows,
                          hn::Vec<Bytes>* taps) {
  if constexpr (kLayers >= 0) {
    GatherVectors<kLayers, kRows>(windows.firsts, 4 * first, rows, taps);
  } else {
    const Ints d;
    constexpr int32_t kRun = 2 * kFloats;
    constexpr int32_t kHalves = sizeof(T) == 2 ? 0x10001 : 1;
    const auto indices = hn::Load(d, windows.indices + first);
    const auto in_run =
        kLayers == -1 ? indices : hn::And(indices, hn::Set(d, (kRun - 1) * kHalves));
    for (int r = 0; r < kRows; ++r) {
      const uint8_t* runs = rows[r] + StartOfRuns(windows, first);
      auto values = PermuteRun<T>(runs, in_run);
      for (int run = 1; run < -kLayers; ++run) {
        values = hn::IfThenElse(hn::Ge(indices, hn::Set(d, run * kRun * kHalves)),
                                PermuteRun<T>(runs + sizeof(T) * run * kRun, in_run), values);
      }
      const bool is_low = sizeof(T) == 2 && !std::is_same_v<T, int16_t>;
      taps[r] = hn::BitCast(Bytes(), is_low ? hn::And(values, hn::Set(d, 0xFFFF)) : values);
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
  if constexpr (kLayers >= 0) {
    PrefetchWindows<kRows>(windows.firsts, 4 * first, rows, ahead);
  } else {
    for (ptrdiff_t line = 0; line < -kLayers * int{sizeof(T)} / 2; ++line) {
      for (int r = 0; r < kRows; ++r)
        PrefetchLine(rows[r] + StartOfRuns(windows, first), ahead + line * kBytes);
    }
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

// For a table with `blocks`. A transpose turns four taps of each window into a vector for each tap.
inline void SumWholeWindows(Lookups windows, const uint8_t* const* rows, ptrdiff_t ahead,
                            uint32_t* const* sums) {
  constexpr ptrdiff_t kBlocks = kBytes / kBlockBytes;
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    const int32_t* starts = windows.blocks + i;
    hn::Vec<Floats> totals[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r) {
      for (ptrdiff_t b = 0; b < kBlocks; ++b) PrefetchLine(rows[r] + starts[b], ahead);
      totals[r] = hn::Set(Floats(), kEmptySum);
    }
    for (ptrdiff_t tap = 0; tap < windows.taps; tap += 4) {
      const uint32_t* weights = windows.weights + i * windows.taps + tap * kFloats;
#pragma GCC unroll 4
      for (int r = 0; r < kRowsAtOnce; ++r) {
        WordVector taps[4];
        for (ptrdiff_t k = 0; k < 4; ++k)
          taps[k] =
              hn::BitCast(Words(), LoadWindows(Bytes(), rows[r] + 4 * tap, starts + k * kBlocks));
        TransposeBlocks(taps);
        for (ptrdiff_t k = 0; k < 4; ++k) {
          totals[r] =
              hn::Add(totals[r], TapProduct<float>(hn::BitCast(Bytes(), taps[k]),
                                                   hn::Load(Words(), weights + k * kFloats)));
        }
      }
    }
    for (int r = 0; r < kRowsAtOnce; ++r)
      hn::Store(hn::BitCast(Words(), totals[r]), Words(), sums[r] + i);
  }
}

// Calls `function` with minus the count of runs, as a constant.
template <int kRuns = 1, typename Function>
HWY_INLINE void VisitRuns(const Lookups& windows, const Function& function) {
  if constexpr (kFloats == kMaxLanes && kRuns <= kMaxPermutedRuns) {
    if (windows.runs == kRuns) return function(std::integral_constant<int, -kRuns>());
    VisitRuns<kRuns + 1>(windows, function);
  }
}

template <typename T>
void SumLookupsOf(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                  uint32_t* const* sums) {
  const auto sum = [&](auto layers) {
    (windows.taps == 2 ? SumLookupsLoop<T, layers, 2> : SumLookupsLoop<T, layers, 0>)(windows, rows,
                                                                                      ahead, sums);
  };
  windows.runs > 0 ? VisitRuns(windows, sum) : VisitLayers(windows.firsts, sum);
}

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

template <typename T, int kLayers>
void BlendLookupsLoop(Lookups windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                      const uint32_t* weight_list, uint8_t* out) {
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  const uint8_t* const rows[2] = {row_list[0], row_list[1]};
  const WordVector weights[2] = {hn::Set(Words(), weight_list[0]),
                                 hn::Set(Words(), weight_list[1])};
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    hn::Vec<Floats> sums[2];
    SumAcross<T, kLayers, 2, 2>(windows, i, rows, ahead, sums);
    PrefetchBeyond<1>(out + i * kValueBytes);
    StoreUpTo(BlendDown<T>(sums, weights), hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
              static_cast<int32_t>((windows.values - i) * kValueBytes), out + i * kValueBytes);
  }
}

// A vector of sums, each of two adjoining values.
template <typename T>
HWY_INLINE hn::Vec<Floats> SumAdjoining(const uint8_t* values, hn::Vec<Floats> weight) {
  const Words d;
  const WordVector low = LoadAs(d, values);
  WordVector taps[2];
  if constexpr (sizeof(T) == 4) {
    const WordVector high = LoadAs(d, values + kBytes);
    taps[0] = hn::ConcatEven(d, high, low);
    taps[1] = hn::ConcatOdd(d, high, low);
  } else {
    constexpr bool kAtTop = std::is_same_v<T, int16_t>;
    taps[0] = kAtTop ? hn::ShiftLeft<16>(low) : hn::And(low, hn::Set(d, 0xFFFF));
    taps[1] = kAtTop ? low : hn::ShiftRight<16>(low);
  }
  return hn::Add(hn::Mul(FloatsFromLanes<T>(hn::BitCast(Ints(), taps[0])), weight),
                 hn::Mul(FloatsFromLanes<T>(hn::BitCast(Ints(), taps[1])), weight));
}

template <typename T>
void BlendPairs(Lookups windows, const uint8_t* const* row_list, ptrdiff_t ahead,
                const uint32_t* weight_list, uint8_t* out) {
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  const uint8_t* const rows[2] = {row_list[0] + windows.pairs_start,
                                  row_list[1] + windows.pairs_start};
  const auto across = hn::BitCast(Floats(), hn::Set(Words(), windows.weights[0]));
  const WordVector weights[2] = {hn::Set(Words(), weight_list[0]),
                                 hn::Set(Words(), weight_list[1])};
  for (ptrdiff_t next = 0; next < windows.values; next += kFloats) {
    // The last vector overlaps the one before it.
    const ptrdiff_t offset = Min<ptrdiff_t>(next, windows.values - kFloats) * kValueBytes;
    hn::Vec<Floats> sums[2];
    for (int r = 0; r < 2; ++r) {
      for (ptrdiff_t line = 0; line < 2 * kFloats * kValueBytes; line += kVectorBytes)
        PrefetchLine(rows[r] + 2 * offset + line, ahead);
      sums[r] = SumAdjoining<T>(rows[r] + 2 * offset, across);
    }
    PrefetchBeyond<1>(out + offset);
    StoreAs(BlendDown<T>(sums, weights), out + offset);
  }
}

template <typename T>
void BlendLookupsOf(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                    const uint32_t* weights, uint8_t* out) {
  if (windows.pairs_start != kNoByte) return BlendPairs<T>(windows, rows, ahead, weights, out);
  VisitRuns(windows,
            [&](auto layers) { BlendLookupsLoop<T, layers>(windows, rows, ahead, weights, out); });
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
  if (windows.blocks != nullptr) return SumWholeWindows(windows, rows, ahead, sums);
  using enum DataType;
  (windows.type == kF32   ? SumLookupsOf<float>
   : windows.type == kF16 ? SumLookupsOf<Float16>
   : windows.type == kU16 ? SumLookupsOf<uint16_t>
                          : SumLookupsOf<int16_t>)(windows, rows, ahead, sums);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
