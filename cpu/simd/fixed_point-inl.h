// Weighted sums of byte planes in 32-bit lanes, which the colour conversions share.

#if defined(TWINCV_CPU_SIMD_FIXED_POINT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_SIMD_FIXED_POINT_INL_H_
#undef TWINCV_CPU_SIMD_FIXED_POINT_INL_H_
#else
#define TWINCV_CPU_SIMD_FIXED_POINT_INL_H_
#endif

#include "common/math/color.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

using IntVector = hn::Vec<Ints>;

// A vector of bytes as four of int32: part q has byte q of every four. Neither this nor its inverse
// crosses a 16-byte block, which would be slow.
struct Quarters {
  IntVector part[4];
};

HWY_INLINE Quarters Widen(hn::Vec<Bytes> bytes) {
  const auto words = hn::BitCast(hn::RebindToUnsigned<Ints>(), bytes);
  const auto mask = hn::Set(Ints(), 0xFF);
  return {{hn::And(hn::BitCast(Ints(), words), mask),
           hn::And(hn::BitCast(Ints(), hn::ShiftRight<8>(words)), mask),
           hn::And(hn::BitCast(Ints(), hn::ShiftRight<16>(words)), mask),
           hn::BitCast(Ints(), hn::ShiftRight<24>(words))}};
}

// Shifts right by kShift, and saturates. On all our targets, a reordering demotion puts the lanes
// of its first vector before those of its second within each block.
template <int kShift>
HWY_INLINE hn::Vec<Bytes> Narrow(const Quarters& values) {
  const Bytes d;
  hn::Vec<Shorts> halves[2];
  for (ptrdiff_t i = 0; i < 2; ++i) {
    halves[i] = hn::ReorderDemote2To(Shorts(), hn::ShiftRight<kShift>(values.part[2 * i]),
                                     hn::ShiftRight<kShift>(values.part[2 * i + 1]));
  }
  return hn::TableLookupBytes(
      hn::ReorderDemote2To(d, halves[0], halves[1]),
      hn::Dup128VecFromValues(d, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
}

HWY_INLINE IntVector Times(IntVector values, int32_t factor) {
  return hn::Mul(values, hn::Set(Ints(), factor));
}

HWY_INLINE IntVector Weigh(IntVector r, IntVector g, IntVector b, Rgb weights, int32_t bias) {
  return hn::Add(hn::Add(Times(r, weights.r), Times(g, weights.g)),
                 hn::Add(Times(b, weights.b), hn::Set(Ints(), bias)));
}

HWY_INLINE void PrefetchPixels(const uint8_t* wanted, ptrdiff_t first) {
  for (int i = 0; i < 3 * kBytes; i += kVectorBytes) PrefetchLine(wanted, 3 * first + i);
}

// Grey or luma from planes of R, G and B. Three bytes for each pixel are prefetched from `wanted`.
template <int kShift>
void WeighRow(Rgb weights, int32_t bias, const uint8_t* const* plane_list, int32_t count,
              uint8_t* out, const uint8_t* wanted) {
  const Bytes d;
  const uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  for (int32_t i = 0; i < count; i += kBytes) {
    PrefetchBeyond(out + i);
    PrefetchPixels(wanted, i);
    const Quarters r = Widen(hn::LoadU(d, planes[0] + i));
    const Quarters g = Widen(hn::LoadU(d, planes[1] + i));
    const Quarters b = Widen(hn::LoadU(d, planes[2] + i));
    Quarters sums;
    for (int q = 0; q < 4; ++q)
      sums.part[q] = Weigh(r.part[q], g.part[q], b.part[q], weights, bias);
    StoreUpTo(Narrow<kShift>(sums), d, count - i, out + i);
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
