// The read stage: from a source's bytes to the channels that are sampled.

#ifndef TWINCV_COMMON_MATH_READ_H_
#define TWINCV_COMMON_MATH_READ_H_

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "common/host_device.h"
#include "common/math/color.h"
#include "common/math/saturate.h"
#include "common/pixel_format.h"
#include "twincv/image.h"
#include "twincv/types.h"

namespace twincv::internal {

// Colour is converted before sampling. What commutes with sampling (reordering channels, dropping
// alpha, repeating grey) is no conversion. Alpha is blended only where the size is unchanged.
enum class Conversion : uint8_t {
  kNone,
  kRgbToGray,
  kBlendAlpha,
  kYuvToRgb,        // OpenCV's, with chroma for each two columns.
  kMaskedYuvToRgb,  // Any other of 8 bits.
  kTenBitsToRgb,
  kTenBitsToGray
};

// In Reader::output_channel_from: the alpha of an opaque pixel.
inline constexpr uint8_t kOpaque = kMaxChannels;

// How one pixel format is read as another.
struct Reader {
  Conversion conversion;
  DataType source_type;
  DataType depth;    // What the conversion gives, and what sampling rounds to.
  uint8_t inputs;    // How many components are read,
  uint8_t channels;  // and how many channels the conversion makes of them.
  Component components[kMaxChannels];
  uint8_t output_channel_from[kMaxChannels];  // Indexes those channels.
  uint8_t background[3];                      // For kBlendAlpha: red, green and blue.
  YuvToRgbMatrix yuv;

  // Whether all that is read lies side by side in the first plane, and needs no conversion.
  TWINCV_HD bool IsPacked() const {
    bool packed =
        conversion == Conversion::kNone && inputs > 0 && components[0].step <= kMaxChannels;
    for (int c = 0; c < inputs; ++c) packed = packed && components[c].plane == 0;
    return packed;
  }

  TWINCV_HD bool ConvertsYuvBytes() const {
    return conversion == Conversion::kYuvToRgb || conversion == Conversion::kMaskedYuvToRgb;
  }

  TWINCV_HD bool AddsAlpha() const {
    bool adds = false;
    for (const uint8_t from : output_channel_from) adds = adds || from == kOpaque;
    return adds;
  }

  friend bool operator==(const Reader&, const Reader&) = default;
};

// `to` is a format with one plane. Grey from YUV is its luma unchanged, as in cv2.cvtColor.
// `ten_bit_depth` is kU8 or kU16; every format without 10 bits keeps its type.
TWINCV_HD constexpr Reader MakeReader(PixelFormat from, DataType type, YuvEncoding encoding,
                                      PixelFormat to, DataType ten_bit_depth = DataType::kU8) {
  const FormatInfo source = Describe(from);
  const FormatInfo output = Describe(to);
  const bool has_ten_bits = HasTenBits(from);
  Reader reader{};
  reader.source_type = type;
  reader.depth = has_ten_bits ? ten_bit_depth : type;
  const bool is_ffmpeg = std::exchange(encoding.converter, {}) == YuvConverter::kFfmpeg;
  if (has_ten_bits) {
    reader.conversion =
        output.model == ColorModel::kRgb ? Conversion::kTenBitsToRgb : Conversion::kTenBitsToGray;
    reader.yuv = MakeYuvToRgbMatrix(encoding, 10);
    reader.yuv.shift = from == PixelFormat::kP010 ? kP010Shift : 0;
  } else if (output.model == ColorModel::kRgb && source.model == ColorModel::kYuv) {
    const bool is_subsampled = source.components[1].shift_x > 0;
    reader.conversion =
        is_subsampled && !is_ffmpeg ? Conversion::kYuvToRgb : Conversion::kMaskedYuvToRgb;
    reader.yuv =
        is_ffmpeg ? MakeSwscaleMatrix(encoding, is_subsampled) : MakeYuvToRgbMatrix(encoding, 8);
  } else if (output.model == ColorModel::kGray && source.model == ColorModel::kRgb) {
    reader.conversion = Conversion::kRgbToGray;
  }
  const int colors = Min(source.colors(), output.colors());
  const bool keeps_alpha = source.channels > source.colors() && output.channels > output.colors();
  reader.channels = static_cast<uint8_t>(colors + (keeps_alpha ? 1 : 0));
  reader.inputs = reader.conversion == Conversion::kRgbToGray ? 3 : reader.channels;
  for (int c = 0; c < kMaxChannels; ++c) reader.components[c] = source.components[c];
  for (int c = 0; c < output.channels; ++c) {
    reader.output_channel_from[output.components[c].offset] =
        static_cast<uint8_t>(c < output.colors() ? Min(c, colors - 1)
                             : keeps_alpha       ? colors
                                                 : kOpaque);
  }
  return reader;
}

// Blends 8-bit pixels with alpha onto a colour. `to` is kRgb or kBgr.
constexpr Reader MakeBlendingReader(PixelFormat from, PixelFormat to, Rgb background) {
  const FormatInfo source = Describe(from);
  Reader reader = MakeReader(PixelFormat::kRgb, DataType::kU8, {}, to);
  reader.conversion = Conversion::kBlendAlpha;
  reader.inputs = 4;
  for (int c = 0; c < 3; ++c) reader.components[c] = source.components[Min(c, source.colors() - 1)];
  reader.components[3] = source.components[source.colors()];
  for (int c = 0; const int32_t value : {background.r, background.g, background.b})
    reader.background[c++] = static_cast<uint8_t>(value);
  return reader;
}

TWINCV_HD constexpr float OpaqueValue(DataType depth) {
  return depth == DataType::kU8    ? TypeTraits<uint8_t>::kHighest
         : depth == DataType::kU16 ? TypeTraits<uint16_t>::kHighest
         : depth == DataType::kI16 ? TypeTraits<int16_t>::kHighest
                                   : 1;
}

struct Source {
  const uint8_t* planes[kMaxPlanes];
  int64_t pitches[kMaxPlanes];
  int32_t row_bytes[kMaxPlanes];  // How much of a row belongs to the view. Only for images.

