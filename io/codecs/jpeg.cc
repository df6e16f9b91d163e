// JPEG, by libjpeg-turbo with the settings that Pillow and OpenCV share.

#include "io/codecs/jpeg.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

// These need <cstdio> first, and each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace twincv::io {
namespace {

// Each scan passes over the whole image, however few bytes it has. Real files have about ten.
constexpr int kMaxScans = 500;

[[noreturn]] void Fail(j_common_ptr common) {
  char message[JMSG_LENGTH_MAX];
  common->err->format_message(common, message);
  Refuse("JPEG", message);
}

bool HasOneScan(const jpeg_decompress_struct& decoder) {
  return !decoder.progressive_mode && !decoder.arith_code &&
         decoder.comps_in_scan == decoder.num_components;
}

// libjpeg only warns when it makes up pixels. A baseline file that lacks just its end marker is
// whole.
void FailIfPixelsAreLost(j_common_ptr common, int level) {
  if (level >= 0) return;
  ++common->err->num_warnings;
  const auto* decoder = reinterpret_cast<j_decompress_ptr>(common);
  const int code = common->err->msg_code;
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE ||
      code == JWRN_MUST_RESYNC ||
      (code == JWRN_JPEG_EOF && !(decoder->output_width > 0 && HasOneScan(*decoder)))) {
    Fail(common);
  }
}

void LimitScans(j_common_ptr common) {
  if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > kMaxScans)
    Refuse("JPEG", "it has more than " + std::to_string(kMaxScans) + " scans");
}

class Decoder {
 public:
  // Reads the header.
  explicit Decoder(FileBytes file) {
    info.err = jpeg_std_error(&errors_);
    errors_.error_exit = Fail;
    errors_.emit_message = FailIfPixelsAreLost;
    jpeg_create_decompress(&info);
    progress_.progress_monitor = LimitScans;
    info.progress = &progress_;
    jpeg_mem_src(&info, file.data(), file.size());
    jpeg_save_markers(&info, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info, TRUE);
  }

  // Whether its one scan has just the restart markers that are due, and then the end marker. Only
  // decoding can find other damage.
  bool LooksWhole() const {
    if (!HasOneScan(info)) return false;
    const auto units = [&](int64_t pixels, int factor) {
      const int64_t side = int64_t{DCTSIZE} * (info.num_components == 1 ? 1 : factor);
      return (pixels + side - 1) / side;
    };
    const int64_t all = units(info.image_width, info.max_h_samp_factor) *
                        units(info.image_height, info.max_v_samp_factor);
    const int64_t due = info.restart_interval == 0 ? 0 : (all - 1) / info.restart_interval;
    const std::string_view data = AsText({info.src->next_input_byte, info.src->bytes_in_buffer});
    int64_t restarts = 0;
    for (size_t at = data.find('\xFF'); at < data.size() && at + 1 < data.size();
         at = data.find('\xFF', at + 2)) {
      const auto marker = static_cast<uint8_t>(data[at + 1]);
      // Each unit takes a bit for its DC value and one to end it.
      if (marker == JPEG_EOI) return restarts == due && std::cmp_greater_equal(4 * at, all);
      if (marker != 0 && marker != JPEG_RST0 + restarts++ % 8) break;
    }
    return false;
  }

  jpeg_decompress_struct info = {};

 private:
  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr progress_ = {};
  std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner_{
      &info, jpeg_destroy_decompress};
};

// For a plain baseline file in the usual colours, which brings its own tables.
std::optional<JpegSampling> SamplingOf(const Decoder& decoder) {
  const jpeg_decompress_struct& info = decoder.info;
  const bool is_gray = info.jpeg_color_space == JCS_GRAYSCALE;
  if ((!is_gray && info.jpeg_color_space != JCS_YCbCr) || info.data_precision != 8 ||
      info.err->num_warnings > 0 || !decoder.LooksWhole())
    return std::nullopt;
  for (int c = 0; c < info.num_components; ++c) {
    const jpeg_component_info& plane = info.comp_info[c];
    if (std::max(plane.h_samp_factor, plane.v_samp_factor) > (c == 0 && !is_gray ? 2 : 1) ||
        info.cur_comp_info[c] != &plane || std::max(plane.dc_tbl_no, plane.ac_tbl_no) > 1 ||
        info.dc_huff_tbl_ptrs[plane.dc_tbl_no] == nullptr ||
        info.ac_huff_tbl_ptrs[plane.ac_tbl_no] == nullptr)
      return std::nullopt;
  }
  return JpegSampling{is_gray, static_cast<uint8_t>(info.max_h_samp_factor - 1),
                      static_cast<uint8_t>(info.max_v_samp_factor - 1)};
}

