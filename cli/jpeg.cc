#include "cli/picture.h"

// These need <cstdio> first, and each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace twincv::cli {
namespace {

[[noreturn]] void Fail(j_common_ptr decoder) {
  char message[JMSG_LENGTH_MAX];
  decoder->err->format_message(decoder, message);
  throw std::runtime_error(std::string("bad JPEG: ") + message);
}

// libjpeg only warns when it makes up pixels. A baseline file that lacks just its end marker is
// whole.
void FailIfPixelsAreLost(j_common_ptr common, int level) {
  if (level >= 0) return;
  const auto* decoder = reinterpret_cast<j_decompress_ptr>(common);
  const int code = common->err->msg_code;
  const bool single_scan = decoder->output_width > 0 && !decoder->progressive_mode &&
                           !decoder->arith_code &&
                           decoder->comps_in_scan == decoder->num_components;
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE ||
      code == JWRN_MUST_RESYNC || (code == JWRN_JPEG_EOF && !single_scan)) {
    Fail(common);
  }
}

Span<const uint8_t> FindExif(const jpeg_decompress_struct& decoder) {
  constexpr size_t kPrefix = 6;
  for (auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    if (marker->data_length > kPrefix && std::memcmp(marker->data, "Exif\0", kPrefix) == 0) {
      return {marker->data + kPrefix, marker->data_length - kPrefix};
    }
  }
  return {};
}

// With OpenCV's rounding. The inks are stored inverted.
void CmykToBgr(const std::vector<uint8_t>& inks, uint8_t* bgr) {
  for (size_t i = 0; i < inks.size(); i += 4) {
    const int black = inks[i + 3];
    for (int c = 2; c >= 0; --c) *bgr++ = black - ((255 - inks[i + c]) * black >> 8);
  }
}

}  // namespace

Picture ReadJpeg(std::FILE* file) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = Fail;
  errors.emit_message = FailIfPixelsAreLost;
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner(
      &decoder, jpeg_destroy_decompress);
  jpeg_create_decompress(&decoder);
  jpeg_stdio_src(&decoder, file);
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&decoder, TRUE);

  Picture picture(decoder.image_width, decoder.image_height, PixelFormat::kBgr);
  const bool cmyk = decoder.num_components == 4;
  std::vector<uint8_t> inks(cmyk ? size_t{4} * picture.size.width : 0);
  decoder.out_color_space = cmyk ? JCS_CMYK : JCS_EXT_BGR;
  jpeg_start_decompress(&decoder);
  for (int32_t y = 0; y < picture.size.height; ++y) {
    uint8_t* row = cmyk ? inks.data() : picture.Row(y);
    jpeg_read_scanlines(&decoder, &row, 1);
    CmykToBgr(inks, picture.Row(y));
  }
  return TurnUpright(std::move(picture), FindExif(decoder));
}

}  // namespace twincv::cli
