// Fetches the taps of PermutedWindows.

#if defined(TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_INL_H_
#undef TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_INL_H_
#else
#define TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_INL_H_
#endif

#include "cpu/resize/separable/permutes.h"
#include "cpu/resize/separable/value_windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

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

template <typename T, int kRuns>
struct Permutes {
  template <int kRows>
  static HWY_INLINE void Prefetch(const PermutedWindows& windows, ptrdiff_t first,
                                  const uint8_t* const* rows, ptrdiff_t ahead) {
    for (ptrdiff_t line = 0; line < kRuns * int{sizeof(T)} / 2; ++line) {
      for (int r = 0; r < kRows; ++r)
        PrefetchLine(rows[r] + StartOfRuns(windows, first), ahead + line * kBytes);
    }
  }

  template <int kRows>
  static HWY_INLINE void Taps(const PermutedWindows& windows, ptrdiff_t first,
                              const uint8_t* const* rows, hn::Vec<Bytes>* taps) {
    const Ints d;
    constexpr int32_t kRun = 2 * kFloats;
    constexpr int32_t kHalves = sizeof(T) == 2 ? 0x10001 : 1;
    const auto indices = hn::Load(d, windows.indices + first);
    const auto in_run = kRuns == 1 ? indices : hn::And(indices, hn::Set(d, (kRun - 1) * kHalves));
    for (int r = 0; r < kRows; ++r) {
      const uint8_t* runs = rows[r] + StartOfRuns(windows, first);
      auto values = PermuteRun<T>(runs, in_run);
      for (int run = 1; run < kRuns; ++run) {
        values = hn::IfThenElse(hn::Ge(indices, hn::Set(d, run * kRun * kHalves)),
                                PermuteRun<T>(runs + sizeof(T) * run * kRun, in_run), values);
      }
      const bool is_low = sizeof(T) == 2 && !std::is_same_v<T, int16_t>;
      taps[r] = hn::BitCast(Bytes(), is_low ? hn::And(values, hn::Set(d, 0xFFFF)) : values);
    }
  }

  static HWY_INLINE int32_t StartOfRuns(const PermutedWindows& windows, ptrdiff_t first) {
    return windows.starts[static_cast<size_t>(first) / kFloats];
  }
};

// Calls `function` with the table's count of runs as a constant. Only the widest vectors get code.
template <int kRuns = 1, typename Function>
HWY_INLINE void VisitRuns([[maybe_unused]] const PermutedWindows& windows,
                          [[maybe_unused]] const Function& function) {
  if constexpr (kFloats == kMaxLanes && kRuns <= kMaxPermutedRuns) {
    if (windows.runs == kRuns) return function(std::integral_constant<int, kRuns>());
    VisitRuns<kRuns + 1>(windows, function);
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
