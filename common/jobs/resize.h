// What a backend is given for a resize, alone or inside pre-processing. It is already validated.
//
// A conversion of colour or of a tensor is a resize that leaves the size unchanged. Only then may a
// reader add alpha, have no inputs or read int8, int32 or bfloat16, or a writer have means or a
// step beyond its channels.

#ifndef TWINCV_COMMON_JOBS_RESIZE_H_
#define TWINCV_COMMON_JOBS_RESIZE_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/image_check.h"
#include "common/jobs/jobs.h"
#include "common/math/framing.h"
#include "common/math/read.h"
#include "common/math/sampler.h"
#include "common/math/write.h"
#include "twincv/geometry.h"
#include "twincv/image.h"

namespace twincv::internal {

// The resize of one image. A ResizeJob adds how its pixels are read.
struct ImageJob : Sampler {
  Source source;
  Target target;

  TWINCV_HD void Advance(int64_t source_bytes, int64_t target_bytes) {
    source.Advance(source_bytes);
    target.data += target_bytes;
  }
};

struct ResizeJob : ImageJob {
  Reader reader;
};

TWINCV_HD ImageJob MakeImageJob(const Source& source, const Reader& reader,
                                Interpolation interpolation, const Placement& placement,
                                const Target& target) {
  return {MakeSampler(interpolation, placement, reader.depth, reader.channels), source, target};
}

// Images whose views are read when the work runs.
struct IndirectImages {
  IndirectBatch batch = {};
  Placement* placements = nullptr;  // May be null.
  Interpolation interpolation = {};
  FramingRule rule;
};

// One view of an indirect batch, or null if it is invalid.
TWINCV_HD const ImageView* ValidView(const IndirectBatch& batch, int64_t index) {
  const ImageView& image = batch.images[index];
  const bool valid = image.format == batch.format && image.type == batch.type &&
                     image.yuv == batch.yuv &&
                     CheckImage(image, batch.memory).kind == ImageProblem::Kind::kNone;
  return valid ? &image : nullptr;
}

// Resizes `part` of an image as if it were the whole. This may run on a GPU, which cannot report an
// error. So a null image, an empty part or an output that does not fit the target gives a job that
// only pads, and an empty placement.
TWINCV_HD ImageJob MakeJobOrPadding(const ImageView* image, const Rect& part,
                                    const FramingRule& rule, Interpolation interpolation,
                                    const Reader& reader, const Target& target,
                                    Placement& placement) {
  if (image != nullptr && part.width > 0) {
    const Framing framing = Frame(rule, part.size());
    if (framing.error == FramingError::kNone && framing.output.width <= target.size.width &&
        framing.output.height <= target.size.height) {
      placement = PlacedWithin(part, framing.placement);
      return MakeImageJob(MakeSource(*image), reader, interpolation, placement, target);
    }
  }
  placement = {};
  constexpr Rect kPixel = {0, 0, 1, 1};
  return MakeImageJob({}, reader, Interpolation::kNearest, {kPixel, kPixel, {}}, target);
}

TWINCV_HD Rect Whole(Size size) { return {0, 0, size.width, size.height}; }

struct ResizeCall {
  Writer writer = {};
  Jobs<ResizeJob> jobs = {};
  // If it has images, the call is strided and its job gives only the reader and the first target.
  // Backends for host memory never see this.
  IndirectImages indirect = {};
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_RESIZE_H_
