// What each kind of file implements. Its functions throw std::runtime_error for a bad file.

#ifndef TWINCV_IO_CODEC_H_
#define TWINCV_IO_CODEC_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "twincv/io.h"

namespace twincv::io {

using FileBytes = Span<const uint8_t>;

// The planes of a JPEG that a hardware decoder may be offered.
struct JpegSampling {
  bool is_gray;
  uint8_t shift_x;
  uint8_t shift_y;

  friend bool operator==(const JpegSampling&, const JpegSampling&) = default;
};

struct Header {
  int64_t width;  // As stored.
  int64_t height;
  int orientation = 1;
  std::optional<JpegSampling> sampling = std::nullopt;
  size_t header_bytes = 0;  // Of a JPEG: those before its scan's data.
};

struct Request {
  ImageReader reader;
  bool wants_alpha;  // Otherwise it may be dropped.
  Size size;         // The header's.
  // Rows outside these may be left unwritten.
  int32_t first_row = 0;
  int32_t end_row = kMaxSide;
};

// Dense rows of grey or RGB, with or without alpha. The memory is not touched until it is filled,
// so a lying header costs nothing.
struct Pixels {
  Pixels() = default;
  Pixels(Size sides, PixelFormat pixel_format)
      : size(sides),
        format(pixel_format),
        data(std::make_unique_for_overwrite<uint8_t[]>(ImageBytes(size, format))) {}

  int64_t pitch() const { return ImageBytes({size.width, 1}, format); }
  uint8_t* Row(int64_t y) const { return data.get() + y * pitch(); }
  MutableImageView view() const { return MutableImageView::Dense(data.get(), size, format); }

  Size size;
  PixelFormat format = PixelFormat::kRgb;
  std::unique_ptr<uint8_t[]> data;
};

struct Codec {
  const char* name;  // Its source file.
  Header (*inspect)(FileBytes file);
  Pixels (*decode)(FileBytes file, const Request& request);
  bool pillow_turns = false;  // Whether Pillow applies the orientation too.
};

extern const Codec kBmp, kGif, kJpeg, kPng, kTiff, kWebp;

// The content decides, since many a .jpg is a PNG. This many bytes are enough.
inline constexpr size_t kSignatureBytes = 132;
// Throws for any other kind of file, with its name if it has a known one.
const Codec& CodecFor(FileBytes start);

// 1 to 8, or 1 if the block has none. It starts with "Exif" or at its TIFF header.
int ExifOrientation(FileBytes exif);

// From 0 for no ink to 255, with Pillow's rounding.
constexpr uint8_t PillowInkToRgb(int ink, int black) {
  const int product = ink * (255 - black) + 128;
  return static_cast<uint8_t>(255 - black - (((product >> 8) + product) >> 8));
}

inline std::string_view AsText(FileBytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[noreturn]] inline void Refuse(std::string_view kind, std::string_view reason) {
  throw std::runtime_error("bad " + std::string(kind) + ": " + std::string(reason));
}

inline constexpr std::string_view kCutShort = "the file is cut short";

}  // namespace twincv::io

#endif  // TWINCV_IO_CODEC_H_
