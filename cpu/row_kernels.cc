// Compiles the row kernels for each SIMD target, and finds those that the processor has.
//
// Only Highway's headers are used. Its run-time library would tie every user of twincv to one more
// shared object, for the sake of the few feature checks below.

#include "cpu/row_kernels.h"

#include <array>

// clang-format off
#ifndef HWY_TARGET_INCLUDE
#define HWY_IS_DEBUG_BUILD 0  // Its assertions are in that library, and abort.
#define HWY_DISABLE_PCLMUL_AES
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_SKIP_NON_BEST_BASELINE
#define HWY_DISABLED_TARGETS                                                                   \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_NEON | \
   HWY_NEON_BF16)
#define HWY_TARGET_INCLUDE "cpu/row_kernels.cc"
#endif
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "cpu/color-inl.h"
#include "cpu/detect-inl.h"
#include "cpu/gather-inl.h"
#include "cpu/interleave-inl.h"
#include "cpu/locate-inl.h"
#include "cpu/lookups-inl.h"
#include "cpu/many_taps-inl.h"
#include "cpu/pixel_blocks-inl.h"
#include "cpu/points-inl.h"
#include "cpu/two_taps-inl.h"
#include "cpu/windows-inl.h"
#include "cpu/write-inl.h"
// clang-format on

namespace twincv::internal::cpu::HWY_NAMESPACE {

constexpr RowKernels kRowKernels = {
    .name = HWY_TARGET == HWY_AVX3   ? "avx512"
            : HWY_TARGET == HWY_AVX2 ? "avx2"
            : HWY_TARGET == HWY_SSE4 ? "sse4"
            : HWY_TARGET == HWY_SSE2 ? "sse2"
                                     : "neon",
    .lanes = kFloats,
    .gather = GatherRow<uint8_t>,
    .pick = PickRow,
    .widen = WidenRow,
    .convert = ConvertRow,
    .decode = DecodeRow,
    .list_taps = ListTaps,
    .blend_columns = BlendColumnsOfRows,
    .blend_rows = BlendTwoRows,
    .sum_pairs = SumPairs,
    .sum_split_rows = SumSplitRows,
    .transpose_in = TransposeIn,
    .sum_columns = SumColumns,
    .transpose_out = TransposeOut,
    .sum_blocks = SumBlocks,
    .sum_lookups = SumLookups,
    .blend_lookups = BlendLookups,
    .sum_rows = SumRows,
    .finish_rows = FinishRows,
    .locate = LocateRun,
    .blend_map_row = BlendMapRow,
    .locate_between = LocateBetweenRows,
    .place = PlaceWindows,
    .fetch = FetchWindows,
    .blend = BlendWindows,
    .round_to_depth = RoundPlane,
    .deinterleave = DeinterleaveRow,
    .interleave = InterleaveRow,
    .write_bytes = HWY_NATIVE_FMA ? WriteBytes : nullptr,
    .write_floats = WriteFloats,
    .write_split = HWY_NATIVE_FMA ? WriteSplit : nullptr,
    .fill = FillRow,
    .encode_luma = EncodeLuma,
    .encode_chroma = EncodeChroma,
    .find_keys = FindKeys,
    .is_blocked = IsBlocked,
};

}  // namespace twincv::internal::cpu::HWY_NAMESPACE

#if HWY_ONCE
#if HWY_ARCH_X86
#include <cpuid.h>
#endif

namespace twincv::internal::cpu {
namespace {

struct KernelList {
  std::array<const RowKernels*, kMaxTargets> kernels = {};
  size_t size = 0;

  void Add(const RowKernels& target) { kernels[size++] = &target; }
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
KernelList Detect() {
  KernelList list;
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
  if (avx512) list.Add(N_AVX3::kRowKernels);
#endif
#if HWY_TARGETS & HWY_AVX2 & (HWY_STATIC_TARGET - 1)
  if (avx2) list.Add(N_AVX2::kRowKernels);
#endif
#if HWY_TARGETS & HWY_SSE4 & (HWY_STATIC_TARGET - 1)
  if (sse4) list.Add(N_SSE4::kRowKernels);
#endif
#endif
  list.Add(HWY_STATIC_DISPATCH(kRowKernels));
  return list;
}

}  // namespace

Span<const RowKernels* const> SupportedRowKernels() {
  static const KernelList kList = Detect();
  return {kList.kernels.data(), kList.size};
}

}  // namespace twincv::internal::cpu
#endif
