// A horizontal pass over 16-bit or float values with short windows. A Gather shuffles one tap of
// each value into its lane.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/separable/value_windows.h"

namespace twincv::internal::cpu {
namespace {

struct ShuffledWindows : ValueWindows {
  Gather firsts;  // Each value's first tap, placed in its lane as FloatsFromLanes takes it.
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/separable/horizontal_shuffles.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/value_windows-inl.h"
#include "cpu/simd/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

template <int kLayers>
struct Shuffles {
  template <int kRows>
  static HWY_INLINE void Prefetch(const ShuffledWindows& windows, ptrdiff_t first,
                                  const uint8_t* const* rows, ptrdiff_t ahead) {
    PrefetchWindows<kRows>(windows.firsts, 4 * first, rows, ahead);
  }

  template <int kRows>
  static HWY_INLINE void Taps(const ShuffledWindows& windows, ptrdiff_t first,
                              const uint8_t* const* rows, hn::Vec<Bytes>* taps) {
    GatherVectors<kLayers, kRows>(windows.firsts, 4 * first, rows, taps);
  }
};

void SumShuffled(const ShuffledWindows& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                 uint32_t* const* sums) {
  VisitValueType(windows.type, [&]<typename T>(T) {
    VisitLayers(windows.firsts, [&](auto layers) {
      if (windows.taps == 2)
        return SumRowsAcross<T, Shuffles<layers>, 2>(windows, rows, ahead, sums);
      SumRowsAcross<T, Shuffles<layers>, 0>(windows, rows, ahead, sums);
    });
  });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

// A block holds four values, so it takes at most four layers.
using Tables =
    TableCache<ColumnKey, ShuffledWindows,
               4 * Gather::LayerBytes(ValueWindows::kListBytes) + ValueWindows::kMaxWeightBytes>;

// From an offset for each value to one for each byte of its lane.
void SpreadToBytes(const ValueWindows& table, int32_t* offsets) {
  const int lowest = table.type == DataType::kI16 ? 2 : 0;
  for (int32_t i = table.values - 1; i >= 0; --i) {
    const int32_t offset = offsets[i];
    for (int byte = 0; byte < 4; ++byte) {
      const bool used = byte >= lowest && byte < lowest + BytesOf(table.type);
      offsets[4 * i + byte] = used ? offset + byte - lowest : kNoByte;
    }
  }
}

ShuffledWindows Build(const Strip& strip, int32_t* offsets, Arena& arena) {
  const ValueWindows windows = BuildValueWindows(strip, strip.horizontal.stride, offsets, arena);
  SpreadToBytes(windows, offsets);
  return {windows, BuildGather(offsets, 4 * windows.values, windows.readable, arena)};
}

bool CanRun(const ResizeCase& which) { return FitsValueWindows(which.job); }

void RunStrip(const Strip& strip) {
  Workspace& workspace = strip.workspace;
  const ShuffledWindows& table =
      workspace.Get<Tables>().Get({strip.job, strip.columns}, [&](Arena& arena) {
        return Build(strip, workspace.Get<ValuePass::Scratch>().offsets, arena);
      });
  SumValueWindows(strip, table, TWINCV_DISPATCH(workspace.simd, SumShuffled));
}

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip, .max_columns = MaxValueColumns(job)}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kHorizontalShuffles = {
    .name = "cpu/resize/separable/horizontal_shuffles",
    .can_run = CanRun,
    .is_faster = ValueWindowsAreFaster,
    .reserve = ReserveSeparable<ValuePass::Scratch, Tables>,
    .run = Run};

}  // namespace twincv::internal::cpu
#endif
