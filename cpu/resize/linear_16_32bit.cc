// A reduction of packed 16-bit or float values with two taps each way. AVX-512 permutes fetch the
// taps of two source rows, and both passes stay in registers.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/separable/permutes.h"

#define HWY_TARGET_INCLUDE "cpu/resize/linear_16_32bit.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/permutes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

template <typename T, int kRuns>
void BlendLoop(PermutedWindows windows, const uint8_t* const* row_list, ptrdiff_t ahead,
               const uint32_t* weight_list, uint8_t* out) {
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  const uint8_t* const rows[2] = {row_list[0], row_list[1]};
  const WordVector weights[2] = {hn::Set(Words(), weight_list[0]),
                                 hn::Set(Words(), weight_list[1])};
  for (ptrdiff_t i = 0; i < windows.values; i += kFloats) {
    hn::Vec<Floats> sums[2];
    SumAcross<T, Permutes<T, kRuns>, 2, 2>(windows, i, rows, ahead, sums);
    PrefetchBeyond<1>(out + i * kValueBytes);
    StoreUpTo(BlendDown<T>(sums, weights), hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
              static_cast<int32_t>((windows.values - i) * kValueBytes), out + i * kValueBytes);
  }
}

void BlendRowPair(const PermutedWindows& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                  const uint32_t* weights, uint8_t* out) {
  VisitValueType(windows.type, [&]<typename T>(T) {
    VisitRuns(windows, [&](auto runs) { BlendLoop<T, runs>(windows, rows, ahead, weights, out); });
  });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

void RunStrip(const Strip& strip) {
  const PermutedWindows& windows = GetPermutedWindows(strip, 2);
  ForEachRowPair(strip, [&](auto... arguments) {
    TWINCV_DISPATCH(strip.workspace.simd, BlendRowPair)(windows, arguments...);
  });
}

bool CanRun(const ResizeCase& which) { return FitsOneLoop(which) && FitsPermutes(which.job); }

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kLinear16And32Bit = {
    .name = "cpu/resize/linear_16_32bit",
    .needs = kWidePermutes,
    .can_run = CanRun,
    .is_faster = OneLoopIsFaster,
    .reserve = ReserveSeparable<ValuePass::Scratch, PermuteTables>,
    .run = Run};

}  // namespace twincv::internal::cpu
#endif
