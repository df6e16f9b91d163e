// An image in memory, and the files that it comes from and goes to.
#ifndef TWINCV_CLI_PICTURE_H_
#define TWINCV_CLI_PICTURE_H_

#include <twincv/twincv.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string_view>

namespace twincv::cli {

inline constexpr int64_t kMaxPixels = int64_t{1} << 30;

// Throws if a file's claimed size is beyond the limits.
void CheckPictureSize(int64_t width, int64_t height);

// Dense rows. Its memory is not touched until it is filled, so a lying header costs nothing.
struct Picture {
  Picture() = default;
  Picture(int64_t width, int64_t height, PixelFormat pixel_format);

  size_t bytes() const { return ImageBytes(size, format); }
  uint8_t* Row(int64_t y) const { return pixels.get() + y * ImageBytes({size.width, 1}, format); }

  Size size;
  PixelFormat format = PixelFormat::kBgr;
  std::unique_ptr<uint8_t[]> pixels;
};

// What becomes of transparency: OpenCV drops it, and transformers may blend it onto white.
enum class Alpha : uint8_t { kDrop, kOntoWhite };

// A picture that has no alpha is returned as it is.
Picture BlendOntoWhite(Picture picture);

// Upright BGR pixels, as cv2.imread gives. These throw on a damaged or truncated file.
Picture ReadJpeg(std::FILE* file);
Picture ReadPng(std::FILE* file, Alpha alpha);

// Applies the orientation in an EXIF block, which starts at its TIFF header, to three channels.
Picture TurnUpright(Picture picture, Span<const uint8_t> exif);

// The keyword and text of the chunk that marks a PNG file as one that twincv wrote.
inline constexpr std::string_view kPngSoftware = {"Software\0twincv", 15};

void WritePng(const Picture& rgb, std::FILE* file);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PICTURE_H_
