// What a backend is given to turn 8-bit pixels into 4:2:0 YUV. It is already validated.

#ifndef TWINCV_COMMON_JOBS_RGB_TO_YUV_H_
#define TWINCV_COMMON_JOBS_RGB_TO_YUV_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/jobs/jobs.h"
#include "common/math/color.h"
#include "common/math/read.h"

namespace twincv::internal {

struct ToYuvJob {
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

struct ToYuvStages {
  Reader reader;  // To RGB, with no conversion.
  RgbToYuvMatrix matrix;
  Component components[3];  // Of the targets.
  ChromaSampling chroma;
};

struct ToYuvCall {
  ToYuvStages stages;
  Jobs<ToYuvJob> jobs;
};

// The 2x2 block whose top-left pixel is (x, y). At an odd side's end the last pixel counts twice.
// The offsets stand for an Advance of the job.
TWINCV_HD void BlockToYuv(const ToYuvStages& stages, const ToYuvJob& job, int32_t x, int32_t y,
                          int64_t source_offset = 0, int64_t target_offset = 0) {
  const Reader& reader = stages.reader;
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
    job.TargetAt(stages.components[0], column(i), row(i))[target_offset] =
        RgbToYuv<0>(pixels[i], stages.matrix.y);
    const Rgb counted = stages.chroma == ChromaSampling::kMean ? pixels[i] : pixels[0];
    sum = {sum.r + counted.r, sum.g + counted.g, sum.b + counted.b};
  }
  job.TargetAt(stages.components[1], x, y)[target_offset] = RgbToYuv<2>(sum, stages.matrix.u);
  job.TargetAt(stages.components[2], x, y)[target_offset] = RgbToYuv<2>(sum, stages.matrix.v);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_RGB_TO_YUV_H_
