// WebP, by libwebp.

#include <webp/decode.h>
#include <webp/demux.h>

#include <cstring>

#include "io/codec.h"

namespace twincv::io {
namespace {

constexpr std::string_view kDamaged = "the file is damaged or cut short";

Header Inspect(FileBytes file) {
  const WebPData data = {file.data(), file.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&data),
                                                                        WebPDemuxDelete);
  if (chunks == nullptr) Refuse("WebP", kDamaged);
  Header header = {WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_WIDTH),
                   WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_HEIGHT)};
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0)
    header.orientation = ExifOrientation({exif.chunk.bytes, exif.chunk.size});
  return header;
}

// It may cover only part of the canvas.
Pixels DecodeFirstFrame(FileBytes file, Size size) {
  const WebPData data = {file.data(), file.size()};
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> frames(
      WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  uint8_t* canvas = nullptr;
  int time = 0;
  if (frames == nullptr || WebPAnimDecoderGetNext(frames.get(), &canvas, &time) == 0)
    Refuse("WebP", kDamaged);
  Pixels pixels(size, PixelFormat::kRgba);
  std::memcpy(pixels.data.get(), canvas, ImageBytes(size, pixels.format));
  return pixels;
}

Pixels Decode(FileBytes file, const Request& request) {
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK)
    Refuse("WebP", kDamaged);
  if (features.has_animation != 0) return DecodeFirstFrame(file, request.size);
  const bool has_alpha = request.wants_alpha && features.has_alpha != 0;
  Pixels pixels(request.size, has_alpha ? PixelFormat::kRgba : PixelFormat::kRgb);
  const auto decode = has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (Size{features.width, features.height} != request.size ||
      decode(file.data(), file.size(), pixels.data.get(), ImageBytes(pixels.size, pixels.format),
             static_cast<int>(pixels.pitch())) == nullptr)
    Refuse("WebP", kDamaged);
  return pixels;
}

}  // namespace

const Codec kWebp = {"io/codecs/webp", Inspect, Decode};

}  // namespace twincv::io
