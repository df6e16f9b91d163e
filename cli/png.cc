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

struct Encoder {
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { png_destroy_write_struct(&png, &info); }

  [[noreturn]] static void Fail(png_structp /*png*/, const char* message) {
    throw std::runtime_error(message);
  }

  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, Fail, nullptr);
  png_infop info = png_create_info_struct(png);
};

}  // namespace

Picture ReadPng(std::FILE* file, Alpha alpha) {
  const Decoder decoder;
  png_structp png = decoder.png;
  png_infop info = decoder.info;
  if (info == nullptr) throw std::bad_alloc();
  png_init_io(png, file);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Picture has the limits.
  png_read_info(png, info);
  const bool blends =
      alpha == Alpha::kOntoWhite && ((png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) != 0 ||
                                     png_get_valid(png, info, PNG_INFO_tRNS) != 0);
  Picture picture(png_get_image_width(png, info), png_get_image_height(png, info),
                  blends ? PixelFormat::kBgra : PixelFormat::kBgr);

  // As OpenCV: no gamma, and the high byte of 16 bits.
  png_set_expand(png);
  png_set_strip_16(png);
  if (!blends) png_set_strip_alpha(png);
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
  return TurnUpright(BlendOntoWhite(std::move(picture)), {exif, exif_bytes});
}

void WritePng(const Picture& rgb, std::FILE* file) {
  const Encoder encoder;
  png_structp png = encoder.png;
  if (encoder.info == nullptr) throw std::bad_alloc();
  png_init_io(png, file);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_compression_level(png, 3);
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_NO_FILTERS);
  png_set_IHDR(png, encoder.info, rgb.size.width, rgb.size.height, 8, PNG_COLOR_TYPE_RGB,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, encoder.info);
  png_write_chunk(png, reinterpret_cast<png_const_bytep>("tEXt"),
                  reinterpret_cast<png_const_bytep>(kPngSoftware.data()), kPngSoftware.size());
  for (int32_t y = 0; y < rgb.size.height; ++y) png_write_row(png, rgb.Row(y));
  png_write_end(png, nullptr);
}

}  // namespace twincv::cli
