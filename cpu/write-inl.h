// The write stage of common/write.h on rows of bytes.
#if defined(TWINCV_CPU_WRITE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_WRITE_INL_H_
#undef TWINCV_CPU_WRITE_INL_H_
#else
#define TWINCV_CPU_WRITE_INL_H_
#endif

#include "common/write.h"
#include "cpu/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

using Floats = hn::ScalableTag<float>;

inline constexpr int32_t kFloats = hn::MaxLanes(Floats());

inline void DeinterleaveRow(const uint8_t* pixels, int32_t count, uint8_t* const* plane_list) {
  const Bytes d;
  uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    hn::Vec<Bytes> channels[3];
    hn::LoadInterleaved3(d, pixels + 3 * i, channels[0], channels[1], channels[2]);
    for (int c = 0; c < 3; ++c) hn::Store(channels[c], d, planes[c] + i);
  }
}

inline void InterleaveRow(const uint8_t* const* plane_list, int32_t count, uint8_t* pixels) {
  const Bytes d;
  const uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    hn::StoreInterleaved3(hn::Load(d, planes[0] + i), hn::Load(d, planes[1] + i),
                          hn::Load(d, planes[2] + i), d, pixels + 3 * i);
  }
}

// ChannelNormalizer with a value per lane. `high` holds Scale::value unless kByFma.
template <bool kByFma>
class LaneNormalizer {
 public:
  LaneNormalizer() = default;

  // Lane i has channel (first + i * stride) % 3.
  HWY_INLINE LaneNormalizer(const Writer& writer, int first, int stride)
      : divides_(writer.divides) {
    HWY_ALIGN float lanes[5][kFloats];
    for (int i = 0; i < kFloats; ++i) {
      const auto& [before, mean, after] = writer.normalizers[(first + i * stride) % 3];
      lanes[0][i] = kByFma ? before.high : before.value;
      lanes[1][i] = before.low;
      lanes[2][i] = mean;
      lanes[3][i] = kByFma ? after.high : after.value;
      lanes[4][i] = after.low;
    }
    before_ = {hn::Load(Floats(), lanes[0]), hn::Load(Floats(), lanes[1])};
    mean_ = hn::Load(Floats(), lanes[2]);
    after_ = {hn::Load(Floats(), lanes[3]), hn::Load(Floats(), lanes[4])};
  }

  HWY_INLINE hn::Vec<Floats> operator()(hn::Vec<Floats> x) const {
    return Apply(hn::Sub(Apply(x, before_, divides_.before), mean_), after_, divides_.after);
  }

 private:
  struct Factor {
    hn::Vec<Floats> high;
    hn::Vec<Floats> low;
  };

  static HWY_INLINE hn::Vec<Floats> Apply(hn::Vec<Floats> x, const Factor& factor, bool divides) {
    if constexpr (kByFma) {
      return hn::MulAdd(x, factor.high, hn::Mul(x, factor.low));
    } else {
      return divides ? hn::Div(x, factor.high) : hn::Mul(x, factor.high);
    }
  }

  Factor before_;
  hn::Vec<Floats> mean_;
  Factor after_;
  Divisions divides_ = {};
};

// Saturate<T> of finite values.
template <typename T>
HWY_INLINE auto SaturateLanes(hn::Vec<Floats> values) {
  if constexpr (std::is_same_v<T, float>) {
    return values;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), values);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    // RoundOffBits. The native instruction would flush subnormals.
    const hn::RebindToUnsigned<Floats> d;
    const auto bits = hn::BitCast(d, values);
    const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(d, 1));
    const auto rounded = hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(d, 0x7FFF)), odd));
    return hn::DemoteTo(hn::Rebind<uint16_t, Floats>(), hn::BitCast(Ints(), rounded));
  } else {
    const auto clamped = hn::Clamp(values, hn::Set(Floats(), TypeTraits<T>::kLowest),
                                   hn::Set(Floats(), TypeTraits<T>::kHighest));
    return hn::DemoteTo(hn::Rebind<T, Floats>(), hn::NearestInt(clamped));
  }
}

template <typename T, bool kByFma>
HWY_INLINE auto NormalizeVector(const LaneNormalizer<kByFma>& normalizer, const uint8_t* values) {
  const auto ints = hn::PromoteTo(Ints(), hn::LoadU(hn::Rebind<uint8_t, Floats>(), values));
  const auto results = SaturateLanes<T>(normalizer(hn::ConvertTo(Floats(), ints)));
  return hn::BitCast(hn::FixedTag<uint8_t, kFloats * sizeof(T)>(), results);
}

// The channels of interleaved values repeat every kPeriod = 3 vectors.
template <typename T, bool kByFma, int kPeriod>
void NormalizeLoop(const Writer& writer, int channel, const uint8_t* values, ptrdiff_t count,
                   uint8_t* out) {
  const hn::FixedTag<uint8_t, kFloats * sizeof(T)> d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  LaneNormalizer<kByFma> normalizers[kPeriod];
  for (int v = 0; v < kPeriod; ++v) {
    normalizers[v] = kPeriod == 1 ? LaneNormalizer<kByFma>(writer, channel, 0)
                                  : LaneNormalizer<kByFma>(writer, v * kFloats, 1);
  }
  ptrdiff_t i = 0;
  while (i + ptrdiff_t{3} * kFloats <= count) {
    for (int v = 0; v < 3; ++v, i += kFloats) {
      hn::StoreU(NormalizeVector<T>(normalizers[v % kPeriod], values + i), d,
                 out + i * kValueBytes);
    }
  }
  for (int v = 0; v < 3 && i < count; ++v, i += kFloats) {
    StoreUpTo(NormalizeVector<T>(normalizers[v % kPeriod], values + i), d,
              static_cast<int32_t>((count - i) * kValueBytes), out + i * kValueBytes);
  }
}

inline void NormalizeRow(const Writer& writer, int channel, const uint8_t* values, int32_t count,
                         uint8_t* out) {
  // Without a fused MulAdd, only the definition gives the right bytes.
  constexpr bool kHasFma = HWY_NATIVE_FMA;
  VisitOutputType(writer.type, [&]<typename T>(T) {
    const bool by_fma = writer.method == WriteMethod::kFma;
    const auto loop = channel == kAllChannels
                          ? (by_fma ? NormalizeLoop<T, kHasFma, 3> : NormalizeLoop<T, false, 3>)
                          : (by_fma ? NormalizeLoop<T, kHasFma, 1> : NormalizeLoop<T, false, 1>);
    loop(writer, channel, values, count, out);
  });
}

inline void FillRow(const uint8_t* pattern, int32_t bytes, uint8_t* out) {
  const Bytes d;
  hn::Vec<Bytes> vectors[3];
  for (ptrdiff_t v = 0; v < 3; ++v) vectors[v] = hn::Load(d, pattern + v * kBytes);
  int32_t i = 0;
  while (i + 3 * kBytes <= bytes) {
    for (int v = 0; v < 3; ++v, i += kBytes) hn::StoreU(vectors[v], d, out + i);
  }
  for (int v = 0; v < 3 && i < bytes; ++v, i += kBytes) {
    StoreUpTo(vectors[v], d, bytes - i, out + i);
  }
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
