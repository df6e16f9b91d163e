// Vector types, loads and stores, and the conversions of common/math/saturate.h lane by lane.

#if defined(TWINCV_CPU_SIMD_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_SIMD_VECTORS_INL_H_
#undef TWINCV_CPU_SIMD_VECTORS_INL_H_
#else
#define TWINCV_CPU_SIMD_VECTORS_INL_H_
#endif

#include <cstring>

#include "common/math/saturate.h"
#include "cpu/simd/target.h"
#include "cpu/tuning.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<uint8_t>;
using Shorts = hn::ScalableTag<int16_t>;
using Ints = hn::ScalableTag<int32_t>;
using Floats = hn::ScalableTag<float>;

inline constexpr int32_t kBytes = hn::MaxLanes(Bytes());
inline constexpr int32_t kFloats = hn::MaxLanes(Floats());
static_assert(kBytes >= kBlockBytes && kBytes <= kVectorBytes);

// Stores the first `count` bytes, or all if there are fewer.
template <class D>
HWY_INLINE void StoreUpTo(hn::Vec<D> bytes, D d, int32_t count, uint8_t* out) {
  if (HWY_LIKELY(count >= static_cast<int32_t>(hn::MaxLanes(d)))) {
    hn::StoreU(bytes, d, out);
  } else {
    hn::StoreN(bytes, d, out, count);
  }
}

// Prefetches the cache line that lies `distance` bytes on, which need not exist.
HWY_INLINE void PrefetchLine(const void* bytes, ptrdiff_t distance) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(bytes) + distance),
                     0, 2);
}

// Prefetches for a loop that streams through memory, kCount bytes an iteration.
template <int kCount = kBytes>
HWY_INLINE void PrefetchBeyond(const void* bytes) {
  for (int i = 0; i < kCount; i += kVectorBytes) PrefetchLine(bytes, kPrefetchedBytes + i);
}

// A load and a store by way of bytes, so that no alignment is assumed.
template <class D>
HWY_INLINE hn::Vec<D> LoadAs(D d, const uint8_t* bytes) {
  return hn::BitCast(d, hn::LoadU(hn::Repartition<uint8_t, D>(), bytes));
}

template <class V>
HWY_INLINE void StoreAs(V values, uint8_t* bytes) {
  const hn::Repartition<uint8_t, hn::DFromV<V>> d;
  hn::StoreU(hn::BitCast(d, values), d, bytes);
}

using Words = hn::ScalableTag<uint32_t>;
using WordVector = hn::Vec<Words>;

// Transposes the 4x4 words in each 16-byte block.
HWY_INLINE void TransposeBlocks(WordVector* v) {
  const Words d;
  const hn::Repartition<uint64_t, Words> pairs;
  const hn::Vec<decltype(pairs)> mixed[4] = {
      hn::BitCast(pairs, hn::InterleaveLower(d, v[0], v[1])),
      hn::BitCast(pairs, hn::InterleaveUpper(d, v[0], v[1])),
      hn::BitCast(pairs, hn::InterleaveLower(d, v[2], v[3])),
      hn::BitCast(pairs, hn::InterleaveUpper(d, v[2], v[3]))};
  for (ptrdiff_t i = 0; i < 2; ++i) {
    v[2 * i] = hn::BitCast(d, hn::InterleaveLower(pairs, mixed[i], mixed[i + 2]));
    v[2 * i + 1] = hn::BitCast(d, hn::InterleaveUpper(pairs, mixed[i], mixed[i + 2]));
  }
}

// Bytes 0 and 2 of each word, or 1 and 3, as two values of 16 bits.
HWY_INLINE WordVector EvenBytes(WordVector words) {
  return hn::And(words, hn::Set(Words(), 0x00FF00FF));
}

HWY_INLINE WordVector OddBytes(WordVector words) {
  return hn::BitCast(Words(), hn::ShiftRight<8>(hn::BitCast(hn::ScalableTag<uint16_t>(), words)));
}

// Loads and widens kFloats integers of up to 16 bits.
template <typename T>
HWY_INLINE hn::Vec<Ints> LoadInts(const uint8_t* bytes) {
  return hn::PromoteTo(Ints(), LoadAs(hn::Rebind<T, Ints>(), bytes));
}

// Without F16C, Highway widens infinities and NaN to numbers, and narrows NaN to one of its own.
inline constexpr bool kHasF16c = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
using Halves = hn::Rebind<uint16_t, Floats>;

