// The conversions of common/color.h on rows.

#if defined(TWINCV_CPU_COLOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_COLOR_INL_H_
#undef TWINCV_CPU_COLOR_INL_H_
#else
#define TWINCV_CPU_COLOR_INL_H_
#endif

#include "common/color.h"
#include "cpu/vectors-inl.h"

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

inline constexpr Rgb kGrayWeights = {kGrayFromR, kGrayFromG, kGrayFromB};

// Grey, or luma.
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

inline void WideGrayRow(DataType depth, const uint8_t* const* planes, ptrdiff_t count,
                        uint8_t* gray) {
  const Floats d;
  for (ptrdiff_t i = 0; i < 4 * count; i += kBytes) {
    const auto r = LoadAs(d, planes[0] + i);
    const auto g = LoadAs(d, planes[1] + i);
    const auto b = LoadAs(d, planes[2] + i);
    if (!IsFloat(depth)) {
      const auto sum =
          Weigh(hn::NearestInt(r), hn::NearestInt(g), hn::NearestInt(b), kGrayWeights, kGrayBias);
      StoreAs(hn::ConvertTo(d, hn::ShiftRight<kGrayBits>(sum)), gray + i);
      continue;
    }
    const auto sum = hn::Add(
        hn::Add(hn::Mul(r, hn::Set(d, kFloatGrayFromR)), hn::Mul(g, hn::Set(d, kFloatGrayFromG))),
        hn::Mul(b, hn::Set(d, kFloatGrayFromB)));
    StoreAs(depth == DataType::kF16 ? WidenHalves(RoundToHalves(sum)) : sum, gray + i);
  }
}

// ChromaTerms plus `bias`. The chroma's zero point folds into that.
struct ChromaLanes {
  HWY_INLINE ChromaLanes(IntVector u, IntVector v, const YuvDecoder& decoder, int32_t bias) {
    const Rgb at_zero = ChromaTerms(0, 0, decoder);
    rgb[0] = hn::Add(Times(v, decoder.r_from_v), hn::Set(Ints(), bias + at_zero.r));
    rgb[1] = hn::Add(hn::Add(Times(u, decoder.g_from_u), Times(v, decoder.g_from_v)),
                     hn::Set(Ints(), bias + at_zero.g));
    rgb[2] = hn::Add(Times(u, decoder.b_from_u), hn::Set(Ints(), bias + at_zero.b));
  }

  IntVector rgb[3];
};

// `chroma_of` gives the ChromaLanes of a quarter.
template <typename ChromaOf>
HWY_INLINE void DecodeVector(const YuvDecoder& decoder, hn::Vec<Bytes> luma,
                             const ChromaOf& chroma_of, uint8_t* const* planes, int32_t at) {
  const Quarters y =
      Widen(hn::SaturatedSub(luma, hn::Set(Bytes(), static_cast<uint8_t>(decoder.black))));
  Quarters sums[3];
  for (int q = 0; q < 4; ++q) {
    const auto term = Times(y.part[q], decoder.from_y);
    for (int c = 0; c < 3; ++c) sums[c].part[q] = hn::Add(term, chroma_of[q].rgb[c]);
  }
  for (int c = 0; c < 3; ++c) hn::StoreU(Narrow<kYuvBits>(sums[c]), Bytes(), planes[c] + at);
}

// With chroma for every pixel.
inline void YuvPlanesRow(YuvDecoder decoder, const uint8_t* const* component_list, int32_t count,
                         uint8_t* const* plane_list) {
  const Bytes d;
  const uint8_t* const yuv[3] = {component_list[0], component_list[1], component_list[2]};
  uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  for (int32_t i = 0; i < count; i += kBytes) {
    const Quarters u = Widen(hn::LoadU(d, yuv[1] + i));
    const Quarters v = Widen(hn::LoadU(d, yuv[2] + i));
    const ChromaLanes chroma[4] = {{u.part[0], v.part[0], decoder, kYuvBias},
                                   {u.part[1], v.part[1], decoder, kYuvBias},
                                   {u.part[2], v.part[2], decoder, kYuvBias},
                                   {u.part[3], v.part[3], decoder, kYuvBias}};
    DecodeVector(decoder, hn::LoadU(d, yuv[0] + i), chroma, planes, i);
  }
}

