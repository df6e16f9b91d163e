// An affine warp that only moves the image by whole pixels. Every filter then gives the pixel
// itself, so rows are copied. The margins that the move uncovers go to the general kernel.

#include <cmath>

#include "common/math/framing.h"
#include "cpu/convert/copy_rows.h"
#include "cpu/warp/kernels.h"

namespace twincv::internal::cpu {

extern const WarpKernel kGeneralWarp;

namespace {

bool CanRun(const WarpCase& which) {
  const float* m = which.job.locator.matrix;
  const auto is_whole = [](float by) { return std::abs(by) < kMaxSide && by == std::trunc(by); };
  return which.job.locator.kind == Locating::kAffine && m[0] == 1 && m[1] == 0 && m[3] == 0 &&
         m[4] == 1 && is_whole(m[2]) && is_whole(m[5]);
}

void Run(const WarpCase& which, const Rect& place, RowWriter& writer, Workspace& workspace) {
  const WarpJob& job = which.job;
  const auto dx = static_cast<int32_t>(job.locator.matrix[2]);
  const auto dy = static_cast<int32_t>(job.locator.matrix[5]);
  const Rect moved = Intersect(place, {-dx, -dy, job.size.width, job.size.height});
  if (moved.width == 0) return kGeneralWarp.run(which, place, writer, workspace);
  CopyRows(job.source, which.stages.reader, {moved, dx, dy}, writer, workspace);
  const int32_t right = moved.x + moved.width;
  const int32_t bottom = moved.y + moved.height;
  for (const Rect& margin : {Rect{place.x, place.y, place.width, moved.y - place.y},
                             Rect{place.x, moved.y, moved.x - place.x, moved.height},
                             Rect{right, moved.y, place.x + place.width - right, moved.height},
                             Rect{place.x, bottom, place.width, place.y + place.height - bottom}}) {
    if (margin.width > 0 && margin.height > 0) kGeneralWarp.run(which, margin, writer, workspace);
  }
}

}  // namespace

extern const WarpKernel kWholeShift = {
    .name = "cpu/warp/whole_shift", .can_run = CanRun, .run = Run};

}  // namespace twincv::internal::cpu
