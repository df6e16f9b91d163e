// A horizontal pass over a plane of floats that shrinks. A window's taps are neighbours there, so
// four of them are one 16-byte load. Transposing the loads of four windows gives a vector for each
// tap.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/separable/value_windows.h"

namespace twincv::internal::cpu {
namespace {

struct WholeWindows : ValueWindows {
  // The byte at which each window starts. For a vector, the first windows of all its blocks come
  // first, then the second ones, and so on.
  const int32_t* blocks;
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/separable/horizontal_whole_windows.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/value_windows-inl.h"
#include "cpu/simd/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

void SumWholeWindows(const WholeWindows& table, const uint8_t* const* rows, ptrdiff_t ahead,
                     uint32_t* const* sums) {
  const WholeWindows windows = table;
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

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

using Tables =
    TableCache<ColumnKey, WholeWindows, ValueWindows::kListBytes + ValueWindows::kMaxWeightBytes>;

int32_t WholeBlocks(int32_t taps) { return DivideRoundingUp(taps, 4) * 4; }

const int32_t* ListBlocks(const int32_t* offsets, int32_t count, int lanes, Arena& arena) {
  const int32_t padded = DivideRoundingUp(count, lanes) * lanes;
  auto* blocks = reinterpret_cast<int32_t*>(arena.Take(4 * padded));
  for (int32_t sum = 0; sum < padded; ++sum) {
    const int lane = sum % lanes;
    blocks[sum - lane + lane % 4 * (lanes / 4) + lane / 4] = offsets[Min(sum, count - 1)];
  }
  return blocks;
}

WholeWindows Build(const Strip& strip, int32_t* offsets, Arena& arena) {
  const ValueWindows windows =
      BuildValueWindows(strip, WholeBlocks(strip.horizontal.stride), offsets, arena);
  return {windows, ListBlocks(offsets, windows.values, strip.workspace.simd.lanes, arena)};
}

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  const bool is_float_plane = !job.reader.IsPacked() || (job.reader.depth == DataType::kF32 &&
                                                         job.reader.components[0].step == 1);
  return FitsValueWindows(job) && is_float_plane &&
         WholeBlocks(MaxTaps(job.columns)) <= job.columns.source_length;
}

bool IsFaster(const ResizeCase& which) {
  const Axis& columns = which.job.columns;
  return ValueWindowsAreFaster(which) && TightTaps(columns) > 2 &&
         columns.step > ((which.simd.features & kWidePermutes) != 0 ? kPermutedBlockStep : 1);
}

void RunStrip(const Strip& strip) {
  Workspace& workspace = strip.workspace;
  const WholeWindows& table =
      workspace.Get<Tables>().Get({strip.job, strip.columns}, [&](Arena& arena) {
        return Build(strip, workspace.Get<ValuePass::Scratch>().offsets, arena);
      });
  SumValueWindows(strip, table, TWINCV_DISPATCH(workspace.simd, SumWholeWindows));
}

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip, .max_columns = MaxValueColumns(job)}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kHorizontalWholeWindows = {
    .name = "cpu/resize/separable/horizontal_whole_windows",
    .can_run = CanRun,
    .is_faster = IsFaster,
    .reserve = ReserveSeparable<ValuePass::Scratch, Tables>,
    .run = Run};

}  // namespace twincv::internal::cpu
#endif
