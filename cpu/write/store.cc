#ifndef HWY_TARGET_INCLUDE
#include "cpu/write/store.h"

#define HWY_TARGET_INCLUDE "cpu/write/store.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"
#include "cpu/write/normalize-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// The channels repeat every kPeriod vectors.
template <typename T, int kPeriod>
void WriteBytesLoop(const LaneNormalizers& lanes, const uint8_t* values, ptrdiff_t count,
                    uint8_t* out) {
  const hn::FixedTag<uint8_t, kFloats * sizeof(T)> d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  FmaNormalizer normalizers[kPeriod];
  for (int v = 0; v < kPeriod; ++v) normalizers[v] = FmaNormalizer(lanes, v * kFloats);
  ptrdiff_t i = 0;
  while (i + ptrdiff_t{3} * kFloats <= count) {
    PrefetchBeyond<3 * kFloats * kValueBytes>(out + i * kValueBytes);
    for (int v = 0; v < 3; ++v, i += kFloats) {
      hn::StoreU(SaturateNumbers<T>(normalizers[v % kPeriod](LoadFloats<uint8_t>(values + i))), d,
                 out + i * kValueBytes);
    }
  }
#pragma GCC unroll 1
  for (int lane = 0; i < count; lane += kFloats, i += kFloats) {
    StoreUpTo(SaturateNumbers<T>(FmaNormalizer(lanes, lane)(LoadFloats<uint8_t>(values + i))), d,
              static_cast<int32_t>((count - i) * kValueBytes), out + i * kValueBytes);
  }
}

void WriteBytes(const Writer& writer, const LaneNormalizers& lanes, const uint8_t* values,
                int32_t count, uint8_t* out) {
  VisitType(writer.type, [&]<typename T>(T) {
    if constexpr (TypeTraits<T>::kIsFloat && HWY_NATIVE_FMA) {
      (writer.planar || writer.channels != 3 ? WriteBytesLoop<T, 1>
                                             : WriteBytesLoop<T, 3>)(lanes, values, count, out);
    }
  });
}

template <typename T>
void WriteFloatsLoop(FloatNormalizer normalizer, const LaneNormalizers& lanes,
                     const uint8_t* values, const uint8_t* means, ptrdiff_t count, uint8_t* out) {
  const Floats d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  for (ptrdiff_t i = 0, lane = 0; i < count;
       i += kFloats, lane = lane == 2 * kFloats ? 0 : lane + kFloats) {
    PrefetchBeyond<1>(out + i * kValueBytes);
    const auto mean = means != nullptr ? LoadAs(d, means + 4 * i) : hn::LoadU(d, lanes.mean + lane);
    StoreUpTo(SaturateLanes<T>(normalizer(LoadAs(d, values + 4 * i), mean, lanes, lane)),
              hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
              static_cast<int32_t>((count - i) * kValueBytes), out + i * kValueBytes);
  }
}

void WriteFloats(const Writer& writer, const LaneNormalizers& lanes, const uint8_t* values,
                 const uint8_t* means, int32_t count, uint8_t* out) {
  VisitType(writer.type, [&]<typename T>(T) {
    WriteFloatsLoop<T>(FloatNormalizer(writer), lanes, values, means, count, out);
  });
}

void WriteFromTable(const Writer& writer, const int32_t* starts, const uint8_t* floats,
                    int32_t count, uint8_t* out) {
  VisitType(writer.type, [&]<typename T>(T) HWY_ATTR {
    constexpr ptrdiff_t kValueBytes = sizeof(T);
    for (ptrdiff_t i = 0, lane = 0; i < count;
         i += kFloats, lane = lane == 2 * kFloats ? 0 : lane + kFloats) {
      const auto bytes = hn::And(hn::ConvertTo(Ints(), LoadAs(Floats(), floats + 4 * i)),
                                 hn::Set(Ints(), kTableValues - 1));
      const auto values =
          hn::GatherIndex(Floats(), writer.table, hn::Add(bytes, hn::LoadU(Ints(), starts + lane)));
      StoreUpTo(SaturateNumbers<T>(values), hn::FixedTag<uint8_t, kFloats * sizeof(T)>(),
                static_cast<int32_t>((count - i) * kValueBytes), out + i * kValueBytes);
    }
  });
}

// `normalized` gives the three channels of the vector of pixels that starts at an index.
template <typename T, typename Function>
HWY_INLINE void WritePlanes(ptrdiff_t count, uint8_t* const* plane_list,
                            const Function& normalized) {
  const hn::FixedTag<uint8_t, kFloats * sizeof(T)> d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  uint8_t* const planes[3] = {plane_list[0], plane_list[1], plane_list[2]};
  for (ptrdiff_t i = 0; i < count; i += kFloats) {
    hn::Vec<decltype(d)> values[3];
    normalized(i, values);
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      PrefetchBeyond<1>(planes[c] + i * kValueBytes);
      StoreUpTo(values[c], d, static_cast<int32_t>((count - i) * kValueBytes),
                planes[c] + i * kValueBytes);
    }
  }
}

