#ifndef HWY_TARGET_INCLUDE
#include "cpu/read/color.h"

#include "cpu/read/yuv.h"

#define HWY_TARGET_INCLUDE "cpu/read/color.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/fixed_point-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

constexpr Rgb kGrayWeights = {kGrayFromR, kGrayFromG, kGrayFromB};

void WideGrayRow(DataType depth, const uint8_t* const* planes, ptrdiff_t count, uint8_t* gray) {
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

// BlendAlpha. All four components are loaded before any plane is stored, as they may share memory.
void BlendAlphaRow(const uint8_t* background, const uint8_t* const* components, int32_t count,
                   uint8_t* const* planes) {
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

void GrayRow(const uint8_t* const* planes, int32_t count, uint8_t* gray) {
  WeighRow<kGrayBits>(kGrayWeights, kGrayBias, planes, count, gray, gray);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void ConvertRow(const Simd& simd, const Reader& reader, const uint8_t* const* components,
                bool in_frame, int32_t count, uint8_t* const* planes) {
  if (reader.conversion == Conversion::kBlendAlpha) {
    TWINCV_DISPATCH(simd, BlendAlphaRow)(reader.background, components, count, planes);
  } else if (reader.conversion != Conversion::kRgbToGray) {
    ConvertYuvPlanes(simd, reader, components, in_frame, count, planes);
  } else if (reader.depth == DataType::kU8) {
    TWINCV_DISPATCH(simd, GrayRow)(components, count, planes[0]);
  } else {
    TWINCV_DISPATCH(simd, WideGrayRow)(reader.depth, components, count, planes[0]);
  }
}

}  // namespace twincv::internal::cpu
#endif
