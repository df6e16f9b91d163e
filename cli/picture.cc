#include "cli/picture.h"

#include "cli/failure.h"

#include <libexif/exif-data.h>

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace twincv::cli {
namespace {

// 1 to 8, or 1 if the block has none.
int Orientation(Span<const uint8_t> exif) {
  std::vector<uint8_t> block = {'E', 'x', 'i', 'f', 0, 0};
  for (const uint8_t byte : exif) block.push_back(byte);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(block.data(), block.size()), exif_data_unref);
  if (data == nullptr) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  const int value = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
  return value >= 1 && value <= 8 ? value : 1;
}

}  // namespace

void CheckPictureSize(int64_t width, int64_t height) {
  if (width < 1 || height < 1 || width > kMaxSide || height > kMaxSide ||
      width * height > kMaxPixels) {
    throw std::runtime_error("the size is " + std::to_string(width) + "x" + std::to_string(height) +
                             "; expected sides from 1 to 2^20, and at most 2^30 pixels");
  }
}

Picture::Picture(int64_t width, int64_t height, PixelFormat pixel_format)
    : size{static_cast<int32_t>(width), static_cast<int32_t>(height)}, format(pixel_format) {
  CheckPictureSize(width, height);
  pixels = std::make_unique_for_overwrite<uint8_t[]>(bytes());
}

Picture BlendOntoWhite(Picture picture) {
  using enum PixelFormat;
  if (picture.format != kGrayAlpha && picture.format != kRgba && picture.format != kBgra)
    return picture;
  Picture blended(picture.size.width, picture.size.height, kBgr);
  Context context = Context::Cpu(1);
  Require(ConvertColor(context,
                       ImageView::Dense(picture.pixels.get(), picture.size, picture.format),
                       MutableImageView::Dense(blended.pixels.get(), blended.size, blended.format),
                       {.background = ChannelValues{255}}));
  return blended;
}

Picture TurnUpright(Picture picture, Span<const uint8_t> exif) {
  const int orientation = exif.empty() ? 1 : Orientation(exif);
  if (orientation == 1) return picture;
  const auto [width, height] = picture.size;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const int64_t across = from_right ? -3 : 3;
  const int64_t down = int64_t{width} * (from_bottom ? -3 : 3);
  const uint8_t* corner =
      picture.Row(from_bottom ? height - 1 : 0) + (from_right ? 3 * (width - 1) : 0);

  Picture upright(transposed ? height : width, transposed ? width : height, picture.format);
  uint8_t* out = upright.pixels.get();
  for (int64_t y = 0; y < upright.size.height; ++y) {
    for (int64_t x = 0; x < upright.size.width; ++x, out += 3) {
      std::memcpy(out, corner + (transposed ? x * down + y * across : x * across + y * down), 3);
    }
  }
  return upright;
}

}  // namespace twincv::cli