// Pairs of U and V, widened like their pixels' luma, give each pair's terms once.
inline void DecodeLoop(YuvDecoder decoder, YuvLayout layout, const uint8_t* const* row_list,
                       int32_t count, uint8_t* const* plane_list, const uint8_t* wanted) {
  const Bytes d;
  const uint8_t* const rows[3] = {row_list[0], row_list[1], row_list[2]};
  uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    PrefetchPixels(wanted, i);
    PrefetchBeyond(rows[0] + i);
    if (rows[1] != nullptr) PrefetchBeyond(rows[1] + i);
    hn::Vec<Bytes> luma;
    hn::Vec<Bytes> pairs;
    if (layout == YuvLayout::kYuyv) {
      hn::LoadInterleaved2(d, rows[0] + 2 * i, luma, pairs);
    } else if (layout == YuvLayout::kUyvy) {
      hn::LoadInterleaved2(d, rows[0] + 2 * i, pairs, luma);
    } else if (layout == YuvLayout::kPlanar) {
      const hn::Half<Bytes> half;
      luma = hn::LoadU(d, rows[0] + i);
      pairs = hn::BitCast(
          d, hn::Or(hn::PromoteTo(Shorts(), hn::LoadU(half, rows[1] + i / 2)),
                    hn::ShiftLeft<8>(hn::PromoteTo(Shorts(), hn::LoadU(half, rows[2] + i / 2)))));
    } else {
      luma = hn::LoadU(d, rows[0] + i);
      pairs = hn::LoadU(d, rows[1] + i);
      if (layout == YuvLayout::kVu) pairs = hn::Reverse2(d, pairs);
    }
    const Quarters uv = Widen(pairs);
    const ChromaLanes first(uv.part[0], uv.part[1], decoder, kYuvBias);
    const ChromaLanes second(uv.part[2], uv.part[3], decoder, kYuvBias);
    const ChromaLanes chroma[4] = {first, first, second, second};
    DecodeVector(decoder, luma, chroma, planes, i);
  }
}

inline void DecodeRow(const YuvDecoder& decoder, YuvLayout layout, const uint8_t* const* rows,
                      int32_t count, uint8_t* const* planes, const uint8_t* wanted) {
  DecodeLoop(decoder, layout, rows, count, planes, wanted);
}

inline void P010Row(Reader reader, const uint8_t* const* components, bool paired, ptrdiff_t count,
                    uint8_t* const* planes) {
  const Ints d;
  const hn::Rebind<uint8_t, Ints> bytes;
  const bool to_bytes = reader.depth == DataType::kU8;
  for (ptrdiff_t i = 0; i < count; i += kFloats) {
    const auto y = hn::ShiftRight<kP010Shift>(LoadInts<uint16_t>(components[0] + 2 * i));
    if (reader.conversion == Conversion::kP010ToGray) {
      if (to_bytes)
        StoreAs(hn::DemoteTo(bytes, hn::ShiftRight<2>(hn::Add(y, hn::Set(d, 2)))), planes[0] + i);
      if (!to_bytes)
        StoreAs(hn::ConvertTo(Floats(), hn::ShiftLeft<kP010Shift>(y)), planes[0] + 4 * i);
      continue;
    }
    const auto u = hn::ShiftRight<kP010Shift>(LoadInts<uint16_t>(components[1] + 2 * i));
    const auto v = paired ? hn::DupOdd(u)
                          : hn::ShiftRight<kP010Shift>(LoadInts<uint16_t>(components[2] + 2 * i));
    const ChromaLanes chroma(paired ? hn::DupEven(u) : u, v, reader.yuv, to_bytes ? kYuvBias : 0);
    const auto luma =
        Times(hn::Max(hn::Sub(y, hn::Set(d, reader.yuv.black)), hn::Zero(d)), reader.yuv.from_y);
    for (int c = 0; c < 3; ++c) {
      const auto sum = hn::Add(luma, chroma.rgb[c]);
      if (to_bytes) {
        StoreAs(hn::DemoteTo(bytes, hn::ShiftRight<kYuvBits>(sum)), planes[c] + i);
      } else {
        const auto rounded =
            hn::NearestInt(hn::Mul(hn::ConvertTo(Floats(), sum), hn::Set(Floats(), kYuvTo16Bits)));
        StoreAs(hn::ConvertTo(Floats(), hn::Clamp(rounded, hn::Zero(d), hn::Set(d, UINT16_MAX))),
                planes[c] + 4 * i);
      }
    }
  }
}

