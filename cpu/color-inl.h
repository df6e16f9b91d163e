// The conversions of common/color.h on planes of bytes.
#if defined(TWINCV_CPU_COLOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_COLOR_INL_H_
#undef TWINCV_CPU_COLOR_INL_H_
#else
#define TWINCV_CPU_COLOR_INL_H_
#endif

#include "common/color.h"
#include "cpu/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// A vector of bytes as four of int32, in an order that only Narrow needs to know. Neither crosses a
// 16-byte block, which would be slow.
struct Quarters {
  hn::Vec<Ints> part[4];
};

HWY_INLINE Quarters Widen(hn::Vec<Bytes> bytes) {
  const auto words = hn::BitCast(hn::RebindToUnsigned<Ints>(), bytes);
  const auto mask = hn::Set(Ints(), 0xFF);
  return {{hn::And(hn::BitCast(Ints(), words), mask),
           hn::And(hn::BitCast(Ints(), hn::ShiftRight<8>(words)), mask),
           hn::And(hn::BitCast(Ints(), hn::ShiftRight<16>(words)), mask),
           hn::BitCast(Ints(), hn::ShiftRight<24>(words))}};
}

// Shifts right by kShift, and saturates. Values must fit 16 bits after the shift.
template <int kShift>
HWY_INLINE hn::Vec<Bytes> Narrow(const Quarters& values) {
  const Shorts d;
  hn::Vec<Shorts> halves[2];
  for (int i = 0; i < 2; ++i) {
    // The upper 16 bits of each lane, once the shift has put the result there or 2^n times it.
    auto low = values.part[i];
    auto high = values.part[i + 2];
    if constexpr (kShift < 16) {
      low = hn::ShiftLeft<16 - kShift>(low);
      high = hn::ShiftLeft<16 - kShift>(high);
    }
    const auto both = hn::OddEven(hn::BitCast(d, high), hn::BitCast(d, hn::ShiftRight<16>(low)));
    halves[i] = hn::Clamp(hn::ShiftRight<Max(kShift - 16, 0)>(both), hn::Zero(d), hn::Set(d, 255));
  }
  return hn::BitCast(Bytes(), hn::Or(halves[0], hn::ShiftLeft<8>(halves[1])));
}

HWY_INLINE hn::Vec<Ints> Times(hn::Vec<Ints> values, int32_t factor) {
  return hn::Mul(values, hn::Set(Ints(), factor));
}

inline void RgbToGrayRow(uint8_t* reds, const uint8_t* greens, const uint8_t* blues,
                         int32_t count) {
  const Bytes d;
  for (int32_t i = 0; i < count; i += kBytes) {
    const Quarters r = Widen(hn::Load(d, reds + i));
    const Quarters g = Widen(hn::Load(d, greens + i));
    const Quarters b = Widen(hn::Load(d, blues + i));
    Quarters gray;
    for (int q = 0; q < 4; ++q) {
      gray.part[q] = hn::Add(hn::Add(Times(r.part[q], kGrayFromR), Times(g.part[q], kGrayFromG)),
                             hn::Add(Times(b.part[q], kGrayFromB), hn::Set(Ints(), kGrayBias)));
    }
    hn::Store(Narrow<kGrayBits>(gray), d, reds + i);
  }
}

inline void YuvToRgbRow(YuvMatrix matrix, uint8_t* ys, uint8_t* us, uint8_t* vs, int32_t count) {
  const Bytes d;
  // The rounding and the chroma's zero point are one constant per channel.
  const auto r_bias = hn::Set(Ints(), kYuvBias - kChromaZero * matrix.r_from_v);
  const auto g_bias = hn::Set(Ints(), kYuvBias - kChromaZero * (matrix.g_from_u + matrix.g_from_v));
  const auto b_bias = hn::Set(Ints(), kYuvBias - kChromaZero * matrix.b_from_u);
  const auto black = hn::Set(d, static_cast<uint8_t>(matrix.black));
  for (int32_t i = 0; i < count; i += kBytes) {
    const Quarters y = Widen(hn::SaturatedSub(hn::Load(d, ys + i), black));
    const Quarters u = Widen(hn::Load(d, us + i));
    const Quarters v = Widen(hn::Load(d, vs + i));
    Quarters r;
    Quarters g;
    Quarters b;
    for (int q = 0; q < 4; ++q) {
      const auto luma = Times(y.part[q], matrix.from_y);
      r.part[q] = hn::Add(hn::Add(luma, r_bias), Times(v.part[q], matrix.r_from_v));
      g.part[q] = hn::Add(hn::Add(luma, g_bias), hn::Add(Times(u.part[q], matrix.g_from_u),
                                                         Times(v.part[q], matrix.g_from_v)));
      b.part[q] = hn::Add(hn::Add(luma, b_bias), Times(u.part[q], matrix.b_from_u));
    }
    hn::Store(Narrow<kYuvBits>(r), d, ys + i);
    hn::Store(Narrow<kYuvBits>(g), d, us + i);
    hn::Store(Narrow<kYuvBits>(b), d, vs + i);
  }
}

inline void ConvertRow(Conversion conversion, uint8_t* const* planes, int32_t count) {
  if (conversion == Conversion::kRgbToGray) {
    RgbToGrayRow(planes[0], planes[1], planes[2], count);
  } else {
    YuvToRgbRow(Bt601Limited(), planes[0], planes[1], planes[2], count);
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