HWY_INLINE hn::Vec<Floats> WidenHalves(hn::Vec<Halves> bits) {
  const auto wide =
      hn::PromoteTo(Floats(), hn::BitCast(hn::Rebind<hwy::float16_t, Floats>(), bits));
  if constexpr (kHasF16c) return wide;
  const auto special = hn::Gt(hn::Abs(wide), hn::Set(Floats(), TypeTraits<Float16>::kHighest));
  return hn::Or(wide, hn::IfThenElseZero(special, hn::Inf(Floats())));
}

template <class D>
HWY_INLINE hn::Vec<D> QuietHalves(D d, hn::Vec<D> bits) {
  return hn::IfThenElse(hn::Gt(hn::And(bits, hn::Set(d, 0x7FFF)), hn::Set(d, 0x7C00)),
                        hn::Set(d, 0x7E00), bits);
}

HWY_INLINE hn::Vec<Halves> RoundToHalves(hn::Vec<Floats> values) {
  const Halves d;
  const auto bits = hn::BitCast(d, hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), values));
  return kHasF16c ? bits : QuietHalves(d, bits);
}

// Loads kFloats values and converts them as ToWork does.
template <typename T>
HWY_INLINE hn::Vec<Floats> LoadFloats(const uint8_t* bytes) {
  const Floats d;
  if constexpr (sizeof(T) == 4) {
    return LoadAs(d, bytes);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return hn::BitCast(d, hn::ShiftLeft<16>(LoadInts<uint16_t>(bytes)));
  } else if constexpr (std::is_same_v<T, Float16>) {
    return WidenHalves(LoadAs(Halves(), bytes));
  } else {
    return hn::ConvertTo(d, LoadInts<T>(bytes));
  }
}

// ToWork of a value in each 32-bit lane. An int16 is in the upper half, and the others in the
// lower.
template <typename T>
HWY_INLINE hn::Vec<Floats> FloatsFromLanes(hn::Vec<Ints> lanes) {
  if constexpr (sizeof(T) == 4) return hn::BitCast(Floats(), lanes);
  if constexpr (std::is_same_v<T, Float16>) return WidenHalves(hn::DemoteTo(Halves(), lanes));
  return hn::ConvertTo(Floats(), std::is_same_v<T, int16_t> ? hn::ShiftRight<16>(lanes) : lanes);
}

// SaturateNumber<T>, as bytes.
template <typename T>
HWY_INLINE auto SaturateNumbers(hn::Vec<Floats> values) {
  const hn::FixedTag<uint8_t, kFloats * sizeof(T)> d;
  if constexpr (std::is_same_v<T, float>) {
    return hn::BitCast(d, values);
  } else if constexpr (std::is_same_v<T, Float16>) {
    return hn::BitCast(d, RoundToHalves(values));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    // RoundOffBits. The native instruction would flush subnormals.
    const hn::RebindToUnsigned<Floats> words;
    const auto bits = hn::BitCast(words, values);
    const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
    const auto rounded = hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(words, 0x7FFF)), odd));
    return hn::BitCast(d,
                       hn::DemoteTo(hn::Rebind<uint16_t, Floats>(), hn::BitCast(Ints(), rounded)));
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return hn::BitCast(d, hn::NearestInt(values));  // Which saturates.
  } else {
    const auto clamped = hn::Clamp(values, hn::Set(Floats(), TypeTraits<T>::kLowest),
                                   hn::Set(Floats(), TypeTraits<T>::kHighest));
    return hn::BitCast(d, hn::DemoteTo(hn::Rebind<T, Floats>(), hn::NearestInt(clamped)));
  }
}

// Saturate<T>, as bytes. The quiet NaN of float32 narrows to that of each other float.
template <typename T>
HWY_INLINE auto SaturateLanes(hn::Vec<Floats> values) {
  const auto for_nan =
      hn::BitCast(Floats(), hn::Set(Ints(), TypeTraits<T>::kIsFloat ? 0x7FC00000 : 0));
  return SaturateNumbers<T>(hn::IfThenElse(hn::IsNaN(values), for_nan, values));
}

// Saturate<T> of values that are already of that type.
template <typename T>
HWY_INLINE hn::Vec<Bytes> WithQuietNans(hn::Vec<Bytes> bytes) {
  if constexpr (std::is_same_v<T, float>) return SaturateLanes<T>(hn::BitCast(Floats(), bytes));
  if constexpr (std::is_same_v<T, Float16>)
    return hn::BitCast(Bytes(), QuietHalves(Shorts(), hn::BitCast(Shorts(), bytes)));
  return bytes;
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
