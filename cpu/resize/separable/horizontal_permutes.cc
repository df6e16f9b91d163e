// A horizontal pass over 16-bit or float values whose windows lie close together. An AVX-512
// permute fetches a tap for 16 values at once, where shuffles need a load for every few.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/separable/permutes.h"

#define HWY_TARGET_INCLUDE "cpu/resize/separable/horizontal_permutes.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/permutes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

void SumPermuted(const PermutedWindows& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                 uint32_t* const* sums) {
  VisitValueType(windows.type, [&]<typename T>(T) {
    VisitRuns(windows, [&](auto runs) {
      if (windows.taps == 2)
        return SumRowsAcross<T, Permutes<T, runs>, 2>(windows, rows, ahead, sums);
      SumRowsAcross<T, Permutes<T, runs>, 0>(windows, rows, ahead, sums);
    });
  });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

void RunStrip(const Strip& strip) {
  SumValueWindows(strip, GetPermutedWindows(strip),
                  TWINCV_DISPATCH(strip.workspace.simd, SumPermuted));
}

bool CanRun(const ResizeCase& which) { return FitsPermutes(which.job); }

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip, .max_columns = MaxValueColumns(job)}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kHorizontalPermutes = {
    .name = "cpu/resize/separable/horizontal_permutes",
    .needs = kWidePermutes,
    .can_run = CanRun,
    .is_faster = ValueWindowsAreFaster,
    .reserve = ReserveSeparable<ValuePass::Scratch, PermuteTables>,
    .run = Run};

}  // namespace twincv::internal::cpu
#endif