// BlendAlpha. All four components are loaded before any plane is stored, as they may share memory.
inline void BlendAlphaRow(const uint8_t* background, const uint8_t* const* components,
                          int32_t count, uint8_t* const* planes) {
  const hn::ScalableTag<uint16_t> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  for (ptrdiff_t i = 0; i < count; i += static_cast<ptrdiff_t>(hn::Lanes(d))) {
    const auto load = [&](int c) HWY_ATTR {
      return hn::PromoteTo(d, hn::LoadU(bytes, components[c] + i));
    };
    const auto alpha = load(3);
    const auto rest = hn::Sub(hn::Set(d, 255), alpha);
    const hn::Vec<decltype(d)> values[3] = {load(0), load(1), load(2)};
    for (int c = 0; c < 3; ++c) {
      const auto sum = hn::MulAdd(
          values[c], alpha, hn::MulAdd(hn::Set(d, background[c]), rest, hn::Set(d, kBlendBias)));
      hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRight<8>(hn::Add(sum, hn::ShiftRight<8>(sum)))),
                 bytes, planes[c] + i);
    }
  }
}

inline void ConvertRow(const Reader& reader, const uint8_t* const* components, bool paired,
                       int32_t count, uint8_t* const* planes) {
  if (reader.conversion == Conversion::kYuvToRgb) {
    YuvPlanesRow(reader.yuv, components, count, planes);
  } else if (reader.conversion == Conversion::kBlendAlpha) {
    BlendAlphaRow(reader.background, components, count, planes);
  } else if (reader.conversion != Conversion::kRgbToGray) {
    P010Row(reader, components, paired, count, planes);
  } else if (reader.depth == DataType::kU8) {
    WeighRow<kGrayBits>(kGrayWeights, kGrayBias, components, count, planes[0], planes[0]);
  } else {
    WideGrayRow(reader.depth, components, count, planes[0]);
  }
}

inline void EncodeLuma(const YuvRow& luma, const uint8_t* const* planes, int32_t count,
                       uint8_t* out, const uint8_t* wanted) {
  WeighRow<kYuvBits>(luma.weights, luma.bias, planes, count, out, wanted);
}

inline void EncodeChroma(const YuvEncoder& encoder, ChromaSampling sampling,
                         const uint8_t* const* planes, int32_t count, uint8_t* const* chroma) {
  const Ints d;
  const YuvRow rows[2] = {encoder.u, encoder.v};
  for (ptrdiff_t i = 0; i < count; i += kFloats) {
    IntVector sums[3];
    for (int c = 0; c < 3; ++c) {
      const auto upper = LoadInts<uint16_t>(planes[c] + 2 * i);
      const auto lower = LoadInts<uint16_t>(planes[3 + c] + 2 * i);
      const auto left = hn::And(upper, hn::Set(d, 0xFF));
      sums[c] = sampling == ChromaSampling::kTopLeft
                    ? hn::ShiftLeft<2>(left)
                    : hn::Add(hn::Add(left, hn::ShiftRight<8>(upper)),
                              hn::Add(hn::And(lower, hn::Set(d, 0xFF)), hn::ShiftRight<8>(lower)));
    }
    for (int c = 0; c < 2; ++c) {
      const auto sum = Weigh(sums[0], sums[1], sums[2], rows[c].weights, rows[c].bias << 2);
      StoreAs(hn::DemoteTo(hn::Rebind<uint8_t, Ints>(), hn::ShiftRight<kYuvBits + 2>(sum)),
              chroma[c] + i);
    }
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
