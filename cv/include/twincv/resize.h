// Resizing alone.
#ifndef TWINCV_RESIZE_H_
#define TWINCV_RESIZE_H_

#include <optional>

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/types.h"

namespace twincv {

// The fx and fy of cv2.resize.
struct ScaleFactors {
  double x = 1;
  double y = 1;
};

// Each side times its factor, rounded half to even.
Result<Size> ScaledSize(Size size, ScaleFactors scale);

struct ResizeOptions {
  Interpolation interpolation = Interpolation::kLinear;
  // For OpenCV's filters: positions follow these factors, and not the ratio of the rounded sizes.
  // Each destination then has the ScaledSize of its source.
  std::optional<ScaleFactors> scale = std::nullopt;
};

// Resizes each source to the size of its destination. All share one type and one format, which is
// not YUV. Alpha is resized like any channel. No destination may overlap another view.
//
// A planar image of any number of channels is a strided batch of grey ones. ConvertTensor makes one
// of an interleaved image.
Status Resize(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
              const ResizeOptions& options = {});

// Pillow's resize in its modes I;16, I and F, whose sums are in float64; Resize's are in float32.
// The tensors have one channel of kU16, kI32 or kF32, and the interpolation is one of Pillow's.
Status ResizeInFloat64(Context& context, const ConstTensorView& source,
                       const TensorView& destination, Interpolation interpolation);

// Whether Pillow 12 and 13 take their two passes in another order for this resize, and so give
// other bytes with every filter but nearest.
bool PillowVersionsDiffer(Size source, Size resized);

}  // namespace twincv

#endif  // TWINCV_RESIZE_H_
