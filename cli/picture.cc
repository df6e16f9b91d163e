#include "cli/picture.h"

#include <stdexcept>
#include <string>

namespace twincv::cli {

void CheckPictureSize(int64_t width, int64_t height) {
  if (width < 1 || height < 1 || width > kMaxSide || height > kMaxSide ||
      width * height > kMaxFilePixels) {
    throw std::runtime_error("the size is " + std::to_string(width) + "x" + std::to_string(height) +
                             "; expected sides from 1 to 2^20, and at most 2^30 pixels");
  }
}

Picture::Picture(int64_t width, int64_t height, PixelFormat pixel_format)
    : size{static_cast<int32_t>(width), static_cast<int32_t>(height)}, format(pixel_format) {
  CheckPictureSize(width, height);
  pixels = std::make_unique_for_overwrite<uint8_t[]>(bytes());
}

}  // namespace twincv::cli
