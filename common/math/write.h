// The write stage: from sampled channels to an output's values, and where they go.

#ifndef TWINCV_COMMON_MATH_WRITE_H_
#define TWINCV_COMMON_MATH_WRITE_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/math/normalize.h"
#include "common/math/saturate.h"
#include "common/pixel_format.h"
#include "common/type_traits.h"
#include "twincv/types.h"

namespace twincv::internal {

// The cheapest way that gives the definition's bytes for 8-bit values. With the first two, none of
// the results is infinite or NaN.
enum class WriteMethod : uint8_t { kCopy, kFma, kDefinition };

inline constexpr int32_t kTableValues = 256;

// One image of a tensor, or of a batch.
struct Target {
  uint8_t* data;
  int64_t row_pitch;
  int64_t plane_pitch;
  Size size;

  TWINCV_HD uint8_t* Row(int32_t plane, int32_t y) const {
    return data + plane * plane_pitch + y * row_pitch;
  }
};

// What a call's outputs have in common.
struct Writer {
  DataType type;
  WriteMethod method;
  bool planar;
  bool normalizes;
  Divisions divides;
  ResizeOn resize_on;
  bool fill_pads;  // Whether `fill`, as an 8-bit pixel, gives `padding`.
  uint8_t fill[kMaxChannels];
  int32_t channels;
  int32_t step;  // Values from a pixel to the next: 1 if planar, else the channels or more.
  float padding[kMaxChannels];  // Already normalised.
  ChannelNormalizer normalizers[kMaxChannels];
  // If it has data: float32 values, laid out as an output is, that take the place of the means.
  Target means;
  // Unless it is null: kTableValues results for each channel, which take the place of the
  // normalisers. Only 8-bit values are written then. A backend is given it in host memory.
  const float* table;

  // A sampled value after normalisation, with `normalizer` as the channel's.
  TWINCV_HD float ValueOf(float x, int channel, const ChannelNormalizer& normalizer) const {
    if (table == nullptr) return Normalize(x, normalizer, divides);
    // A kernel may also ask for what it then replaces with padding.
    return table[channel * kTableValues + (static_cast<int32_t>(x) & (kTableValues - 1))];
  }

  TWINCV_HD int32_t Planes() const { return planar ? channels : 1; }

  // The bytes from a pixel to the next, in one plane.
  TWINCV_HD int32_t PixelBytes() const { return BytesOf(type) * step; }

  TWINCV_HD uint8_t* At(const Target& target, int value_bytes, int channel, int32_t x,
                        int32_t y) const {
    return target.Row(planar ? channel : 0, y) +
           (int64_t{x} * step + (planar ? 0 : channel)) * value_bytes;
  }

  TWINCV_HD ChannelNormalizer NormalizerAt(int channel, int32_t x, int32_t y) const {
    ChannelNormalizer normalizer = normalizers[channel];
    if (means.data != nullptr)
      normalizer.mean = Load<float>(At(means, sizeof(float), channel, x, y));
    return normalizer;
  }
};

// A writer that only converts values to its type.
TWINCV_HD constexpr Writer PlainWriter(int channels, DataType type, Layout layout = Layout::kNhwc) {
  Writer writer{};
  writer.type = type;
  writer.method = type == DataType::kU8 ? WriteMethod::kCopy : WriteMethod::kFma;
  writer.planar = channels == 1 || layout == Layout::kNchw;
  writer.fill_pads = true;
  writer.channels = channels;
  writer.step = writer.planar ? 1 : channels;
  for (ChannelNormalizer& channel : writer.normalizers) channel = {UnitScale(), 0, UnitScale()};
  return writer;
}

// Stores a value that is already normalised. Value is float or int32_t.
template <typename Value>
TWINCV_HD void StoreValue(const Writer& writer, const Target& target, int channel, int32_t x,
                          int32_t y, Value value) {
  VisitType(writer.type, [&]<typename T>(T) {
    Store(Saturate<T>(value), writer.At(target, sizeof(T), channel, x, y));
  });
}

// The definition. Without normalisation an int32 is rounded only once.
template <typename Value>
TWINCV_HD_COLD void WriteValue(const Writer& writer, const Target& target, int channel, int32_t x,
                               int32_t y, Value value) {
  if (!writer.normalizes) return StoreValue(writer, target, channel, x, y, value);
  StoreValue(
      writer, target, channel, x, y,
      writer.ValueOf(static_cast<float>(value), channel, writer.NormalizerAt(channel, x, y)));
}

TWINCV_HD_COLD void WritePadding(const Writer& writer, const Target& target, int32_t x, int32_t y) {
  for (int c = 0; c < writer.channels; ++c) StoreValue(writer, target, c, x, y, writer.padding[c]);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_WRITE_H_
