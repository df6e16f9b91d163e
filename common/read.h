// The read stage: from a source's bytes to the channels that are sampled.
#ifndef TWINCV_COMMON_READ_H_
#define TWINCV_COMMON_READ_H_

#include <cstdint>

#include "common/color.h"
#include "common/host_device.h"
#include "common/pixel_format.h"
#include "twincv/image.h"
#include "twincv/types.h"

namespace twincv::internal {

// Colour is converted before sampling. What commutes with sampling (reordering channels, dropping
// alpha, repeating grey) is no conversion.
enum class Conversion : uint8_t { kNone, kRgbToGray, kYuvToRgb };

// How one pixel format is read as another.
struct Reader {
  Conversion conversion;
  uint8_t inputs;    // How many components are read,
  uint8_t channels;  // and how many channels the conversion makes of them.
  Component components[kMaxChannels];
  uint8_t output_channel_from[kMaxChannels];  // Indexes those channels.

  friend bool operator==(const Reader&, const Reader&) = default;
};

// `to` is a format with one plane. Grey from YUV is its luma unchanged, as in cv2.cvtColor.
TWINCV_HD constexpr Reader MakeReader(PixelFormat from, PixelFormat to) {
  const FormatInfo source = Describe(from);
  const FormatInfo output = Describe(to);
  Reader reader{};
  if (output.model == ColorModel::kGray && source.model == ColorModel::kRgb) {
    reader.conversion = Conversion::kRgbToGray;
  } else if (output.model == ColorModel::kRgb && source.model == ColorModel::kYuv) {
    reader.conversion = Conversion::kYuvToRgb;
  }
  reader.channels = static_cast<uint8_t>(Min(source.channels, output.channels));
  reader.inputs = reader.conversion == Conversion::kNone ? reader.channels : 3;
  for (int c = 0; c < kMaxChannels; ++c) reader.components[c] = source.components[c];
  for (int c = 0; c < output.channels; ++c) {
    reader.output_channel_from[output.components[c].offset] =
        static_cast<uint8_t>(Min(c, reader.channels - 1));
  }
  return reader;
}

struct Source {
  const uint8_t* planes[kMaxPlanes];
  int64_t pitches[kMaxPlanes];
  int32_t row_bytes[kMaxPlanes];  // How much of a row belongs to the view.

  TWINCV_HD const uint8_t* Row(Component component, int32_t y) const {
    return planes[component.plane] + (y >> component.shift_y) * pitches[component.plane];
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

struct Pixel {
  int32_t channel[kMaxChannels];
};

TWINCV_HD Pixel Convert(Conversion conversion, const Pixel& components) {
  const int32_t* in = components.channel;
  if (conversion == Conversion::kRgbToGray) return {{RgbToGray({in[0], in[1], in[2]})}};
  if (conversion == Conversion::kYuvToRgb) {
    const Rgb rgb = YuvToRgb(in[0], in[1], in[2], Bt601Limited());
    return {{rgb.r, rgb.g, rgb.b}};
  }
  return components;
}

TWINCV_HD Pixel ReadPixel(const Source& source, const Reader& reader, int32_t x, int32_t y) {
  Pixel components{};
  for (int c = 0; c < reader.inputs; ++c) {
    const Component component = reader.components[c];
    components.channel[c] = source.Row(component, y)[component.Column(x)];
  }
  return Convert(reader.conversion, components);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_READ_H_
