// PNG, by libpng. Neither reader applies gamma or a colour profile.

#include <png.h>

#include <algorithm>
#include <cstring>

#include "io/codec.h"

namespace twincv::io {
namespace {

class Decoder {
 public:
  explicit Decoder(FileBytes file) : rest_(file) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

  void ReadHeader() {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, &rest_, Take);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // The caller has the limits.
    // Skips text and profiles, which are compressed too. Transparency is still read.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
  }

  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* message) { Refuse("PNG", message); },
      [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);

 private:
  static void Take(png_structp png, png_bytep out, size_t count) {
    FileBytes& rest = *static_cast<FileBytes*>(png_get_io_ptr(png));
    if (count > rest.size()) Refuse("PNG", kCutShort);
    std::memcpy(out, rest.data(), count);
    rest = {rest.data() + count, rest.size() - count};
  }

  FileBytes rest_;
};

// The chunk may follow the pixels, where libpng gets only by decoding them.
int OrientationOf(FileBytes file) {
  constexpr size_t kFrameBytes = 12;  // Length, name and checksum.
  for (size_t at = 8; at + kFrameBytes <= file.size();) {
    const size_t length =
        std::min<size_t>(png_get_uint_32(&file[at]), file.size() - at - kFrameBytes);
    if (AsText(file).substr(at + 4, 4) == "eXIf") return ExifOrientation({&file[at + 8], length});
    at += kFrameBytes + length;
  }
  return 1;
}

Header Inspect(FileBytes file) {
  Decoder decoder(file);
  decoder.ReadHeader();
  return {png_get_image_width(decoder.png, decoder.info),
          png_get_image_height(decoder.png, decoder.info), OrientationOf(file)};
}

Pixels Decode(FileBytes file, const Request& request) {
  using enum PixelFormat;
  Decoder decoder(file);
  decoder.ReadHeader();
  png_structp png = decoder.png;
  const int type = png_get_color_type(png, decoder.info);
  // Of 16 bits both readers take the high byte, but Pillow clips plain grey to 255.
  const bool clips = request.reader == ImageReader::kPillow && type == PNG_COLOR_TYPE_GRAY &&
                     png_get_bit_depth(png, decoder.info) == 16;
  png_set_expand(png);
  if (!clips) png_set_strip_16(png);
  if (clips || !request.wants_alpha) png_set_strip_alpha(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, decoder.info);
  constexpr PixelFormat kByChannels[] = {kGray, kGrayAlpha, kRgb, kRgba};
  Pixels pixels(request.size,
                clips ? kGrayAlpha : kByChannels[png_get_channels(png, decoder.info) - 1]);
  for (int pass = 0; pass < passes; ++pass) {
    for (int32_t y = 0; y < request.size.height; ++y) png_read_row(png, pixels.Row(y), nullptr);
  }
  png_read_end(png, nullptr);
  if (!clips) return pixels;
  pixels.format = kGray;
  uint8_t* values = pixels.data.get();
  for (int64_t i = 0, count = ImageBytes(request.size, kGray); i < count; ++i)
    values[i] = values[2 * i] > 0 ? 255 : values[2 * i + 1];
  return pixels;
}

}  // namespace

const Codec kPng = {"io/codecs/png", Inspect, Decode};

}  // namespace twincv::io
