#ifndef HWY_TARGET_INCLUDE
#include "cpu/simd/target.h"

#include <array>

#define HWY_TARGET_INCLUDE "cpu/simd/target.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

[[maybe_unused]] Simd Describe(InstructionSet set) {
  constexpr int kLanes = HWY_MAX_BYTES / sizeof(float);
  return {HWY_TARGET == HWY_AVX3   ? "avx512"
          : HWY_TARGET == HWY_AVX2 ? "avx2"
          : HWY_TARGET == HWY_SSE4 ? "sse4"
          : HWY_TARGET == HWY_SSE2 ? "sse2"
                                   : "neon",
          set, kLanes,
          (HWY_NATIVE_FMA ? kFusedMultiplyAdd : 0) | (kLanes == kMaxLanes ? kWidePermutes : 0)};
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#if HWY_ARCH_X86
#include <cpuid.h>
#endif

namespace twincv::internal::cpu {
namespace {

struct TargetList {
  std::array<Simd, kMaxTargets> targets = {};
  size_t size = 0;

  void Add(const Simd& target) { targets[size++] = target; }
};

#if HWY_ARCH_X86
// Highway's AVX2 target converts halves with it. Older clangs have no name for this feature.
bool HasF16c() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
}
#endif

// The last entry is the baseline that the whole library is compiled for.
TargetList Detect() {
  TargetList list;
#if HWY_ARCH_X86
  // These also ask whether the operating system saves the registers.
  __builtin_cpu_init();
  [[maybe_unused]] const bool sse4 = __builtin_cpu_supports("sse4.2");
  [[maybe_unused]] const bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && HasF16c() &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  [[maybe_unused]] const bool avx512 =
      avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
#if HWY_TARGETS & HWY_AVX3 & (HWY_STATIC_TARGET - 1)
  if (avx512) list.Add(N_AVX3::Describe(InstructionSet::kAvx512));
#endif
#if HWY_TARGETS & HWY_AVX2 & (HWY_STATIC_TARGET - 1)
  if (avx2) list.Add(N_AVX2::Describe(InstructionSet::kAvx2));
#endif
#if HWY_TARGETS & HWY_SSE4 & (HWY_STATIC_TARGET - 1)
  if (sse4) list.Add(N_SSE4::Describe(InstructionSet::kSse4));
#endif
#endif
  list.Add(HWY_STATIC_DISPATCH(Describe)(InstructionSet::kBaseline));
#if HWY_ARCH_X86
  if (Simd& best = list.targets[0]; best.lanes == kMaxLanes && __builtin_cpu_supports("avx512vnni"))
    best.features |= kDotProducts;
#endif
  return list;
}

}  // namespace

Span<const Simd> SupportedTargets() {
  static const TargetList kList = Detect();
  return {kList.targets.data(), kList.size};
}

}  // namespace twincv::internal::cpu
#endif
