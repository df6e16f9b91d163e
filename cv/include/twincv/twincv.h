// twincv: image kernels for inference, with the same bytes on every backend. Include this header.
#ifndef TWINCV_TWINCV_H_
#define TWINCV_TWINCV_H_

// IWYU pragma: begin_exports
#include "twincv/color.h"
#include "twincv/context.h"
#include "twincv/convert_tensor.h"
#include "twincv/detect.h"
#include "twincv/detections.h"
#include "twincv/geometry.h"
#include "twincv/identify.h"
#include "twincv/image.h"
#include "twincv/matrices.h"
#include "twincv/normalization.h"
#include "twincv/plan_file.h"
#include "twincv/preprocess.h"
#include "twincv/presets.h"
#include "twincv/processor.h"
#include "twincv/resize.h"
#include "twincv/segment.h"
#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/tiles.h"
#include "twincv/transforms.h"
#include "twincv/types.h"
#include "twincv/upload.h"
#include "twincv/verify.h"
#include "twincv/version.h"
#include "twincv/warp.h"
// IWYU pragma: end_exports

#endif  // TWINCV_TWINCV_H_
