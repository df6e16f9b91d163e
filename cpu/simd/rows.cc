#ifndef HWY_TARGET_INCLUDE
#include "cpu/simd/rows.h"

#define HWY_TARGET_INCLUDE "cpu/simd/rows.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
void WidenLoop(const uint8_t* values, ptrdiff_t count, uint8_t* floats) {
  for (ptrdiff_t i = 0; i < count; i += kFloats)
    StoreAs(LoadFloats<T>(values + i * sizeof(T)), floats + i * sizeof(float));
}

[[maybe_unused]] void StreamBytes(const uint8_t* bytes, int64_t count, uint8_t* out) {
  const auto head = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(out) % kBytes);
  int64_t done = Min(head, count);
  std::memcpy(out, bytes, done);
  for (; done + kBytes <= count; done += kBytes)
    hn::Stream(hn::LoadU(Bytes(), bytes + done), Bytes(), out + done);
  std::memcpy(out + done, bytes + done, count - done);
}

void WidenRow(DataType type, const uint8_t* values, int32_t count, uint8_t* floats) {
  VisitType(type, [&]<typename T>(T) { WidenLoop<T>(values, count, floats); });
}

// Pixels are aligned to their values.
template <typename T, int kChannels>
void DeinterleaveLoop(const uint8_t* bytes, ptrdiff_t count, uint8_t* const* plane_list) {
  const hn::ScalableTag<T> d;
  const auto* pixels = reinterpret_cast<const T*>(bytes);
  uint8_t* planes[kChannels];
  for (int c = 0; c < kChannels; ++c) planes[c] = plane_list[c];
  for (ptrdiff_t i = 0; i < count; i += hn::MaxLanes(d)) {
    PrefetchBeyond<kChannels * kBytes>(pixels + kChannels * i);
    hn::Vec<decltype(d)> v[kChannels];
    if constexpr (kChannels == 2) hn::LoadInterleaved2(d, pixels + 2 * i, v[0], v[1]);
    if constexpr (kChannels == 3) hn::LoadInterleaved3(d, pixels + 3 * i, v[0], v[1], v[2]);
    if constexpr (kChannels == 4) hn::LoadInterleaved4(d, pixels + 4 * i, v[0], v[1], v[2], v[3]);
    for (int c = 0; c < kChannels; ++c) StoreAs(v[c], planes[c] + i * sizeof(T));
  }
}

template <typename T, int kChannels>
void InterleaveLoop(const uint8_t* const* plane_list, ptrdiff_t count, uint8_t* bytes) {
  const hn::ScalableTag<T> d;
  auto* pixels = reinterpret_cast<T*>(bytes);
  const uint8_t* planes[kChannels];
  for (int c = 0; c < kChannels; ++c) planes[c] = plane_list[c];
  for (ptrdiff_t i = 0; i < count; i += hn::MaxLanes(d)) {
    PrefetchBeyond<kChannels * kBytes>(pixels + kChannels * i);
    hn::Vec<decltype(d)> v[kChannels];
    for (int c = 0; c < kChannels; ++c) v[c] = LoadAs(d, planes[c] + i * sizeof(T));
    if constexpr (kChannels == 2) hn::StoreInterleaved2(v[0], v[1], d, pixels + 2 * i);
    if constexpr (kChannels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, pixels + 3 * i);
    if constexpr (kChannels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, pixels + 4 * i);
  }
}

void DeinterleaveRow(int value_bytes, int channels, const uint8_t* pixels, int32_t count,
                     uint8_t* const* planes) {
  static constexpr decltype(&DeinterleaveLoop<uint8_t, 2>) kLoops[2][3] = {
      {DeinterleaveLoop<uint8_t, 2>, DeinterleaveLoop<uint8_t, 3>, DeinterleaveLoop<uint8_t, 4>},
      {DeinterleaveLoop<uint32_t, 2>, DeinterleaveLoop<uint32_t, 3>,
       DeinterleaveLoop<uint32_t, 4>}};
  kLoops[value_bytes / 4][channels - 2](pixels, count, planes);
}

void InterleaveRow(int value_bytes, int channels, const uint8_t* const* planes, int32_t count,
                   uint8_t* pixels) {
  static constexpr decltype(&InterleaveLoop<uint8_t, 2>) kLoops[2][3] = {
      {InterleaveLoop<uint8_t, 2>, InterleaveLoop<uint8_t, 3>, InterleaveLoop<uint8_t, 4>},
      {InterleaveLoop<uint32_t, 2>, InterleaveLoop<uint32_t, 3>, InterleaveLoop<uint32_t, 4>}};
  kLoops[value_bytes / 4][channels - 2](planes, count, pixels);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void WidenRow(const Simd& simd, DataType type, const uint8_t* values, int32_t count,
              uint8_t* floats) {
  TWINCV_DISPATCH(simd, WidenRow)(type, values, count, floats);
}

void DeinterleaveRow(const Simd& simd, int value_bytes, int channels, const uint8_t* pixels,
                     int32_t count, uint8_t* const* planes) {
  TWINCV_DISPATCH(simd, DeinterleaveRow)(value_bytes, channels, pixels, count, planes);
}

void InterleaveRow(const Simd& simd, int value_bytes, int channels, const uint8_t* const* planes,
                   int32_t count, uint8_t* pixels) {
  TWINCV_DISPATCH(simd, InterleaveRow)(value_bytes, channels, planes, count, pixels);
}

void StreamBytes(const uint8_t* bytes, int64_t count, uint8_t* out) {
  HWY_STATIC_DISPATCH(StreamBytes)(bytes, count, out);  // Memory sets the pace on every target.
}

void FinishStreaming() { hwy::FlushStream(); }

}  // namespace twincv::internal::cpu
#endif
