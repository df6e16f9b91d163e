#include <png.h>

#include <stdexcept>
#include <string>

#include "cli/picture.h"

namespace twincv::cli {
namespace {

struct Decoder {
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

  [[noreturn]] static void Fail(png_structp png, const char* message) {
    auto* file = static_cast<std::FILE*>(png_get_io_ptr(png));
    const bool ended = file != nullptr && std::feof(file) != 0;
    throw std::runtime_error(std::string("bad PNG: ") +
                             (ended ? "the file is cut short" : message));
  }

  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, Fail, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
};

}  // namespace

Picture ReadPng(std::FILE* file) {
  const Decoder decoder;
  png_structp png = decoder.png;
  png_infop info = decoder.info;
  if (info == nullptr) throw std::bad_alloc();
  png_init_io(png, file);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Picture has the limits.
  png_read_info(png, info);
  Picture picture(png_get_image_width(png, info), png_get_image_height(png, info),
                  PixelFormat::kBgr);

  // As OpenCV: no gamma, alpha dropped rather than blended, and the high byte of 16 bits.
  png_set_expand(png);
  png_set_strip_16(png);
  png_set_strip_alpha(png);
  png_set_gray_to_rgb(png);
  png_set_bgr(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  for (int pass = 0; pass < passes; ++pass) {
    for (int32_t y = 0; y < picture.size.height; ++y) png_read_row(png, picture.Row(y), nullptr);
  }
  png_read_end(png, info);

  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, info, &exif_bytes, &exif);
  return TurnUpright(std::move(picture), {exif, exif_bytes});
}

void WritePng(const Picture& rgb, std::FILE* file) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = rgb.size.width;
  image.height = rgb.size.height;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  if (png_image_write_to_stdio(&image, file, 0, rgb.pixels.get(), 0, nullptr) == 0) {
    throw std::runtime_error(image.message);
  }
}

}  // namespace twincv::cli