// Each block of 16 bytes is given four pixels, from which a shuffle takes a channel.
template <typename T>
void SplitBytesLoop(const LaneNormalizers* lanes, const uint8_t* pixels, ptrdiff_t step,
                    const int* offsets, ptrdiff_t count, uint8_t* const* planes) {
  const Ints d;
  const auto steps = hn::Set(d, static_cast<int32_t>(step));
  const auto in_block = hn::And(hn::Iota(d, 0), hn::Set(d, 3));
  const auto blocks =
      hn::IndicesFromVec(d, hn::MulAdd(hn::ShiftRight<2>(hn::Iota(d, 0)), steps, in_block));
  FmaNormalizer normalizers[3];
  hn::Vec<Ints> shuffles[3];
  for (int c = 0; c < 3; ++c) {
    normalizers[c] = FmaNormalizer(lanes[c], 0);
    shuffles[c] =
        hn::MulAdd(in_block, steps, hn::Set(d, static_cast<int32_t>(0x80808000 + offsets[c])));
  }
  WritePlanes<T>(count, planes, [&](ptrdiff_t i, auto* values) HWY_ATTR {
    PrefetchBeyond<1>(pixels + i * step);
    const auto bytes = hn::TableLookupLanes(LoadAs(d, pixels + i * step), blocks);
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      values[c] = SaturateNumbers<T>(
          normalizers[c](hn::ConvertTo(Floats(), hn::TableLookupBytesOr0(bytes, shuffles[c]))));
    }
  });
}

template <typename T>
void SplitFloatsLoop(FloatNormalizer normalizer, const LaneNormalizers* lanes, const float* pixels,
                     const int* offsets, ptrdiff_t count, uint8_t* const* plane_list) {
  // In the order of the source.
  const LaneNormalizers* normalizers[3];
  uint8_t* planes[3];
  for (int c = 0; c < 3; ++c) {
    normalizers[offsets[c]] = lanes + c;
    planes[offsets[c]] = plane_list[c];
  }
  WritePlanes<T>(count, planes, [&](ptrdiff_t i, auto* values) HWY_ATTR {
    PrefetchBeyond<3 * kBytes>(pixels + 3 * i);
    hn::Vec<Floats> x[3];
    hn::LoadInterleaved3(Floats(), pixels + 3 * i, x[0], x[1], x[2]);
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      values[c] = SaturateLanes<T>(
          normalizer(x[c], hn::LoadU(Floats(), normalizers[c]->mean), *normalizers[c], 0));
    }
  });
}

void WriteSplit(const Writer& writer, const LaneNormalizers* lanes, const PixelLayout& layout,
                const uint8_t* pixels, int32_t count, uint8_t* const* planes) {
  VisitType(writer.type, [&]<typename T>(T) {
    if constexpr (TypeTraits<T>::kIsFloat && HWY_NATIVE_FMA) {
      if (layout.type == DataType::kU8)
        return SplitBytesLoop<T>(lanes, pixels, layout.step, layout.offsets, count, planes);
      SplitFloatsLoop<T>(FloatNormalizer(writer), lanes, reinterpret_cast<const float*>(pixels),
                         layout.offsets, count, planes);
    }
  });
}

void FillRow(const uint8_t* pattern, int32_t bytes, uint8_t* out) {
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

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void WriteBytes(const Simd& simd, const Writer& writer, const LaneNormalizers& normalizers,
                const uint8_t* values, int32_t count, uint8_t* out) {
  TWINCV_DISPATCH(simd, WriteBytes)(writer, normalizers, values, count, out);
}

void WriteFloats(const Simd& simd, const Writer& writer, const LaneNormalizers& normalizers,
                 const uint8_t* values, const uint8_t* means, int32_t count, uint8_t* out) {
  TWINCV_DISPATCH(simd, WriteFloats)(writer, normalizers, values, means, count, out);
}

void WriteFromTable(const Simd& simd, const Writer& writer, const int32_t* starts,
                    const uint8_t* floats, int32_t count, uint8_t* out) {
  TWINCV_DISPATCH(simd, WriteFromTable)(writer, starts, floats, count, out);
}

void WriteSplit(const Simd& simd, const Writer& writer, const LaneNormalizers* normalizers,
                const PixelLayout& layout, const uint8_t* pixels, int32_t count,
                uint8_t* const* out) {
  TWINCV_DISPATCH(simd, WriteSplit)(writer, normalizers, layout, pixels, count, out);
}

void FillRow(const Simd& simd, const uint8_t* pattern, int32_t bytes, uint8_t* out) {
  TWINCV_DISPATCH(simd, FillRow)(pattern, bytes, out);
}

}  // namespace twincv::internal::cpu
#endif