Header Inspect(FileBytes file) {
  const Decoder decoder(file);
  Header header = {decoder.info.image_width, decoder.info.image_height, 1, SamplingOf(decoder),
                   file.size() - std::min(decoder.info.src->bytes_in_buffer, file.size())};
  for (auto* marker = decoder.info.marker_list; marker != nullptr; marker = marker->next) {
    const FileBytes block(marker->data, size_t{marker->data_length});
    if (!AsText(block).starts_with("Exif")) continue;
    header.orientation = ExifOrientation(block);
    break;
  }
  return header;
}

// Both readers take the inks to be stored inverted.
void InksToRgb(const std::vector<uint8_t>& inks, ImageReader reader, uint8_t* rgb) {
  for (size_t i = 0; i < inks.size(); i += 4) {
    const int white = inks[i + 3];
    for (int c = 0; c < 3; ++c) {
      const int ink = 255 - inks[i + c];
      *rgb++ = reader == ImageReader::kPillow ? PillowInkToRgb(ink, 255 - white)
                                              : white - (ink * white >> 8);
    }
  }
}

Pixels Decode(FileBytes file, const Request& request) {
  Decoder decoder(file);
  jpeg_decompress_struct& info = decoder.info;
  const bool is_gray = info.num_components == 1;
  const bool has_inks = info.num_components == 4;
  Pixels pixels(request.size, is_gray ? PixelFormat::kGray : PixelFormat::kRgb);
  std::vector<uint8_t> inks(has_inks ? size_t{4} * request.size.width : 0);
  info.out_color_space = is_gray ? JCS_GRAYSCALE : has_inks ? JCS_CMYK : JCS_RGB;
  // Where the last rows may be missing, they are decoded to find out.
  const bool stops_early =
      request.end_row < request.size.height && (!HasOneScan(info) || decoder.LooksWhole());
  const int32_t end = stops_early ? request.end_row : request.size.height;
  jpeg_start_decompress(&info);
  if (request.first_row > 0) jpeg_skip_scanlines(&info, request.first_row);
  for (int32_t y = request.first_row; y < end; ++y) {
    uint8_t* row = has_inks ? inks.data() : pixels.Row(y);
    jpeg_read_scanlines(&info, &row, 1);
    InksToRgb(inks, request.reader, pixels.Row(y));
  }
  return pixels;
}

}  // namespace

const Codec kJpeg = {"io/codecs/jpeg", Inspect, Decode};

std::vector<uint8_t> EncodeJpeg(const Pixels& pixels, JpegSampling sampling, int quality) {
  jpeg_error_mgr errors = {};
  jpeg_compress_struct info = {};
  info.err = jpeg_std_error(&errors);
  errors.error_exit = Fail;
  const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> owner(
      &info, jpeg_destroy_compress);
  jpeg_create_compress(&info);
  uint8_t* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &data, &size);
  info.image_width = pixels.size.width;
  info.image_height = pixels.size.height;
  info.input_components = 3;
  info.in_color_space = JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, sampling.is_gray ? JCS_GRAYSCALE : JCS_YCbCr);
  jpeg_set_quality(&info, quality, TRUE);
  info.comp_info[0].h_samp_factor = 1 + sampling.shift_x;
  info.comp_info[0].v_samp_factor = 1 + sampling.shift_y;
  jpeg_start_compress(&info, TRUE);
  for (int32_t y = 0; y < pixels.size.height; ++y) {
    uint8_t* row = pixels.Row(y);
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  const std::unique_ptr<uint8_t, decltype(&std::free)> file(data, std::free);
  return {data, data + size};
}

}  // namespace twincv::io
