// What the library lends to twincv's io target, beyond its public API. The symbols are exported,
// and may change with any release.

#ifndef TWINCV_CV_IO_SUPPORT_H_
#define TWINCV_CV_IO_SUPPORT_H_

#include <cstdint>
#include <functional>
#include <utility>

#include "common/jobs/jpeg_planes.h"
#include "twincv/context.h"
#include "twincv/preprocess.h"

namespace twincv::io_support {

// Calls `function` with each index below `count`, on the threads of a context on the CPU.
Status ForEachIndex(Context& host, int64_t count, const std::function<void(int64_t)>& function);

// Lends `use` the context's memory, for the work that it queues. A GPU is the thread's current one
// meanwhile, and `stream` is the context's.
Status WithScratch(Context& context, size_t bytes,
                   const std::function<Status(uint8_t* memory, CudaStream stream)>& use);

Status ConvertJpegPlanes(Context& context, Span<const internal::JpegJob> jobs);

// What a plan makes of an image of one size.
struct Placed {
  Placement placement;
  Size output;
};

Result<Placed> Place(const Preprocess& plan, Size image);

// The first source row that has weight, and the one past the last.
std::pair<int32_t, int32_t> RowsRead(Interpolation interpolation, const Placement& placement);

Status CheckView(const char* name, int64_t index, const ImageView& image, Memory memory);
// The same tensor with its image_pitch filled in, if it is a valid output of that shape.
Result<TensorView> CheckTensor(const TensorView& tensor, const TensorShape& shape, Memory memory);

// The warnings that the plan's own geometry gives for these sizes.
Status ReviewSizes(const Preprocess& plan, const ImageBatch& images);

}  // namespace twincv::io_support

#endif  // TWINCV_CV_IO_SUPPORT_H_
