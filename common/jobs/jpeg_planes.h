// From the planes of a JPEG decoder to upright pixels, with the bytes of libjpeg-turbo.

#ifndef TWINCV_COMMON_JOBS_JPEG_PLANES_H_
#define TWINCV_COMMON_JOBS_JPEG_PLANES_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/math/color.h"
#include "common/math/orientation.h"

namespace twincv::internal {

struct JpegJob {
  const uint8_t* planes[3];  // Y, Cb and Cr. The last two are null for grey.
  int32_t pitches[3];
  Size size;
  uint8_t shift_x;  // 1 where chroma has half the size, and otherwise 0.
  uint8_t shift_y;
  bool is_bgr;
  TurnedTarget target;  // Of three bytes a pixel.
};

// libjpeg has 16 bits after the point.
TWINCV_HD constexpr YuvToRgbMatrix JpegMatrix() {
  constexpr int32_t kUnit = 1 << (kYuvBits - 16);
  return {0, 128, 65536 * kUnit, 91881 * kUnit, -22554 * kUnit, -46802 * kUnit, 116130 * kUnit,
          0, -1};
}

// libjpeg's "fancy" upsampling blends the two nearest samples 3:1 on each halved axis, and rounds
// alternate pixels up and down. It repeats the samples of rows that are halved to fewer than three.
TWINCV_HD int32_t JpegChroma(const JpegJob& job, int plane, int shift_x, int shift_y, int32_t x,
                             int32_t y) {
  const int32_t last_column = (job.size.width - 1) >> shift_x;
  const int32_t last_row = (job.size.height - 1) >> shift_y;
  const auto at = [&](int right, int below) -> int32_t {
    return job
        .planes[plane][int64_t{Clamp((y >> shift_y) + below, 0, last_row)} * job.pitches[plane] +
                       Clamp((x >> shift_x) + right, 0, last_column)];
  };
  const int odd_x = x & 1;
  const int odd_y = y & 1;
  const auto column = [&](int right) { return 3 * at(right, 0) + at(right, 2 * odd_y - 1); };
  if (shift_x == 0) return shift_y == 0 ? at(0, 0) : (column(0) + 1 + odd_y) >> 2;
  if (last_column < 2) return at(0, 0);
  if (shift_y == 0) return (3 * at(0, 0) + at(2 * odd_x - 1, 0) + 1 + odd_x) >> 2;
  return (3 * column(0) + column(2 * odd_x - 1) + 8 - odd_x) >> 4;
}

// Its three bytes, from the lowest. The shifts are the job's, apart so that they can be constants.
// A pixel beyond the image has some value.
TWINCV_HD uint32_t JpegPixel(const JpegJob& job, int shift_x, int shift_y, int32_t x, int32_t y) {
  const int32_t luma = job.planes[0][int64_t{Min(y, job.size.height - 1)} * job.pitches[0] +
                                     Min(x, job.size.width - 1)];
  if (shift_x + shift_y == 0 && job.planes[1] == nullptr) return luma * 0x010101;
  const auto [r, g, b] = YuvToRgb(luma, JpegChroma(job, 1, shift_x, shift_y, x, y),
                                  JpegChroma(job, 2, shift_x, shift_y, x, y), JpegMatrix());
  return job.is_bgr ? b | g << 8 | r << 16 : r | g << 8 | b << 16;
}

TWINCV_HD void StoreJpegPixel(const JpegJob& job, int32_t x, int32_t y, uint32_t pixel) {
  uint8_t* out = job.target.origin + x * job.target.across + y * job.target.down;
  for (int c = 0; c < 3; ++c) out[c] = static_cast<uint8_t>(pixel >> 8 * c);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_JPEG_PLANES_H_
