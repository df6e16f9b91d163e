#include <png.h>

#include <stdexcept>

#include "cli/picture.h"

namespace twincv::cli {
namespace {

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
