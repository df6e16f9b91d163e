// Resizing alone.
#ifndef TWINCV_RESIZE_H_
#define TWINCV_RESIZE_H_

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv {

struct ResizeOptions {
  Interpolation interpolation = Interpolation::kLinear;
};

// Resizes each source to the size of its destination. All share one type and one format, which is
// not YUV. Alpha is resized like any channel. No destination may overlap another view.
//
// A planar image of any number of channels is a strided batch of grey ones.
Status Resize(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
              const ResizeOptions& options = {});

}  // namespace twincv

#endif  // TWINCV_RESIZE_H_
