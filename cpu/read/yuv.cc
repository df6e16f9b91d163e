#ifndef HWY_TARGET_INCLUDE
#include "cpu/read/yuv.h"

#define HWY_TARGET_INCLUDE "cpu/read/yuv.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/fixed_point-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// ChromaTerms plus `bias`. Unless the products are masked, the chroma's zero point folds into that.
template <bool kMasked>
struct ChromaLanes {
  HWY_INLINE ChromaLanes(IntVector u, IntVector v, const YuvToRgbMatrix& matrix, int32_t bias) {
    const Ints d;
    const auto product = [&](IntVector values, int32_t factor) HWY_ATTR {
      if constexpr (!kMasked) return Times(values, factor);
      return hn::And(hn::Sub(Times(values, factor), hn::Set(d, matrix.chroma_zero * factor)),
                     hn::Set(d, matrix.product_mask));
    };
    const Rgb at_zero = kMasked ? Rgb() : ChromaTerms(0, 0, matrix);
    rgb[0] = hn::Add(product(v, matrix.r_from_v), hn::Set(d, bias + at_zero.r));
    rgb[1] = hn::Add(hn::Add(product(u, matrix.g_from_u), product(v, matrix.g_from_v)),
                     hn::Set(d, bias + at_zero.g));
    rgb[2] = hn::Add(product(u, matrix.b_from_u), hn::Set(d, bias + at_zero.b));
  }

  IntVector rgb[3];
};

// The rounding, and the luma's term at its lowest.
template <bool kMasked>
int32_t BiasOf(const YuvToRgbMatrix& matrix) {
  return kYuvBias + LumaTerm<kMasked>(0, matrix);
}

// `chroma_of` gives the ChromaLanes of a quarter.
template <typename ChromaOf>
HWY_INLINE void VectorToRgb(const YuvToRgbMatrix& matrix, hn::Vec<Bytes> luma,
                            const ChromaOf& chroma_of, uint8_t* const* planes, int32_t at) {
  const Quarters y =
      Widen(hn::SaturatedSub(luma, hn::Set(Bytes(), static_cast<uint8_t>(matrix.lowest_luma))));
  Quarters sums[3];
  for (int q = 0; q < 4; ++q) {
    const auto term = Times(y.part[q], matrix.from_y);
    for (int c = 0; c < 3; ++c) sums[c].part[q] = hn::Add(term, chroma_of[q].rgb[c]);
  }
  for (int c = 0; c < 3; ++c) hn::StoreU(Narrow<kYuvBits>(sums[c]), Bytes(), planes[c] + at);
}

// For planes that have a U and a V for every pixel.
template <bool kMasked>
void YuvPlanesLoop(YuvToRgbMatrix matrix, const uint8_t* const* component_list, int32_t count,
                   uint8_t* const* plane_list) {
  const Bytes d;
  const uint8_t* const yuv[3] = {component_list[0], component_list[1], component_list[2]};
  uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  const int32_t bias = BiasOf<kMasked>(matrix);
  for (int32_t i = 0; i < count; i += kBytes) {
    const Quarters u = Widen(hn::LoadU(d, yuv[1] + i));
    const Quarters v = Widen(hn::LoadU(d, yuv[2] + i));
    const ChromaLanes<kMasked> chroma[4] = {{u.part[0], v.part[0], matrix, bias},
                                            {u.part[1], v.part[1], matrix, bias},
                                            {u.part[2], v.part[2], matrix, bias},
                                            {u.part[3], v.part[3], matrix, bias}};
    VectorToRgb(matrix, hn::LoadU(d, yuv[0] + i), chroma, planes, i);
  }
}