  TWINCV_HD const uint8_t* Row(Component component, int32_t y) const {
    return planes[component.plane] + (y >> component.shift_y) * pitches[component.plane];
  }

  TWINCV_HD void Advance(int64_t bytes) {
    for (const uint8_t*& plane : planes) {
      if (plane != nullptr) plane += bytes;
    }
  }

  template <typename T>
  TWINCV_HD T At(Component component, int32_t x, int32_t y) const {
    return Load<T>(Row(component, y) + component.Column(x) * sizeof(T));
  }
};

TWINCV_HD Source MakeSource(const ImageView& image) {
  const FormatInfo format = Describe(image.format);
  Source source{};
  for (int p = 0; p < format.planes; ++p) {
    source.planes[p] = static_cast<const uint8_t*>(image.planes[p].data);
    source.pitches[p] = image.planes[p].pitch;
    source.row_bytes[p] = ExtentOf(format, p, image.size, image.type).row_bytes;
  }
  return source;
}

template <typename Value>
struct PixelOf {
  Value channel[kMaxChannels];
};

using Pixel = PixelOf<int32_t>;

// For integer components. T is the reader's depth, as far as 10 bits are concerned.
template <typename T = uint8_t>
TWINCV_HD Pixel Convert(Conversion conversion, const YuvToRgbMatrix& yuv, const Pixel& components) {
  const int32_t* in = components.channel;
  if (conversion == Conversion::kNone) return components;
  if (conversion == Conversion::kRgbToGray) return {{RgbToGray({in[0], in[1], in[2]})}};
  const auto ten_bits = [&](int c) { return in[c] >> yuv.shift & kTenBits; };
  if (conversion == Conversion::kTenBitsToGray)
    return {{sizeof(T) == 1 ? Min((ten_bits(0) + 2) >> 2, 255) : ten_bits(0) << kP010Shift}};
  const Rgb rgb = conversion == Conversion::kYuvToRgb ? YuvToRgb<T>(in[0], in[1], in[2], yuv)
                  : conversion == Conversion::kMaskedYuvToRgb
                      ? YuvToRgb<T, true>(in[0], in[1], in[2], yuv)
                      : YuvToRgb<T>(ten_bits(0), ten_bits(1), ten_bits(2), yuv);
  return {{rgb.r, rgb.g, rgb.b}};
}

// Exact for every type but int32, which only a copy of a tensor reads.
TWINCV_HD_COLD PixelOf<float> ReadPixel(const Source& source, const Reader& reader, int32_t x,
                                        int32_t y) {
  PixelOf<float> pixel{};
  float* values = pixel.channel;
  VisitType(reader.source_type, [&]<typename T>(T) {
    for (int c = 0; c < reader.inputs; ++c) {
      values[c] = static_cast<float>(ToWork(source.At<T>(reader.components[c], x, y)));
    }
  });
  if (reader.conversion == Conversion::kNone) return pixel;
  if (IsFloat(reader.depth))
    return {{RoundToDepth(reader.depth, FloatRgbToGray(values[0], values[1], values[2]))}};
  Pixel whole{};
  for (int c = 0; c < 3; ++c) whole.channel[c] = static_cast<int32_t>(values[c]);
  if (reader.conversion == Conversion::kBlendAlpha) {
    for (int c = 0; c < 3; ++c)
      whole.channel[c] =
          BlendAlpha(whole.channel[c], static_cast<int32_t>(values[3]), reader.background[c]);
  } else {
    whole = reader.depth == DataType::kU8 ? Convert<uint8_t>(reader.conversion, reader.yuv, whole)
                                          : Convert<uint16_t>(reader.conversion, reader.yuv, whole);
  }
  for (int c = 0; c < 3; ++c) values[c] = static_cast<float>(whole.channel[c]);
  return pixel;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_READ_H_
