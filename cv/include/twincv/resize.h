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

// Resizes each source to the size of its destination. All share one format: grey, or RGB with or
// without alpha, which is resized like any channel. No destination may overlap a source.
Status Resize(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
              const ResizeOptions& options = {});

}  // namespace twincv

#endif  // TWINCV_RESIZE_H_