// Two neighbouring pixels share U and V, so the chroma terms are computed once for both.
template <bool kMasked>
void FrameRowLoop(YuvToRgbMatrix matrix, YuvLayout layout, const uint8_t* const* row_list,
                  int32_t count, uint8_t* const* plane_list, const uint8_t* wanted) {
  const Bytes d;
  const uint8_t* const rows[3] = {row_list[0], row_list[1], row_list[2]};
  uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  const int32_t bias = BiasOf<kMasked>(matrix);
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
    const ChromaLanes<kMasked> first(uv.part[0], uv.part[1], matrix, bias);
    const ChromaLanes<kMasked> second(uv.part[2], uv.part[3], matrix, bias);
    const ChromaLanes<kMasked> chroma[4] = {first, first, second, second};
    VectorToRgb(matrix, luma, chroma, planes, i);
  }
}

void FrameRowToRgb(const Reader& reader, YuvLayout layout, const uint8_t* const* rows,
                   int32_t count, uint8_t* const* planes, const uint8_t* wanted) {
  (reader.conversion == Conversion::kYuvToRgb
       ? FrameRowLoop<false>
       : FrameRowLoop<true>)(reader.yuv, layout, rows, count, planes, wanted);
}

void YuvPlanesRow(const Reader& reader, const uint8_t* const* components, int32_t count,
                  uint8_t* const* planes) {
  (reader.conversion == Conversion::kYuvToRgb
       ? YuvPlanesLoop<false>
       : YuvPlanesLoop<true>)(reader.yuv, components, count, planes);
}

// With `in_frame`, the components are a frame's rows, and otherwise have a value for each pixel.
void TenBitsRow(Reader reader, const uint8_t* const* components, bool in_frame, ptrdiff_t count,
                uint8_t* const* planes) {
  const Ints d;
  const hn::Rebind<uint8_t, Ints> bytes;
  const bool to_bytes = reader.depth == DataType::kU8;
  const bool paired = in_frame && reader.components[1].step == 2;
  const bool halved = in_frame && !paired && reader.components[1].shift_x == 1;
  const auto doubling = hn::IndicesFromVec(d, hn::ShiftRight<1>(hn::Iota(d, 0)));
  const auto load = [&](int c, ptrdiff_t index) HWY_ATTR {
    const auto words = LoadInts<uint16_t>(components[c] + 2 * index);
    return hn::And(hn::ShiftRightSame(words, reader.yuv.shift), hn::Set(d, kTenBits));
  };
  const auto load_chroma = [&](int c, ptrdiff_t index) HWY_ATTR {
    return halved ? hn::TableLookupLanes(load(c, index / 2), doubling) : load(c, index);
  };
  for (ptrdiff_t i = 0; i < count; i += kFloats) {
    const auto y = load(0, i);
    if (reader.conversion == Conversion::kTenBitsToGray) {
      if (to_bytes)
        StoreAs(hn::DemoteTo(bytes, hn::ShiftRight<2>(hn::Add(y, hn::Set(d, 2)))), planes[0] + i);
      if (!to_bytes)
        StoreAs(hn::ConvertTo(Floats(), hn::ShiftLeft<kP010Shift>(y)), planes[0] + 4 * i);
      continue;
    }
    const auto u = load_chroma(1, i);
    const auto v = paired ? hn::DupOdd(u) : load_chroma(2, i);
    const ChromaLanes<false> chroma(paired ? hn::DupEven(u) : u, v, reader.yuv,
                                    to_bytes ? kYuvBias : 0);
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

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void YuvRowToRgb(const Simd& simd, const Reader& reader, YuvLayout layout,
                 const uint8_t* const* rows, int32_t count, uint8_t* const* planes,
                 const uint8_t* wanted) {
  TWINCV_DISPATCH(simd, FrameRowToRgb)(reader, layout, rows, count, planes, wanted);
}

void ConvertYuvPlanes(const Simd& simd, const Reader& reader, const uint8_t* const* components,
                      bool in_frame, int32_t count, uint8_t* const* planes) {
  if (reader.ConvertsYuvBytes()) {
    TWINCV_DISPATCH(simd, YuvPlanesRow)(reader, components, count, planes);
  } else {
    TWINCV_DISPATCH(simd, TenBitsRow)(reader, components, in_frame, count, planes);
  }
}

}  // namespace twincv::internal::cpu
#endif
