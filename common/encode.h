// What a backend is given to turn 8-bit pixels into 4:2:0 YUV. It is already validated.

#ifndef TWINCV_COMMON_ENCODE_H_
#define TWINCV_COMMON_ENCODE_H_

#include <cstdint>

#include "common/color.h"
#include "common/host_device.h"
#include "common/jobs.h"
#include "common/read.h"

namespace twincv::internal {

struct EncodeJob {
  Source source;
  Source target;  // Its planes are written.
  Size size;

  TWINCV_HD uint8_t* TargetAt(Component component, int32_t x, int32_t y) const {
    return const_cast<uint8_t*>(target.Row(component, y)) + component.Column(x);
  }

  TWINCV_HD void Advance(int64_t source_bytes, int64_t target_bytes) {
    source.Advance(source_bytes);
    target.Advance(target_bytes);
  }
};

struct Encoding {
  Reader reader;  // To RGB, with no conversion.
  YuvEncoder encoder;
  Component components[3];  // Of the targets.
  ChromaSampling chroma;
};

struct EncodeCall {
  Encoding encoding;
  Jobs<EncodeJob> jobs;
};

// The 2x2 block whose top-left pixel is (x, y). At an odd side's end the last pixel counts twice.
// The offsets stand for an Advance of the job.
TWINCV_HD void EncodeBlock(const Encoding& encoding, const EncodeJob& job, int32_t x, int32_t y,
                           int64_t source_offset = 0, int64_t target_offset = 0) {
  const Reader& reader = encoding.reader;
  const auto column = [&](int i) { return Min(x + i % 2, job.size.width - 1); };
  const auto row = [&](int i) { return Min(y + i / 2, job.size.height - 1); };
  Rgb pixels[4];
  for (int i = 0; i < 4; ++i) {
    const auto value = [&](int c) -> int32_t {
      const Component component = reader.components[reader.output_channel_from[c]];
      return job.source.Row(component, row(i))[source_offset + component.Column(column(i))];
    };
    pixels[i] = {value(0), value(1), value(2)};
  }
  Rgb sum = {};
  for (int i = 0; i < 4; ++i) {
    job.TargetAt(encoding.components[0], column(i), row(i))[target_offset] =
        EncodeYuv<0>(pixels[i], encoding.encoder.y);
    const Rgb counted = encoding.chroma == ChromaSampling::kMean ? pixels[i] : pixels[0];
    sum = {sum.r + counted.r, sum.g + counted.g, sum.b + counted.b};
  }
  job.TargetAt(encoding.components[1], x, y)[target_offset] = EncodeYuv<2>(sum, encoding.encoder.u);
  job.TargetAt(encoding.components[2], x, y)[target_offset] = EncodeYuv<2>(sum, encoding.encoder.v);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_ENCODE_H_
