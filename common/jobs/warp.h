// What a backend is given for a warp or a remap, alone or inside pre-processing. It is already
// validated.

#ifndef TWINCV_COMMON_JOBS_WARP_H_
#define TWINCV_COMMON_JOBS_WARP_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/jobs/jobs.h"
#include "common/math/locator.h"
#include "common/math/read.h"
#include "common/math/write.h"

namespace twincv::internal {

struct WarpJob {
  Source source;
  Size size;  // The source's.
  Border border;
  Locator locator;
  Target target;

  TWINCV_HD void Advance(int64_t source_bytes, int64_t target_bytes) {
    source.Advance(source_bytes);
    target.data += target_bytes;
  }

  // For Border::kTransparent, whose target has the source's format and type.
  TWINCV_HD Source TargetAsSource(const Writer& writer) const {
    return {{target.data}, {target.row_pitch}, {target.size.width * writer.PixelBytes()}};
  }
};

// What a call's warps have in common. The reader never adds alpha.
struct WarpStages {
  Reader reader;
  Interpolation interpolation;
  PixelOf<float> background;  // For Border::kConstant, by the reader's channels. At 8 bits it is
                              // also the writer's fill.
  Writer writer;
};

struct WarpCall {
  WarpStages stages;
  Jobs<WarpJob> jobs;
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_WARP_H_
