// Compiles a source file's vector code once for each SIMD target. The file is laid out as follows:
//
//   #ifndef HWY_TARGET_INCLUDE
//   ... ordinary includes, and the structs that both parts below share ...
//   #define HWY_TARGET_INCLUDE "this file"
//   #endif
//   #include "cpu/simd/for_each_target.h"
//   ... -inl.h includes, then vector code in HWY_NAMESPACE ...
//   #if HWY_ONCE
//   ... plain code, which calls TWINCV_DISPATCH(simd, Function)(arguments) ...
//   #endif
//
// Only Highway's headers are used. Its run-time library would tie every user of twincv to one more
// shared object, for the sake of the few feature checks in target.cc.

#ifndef TWINCV_CPU_SIMD_FOR_EACH_TARGET_H_
#define TWINCV_CPU_SIMD_FOR_EACH_TARGET_H_

#include "cpu/simd/target.h"

// Builds for checks leave out more, to compile sooner.
#ifndef TWINCV_LEFT_OUT_TARGETS
#define TWINCV_LEFT_OUT_TARGETS 0
#endif

#define HWY_IS_DEBUG_BUILD 0  // Its assertions are in that library, and abort.
#define HWY_DISABLE_PCLMUL_AES
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_SKIP_NON_BEST_BASELINE
#define HWY_DISABLED_TARGETS                                                                       \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_NEON | \
   HWY_NEON_BF16 | TWINCV_LEFT_OUT_TARGETS)
#include "hwy/foreach_target.h"  // IWYU pragma: export

namespace twincv::internal::cpu {

static_assert(AreInOrder(InstructionSet::kAvx512, InstructionSet::kAvx2, InstructionSet::kSse4,
                         InstructionSet::kBaseline));

// A target that is not compiled has a null entry.
template <auto kAvx512, auto kAvx2, auto kSse4, auto kBaseline>
inline constexpr decltype(kBaseline) kPerTarget[] = {kAvx512, kAvx2, kSse4, kBaseline};

}  // namespace twincv::internal::cpu

// A pointer to the target's version of something in HWY_NAMESPACE.
#define TWINCV_DISPATCH(simd, name)                                               \
  kPerTarget<HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_SSE4(name), \
             &HWY_STATIC_DISPATCH(name)>[static_cast<int>((simd).set)]

#endif  // TWINCV_CPU_SIMD_FOR_EACH_TARGET_H_
