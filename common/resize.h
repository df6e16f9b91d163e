// What a backend is given for a resize, alone or inside pre-processing. It is already validated.
#ifndef TWINCV_COMMON_RESIZE_H_
#define TWINCV_COMMON_RESIZE_H_

#include <cstdint>

#include "common/framing.h"
#include "common/host_device.h"
#include "common/image_check.h"
#include "common/read.h"
#include "common/taps.h"
#include "common/write.h"
#include "twincv/geometry.h"
#include "twincv/image.h"

namespace twincv::internal {

// One image's way through the read, sample and write stages.
struct ResizeJob {
  Source source;
  Reader reader;
  Axis columns;
  Axis rows;
  Target target;
};

TWINCV_HD ResizeJob MakeJob(const ImageView& image, const Placement& placement,
                            PixelFormat output_format, const Target& target) {
  return {MakeSource(image), MakeReader(image.format, output_format), ColumnsOf(placement),
          RowsOf(placement), target};
}

// A job with no source pixels.
TWINCV_HD ResizeJob PaddingJob(PixelFormat format, PixelFormat output_format,
                               const Target& target) {
  return {{}, MakeReader(format, output_format), {}, {}, target};
}

// Images whose views are read when the work runs.
struct IndirectImages {
  const ImageView* images = nullptr;
  Placement* placements = nullptr;  // May be null.
  PixelFormat format = {};
  Memory memory;
  FramingRule rule;
};

// Nobody is there to take an error, so an invalid view, or one whose output does not fit the
// target, gives a job of padding alone and an empty placement.
TWINCV_HD ResizeJob MakeIndirectJob(const IndirectImages& batch, int64_t index,
                                    PixelFormat output_format, const Target& target,
                                    Placement& placement) {
  const ImageView& image = batch.images[index];
  if (image.format == batch.format &&
      CheckImage(image, batch.memory).kind == ImageProblem::Kind::kNone) {
    const Framing framing = Frame(batch.rule, image.size);
    if (framing.error == FramingError::kNone && framing.output.width <= target.size.width &&
        framing.output.height <= target.size.height) {
      placement = framing.placement;
      return MakeJob(image, placement, output_format, target);
    }
  }
  placement = {};
  return PaddingJob(batch.format, output_format, target);
}

struct ResizeCall {
  Interpolation interpolation = {};
  Writer writer = {};
  int64_t count = 0;  // At least 1.
  // Host memory, valid until the backend returns: `count` jobs, or one if `strided`.
  const ResizeJob* jobs = nullptr;
  // Whether image i is the first job with its pointers moved on by i strides.
  bool strided = false;
  int64_t source_stride = 0;
  int64_t target_stride = 0;
  // If set, the call is strided and its job gives only the reader and the first target. Backends
  // for host memory never see this.
  IndirectImages indirect = {};
};

TWINCV_HD void Advance(ResizeJob& job, int64_t source_bytes, int64_t target_bytes) {
  for (const uint8_t*& plane : job.source.planes) {
    if (plane != nullptr) plane += source_bytes;
  }
  job.target.data += target_bytes;
}

inline ResizeJob JobAt(const ResizeCall& call, int64_t index) {
  if (!call.strided) return call.jobs[index];
  ResizeJob job = call.jobs[0];
  Advance(job, index * call.source_stride, index * call.target_stride);
  return job;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_RESIZE_H_
