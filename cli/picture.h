// An image in memory, and the PNG files that the command writes.
#ifndef TWINCV_CLI_PICTURE_H_
#define TWINCV_CLI_PICTURE_H_

#include <twincv/io.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string_view>

namespace twincv::cli {

// Throws if a size is beyond the limits.
void CheckPictureSize(int64_t width, int64_t height);

// Dense rows.
struct Picture {
  Picture() = default;
  Picture(int64_t width, int64_t height, PixelFormat pixel_format);

  size_t bytes() const { return ImageBytes(size, format); }
  uint8_t* Row(int64_t y) const { return pixels.get() + y * ImageBytes({size.width, 1}, format); }

  Size size;
  PixelFormat format = PixelFormat::kBgr;
  std::unique_ptr<uint8_t[]> pixels;
};

// The keyword and text of the chunk that marks a PNG file as one that twincv wrote.
inline constexpr std::string_view kPngSoftware = {"Software\0twincv", 15};

void WritePng(const Picture& rgb, std::FILE* file);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PICTURE_H_
