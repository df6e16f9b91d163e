// The method of strip.h with AVX-512's dot product of 16-bit pairs, which also adds.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/antialiased/strip.h"

#define HWY_TARGET_INCLUDE "cpu/resize/antialiased/vnni.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/antialiased/passes-inl.h"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

struct DotProduct {
  // The intrinsic would need a further target, and with it another copy of every kernel.
  static HWY_INLINE IntVector Add(IntVector sums, WordVector taps, WordVector weights) {
    __m512i raw = sums.raw;
    asm("vpdpwssd %2, %1, %0" : "+v"(raw) : "v"(weights.raw), "v"(taps.raw));
    return {raw};
  }
};

constexpr PairPasses kPasses = {SumColumns<DotProduct>, SumRows<DotProduct>};

}  // namespace
}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#else
namespace twincv::internal::cpu::HWY_NAMESPACE {
constexpr PairPasses kPasses = {};  // These targets never have kDotProducts.
}  // namespace twincv::internal::cpu::HWY_NAMESPACE
#endif

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  SumPairs(*TWINCV_DISPATCH(workspace.simd, kPasses), job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kAntialiasedVnni = {.name = "cpu/resize/antialiased/vnni",
                                              .needs = kDotProducts,
                                              .can_run = CanSumPairs,
                                              .reserve = ReservePairs,
                                              .run = Run};

}  // namespace twincv::internal::cpu
#endif
