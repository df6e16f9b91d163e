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
  int32_t pitches[3];        // A plane has less than 2^31 bytes.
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

// What picks a job's formula. A kernel makes it a constant.
struct JpegMode {
  bool is_gray;
  int shift_x;
  int shift_y;
  bool repeats;  // libjpeg does not blend rows that are halved to fewer than three samples.

  friend bool operator==(const JpegMode&, const JpegMode&) = default;
};

TWINCV_HD JpegMode ModeOf(const JpegJob& job) {
  return {job.planes[1] == nullptr, job.shift_x, job.shift_y,
          job.shift_x > 0 && job.size.width <= 4};
}

// libjpeg's "fancy" upsampling blends the two nearest samples 3:1 on each halved axis, and rounds
// alternate pixels up and down.
TWINCV_HD int32_t JpegChroma(const JpegJob& job, JpegMode mode, int plane, int32_t x, int32_t y) {
  const auto at = [&](int right, int below) -> int32_t {
    const int32_t row =
        Clamp((y >> mode.shift_y) + below, 0, (job.size.height - 1) >> mode.shift_y);
    const int32_t column =
        Clamp((x >> mode.shift_x) + right, 0, (job.size.width - 1) >> mode.shift_x);
    return job.planes[plane][row * job.pitches[plane] + column];
  };
  const int odd_x = x & 1;
  const int odd_y = y & 1;
  const auto column = [&](int right) { return 3 * at(right, 0) + at(right, 2 * odd_y - 1); };
  if (mode.repeats || mode.shift_x + mode.shift_y == 0) return at(0, 0);
  if (mode.shift_x == 0) return (column(0) + 1 + odd_y) >> 2;
  if (mode.shift_y == 0) return (3 * at(0, 0) + at(2 * odd_x - 1, 0) + 1 + odd_x) >> 2;
  return (3 * column(0) + column(2 * odd_x - 1) + 8 - odd_x) >> 4;
}

// Its three bytes, from the lowest. A pixel beyond the image has some value.
TWINCV_HD uint32_t JpegPixel(const JpegJob& job, JpegMode mode, int32_t x, int32_t y) {
  const int32_t luma =
      job.planes[0][Min(y, job.size.height - 1) * job.pitches[0] + Min(x, job.size.width - 1)];
  if (mode.is_gray) return luma * 0x010101;
  const auto [r, g, b] =
      YuvToRgb(luma, JpegChroma(job, mode, 1, x, y), JpegChroma(job, mode, 2, x, y), JpegMatrix());
  return (job.is_bgr ? b : r) | g << 8 | (job.is_bgr ? r : b) << 16;
}

TWINCV_HD void StoreJpegPixel(const JpegJob& job, int32_t x, int32_t y, uint32_t pixel) {
  uint8_t* out = job.target.origin + x * job.target.across + y * job.target.down;
  for (int c = 0; c < 3; ++c) out[c] = static_cast<uint8_t>(pixel >> 8 * c);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_JPEG_PLANES_H_
