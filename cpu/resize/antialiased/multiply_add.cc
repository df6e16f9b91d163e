// The method of strip.h on any target, with a pairwise multiplication and an addition.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/antialiased/strip.h"

#define HWY_TARGET_INCLUDE "cpu/resize/antialiased/multiply_add.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/antialiased/passes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

struct Multiply {
  static HWY_INLINE IntVector Add(IntVector sums, WordVector taps, WordVector weights) {
    return hn::Add(sums, hn::WidenMulPairwiseAdd(Ints(), hn::BitCast(Shorts(), taps),
                                                 hn::BitCast(Shorts(), weights)));
  }
};

constexpr PairPasses kPasses = {SumColumns<Multiply>, SumRows<Multiply>};

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  SumPairs(*TWINCV_DISPATCH(workspace.simd, kPasses), job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kAntialiasedMultiplyAdd = {.name = "cpu/resize/antialiased/multiply_add",
                                                     .can_run = CanSumPairs,
                                                     .reserve = ReservePairs,
                                                     .run = Run};

}  // namespace twincv::internal::cpu
#endif
