// The definition of Pillow's resize in float64.

#ifndef TWINCV_CPU_REFERENCE_RESIZE_FLOAT64_H_
#define TWINCV_CPU_REFERENCE_RESIZE_FLOAT64_H_

#include "common/jobs/resize_float64.h"

namespace twincv::internal::reference {

void ResizeImageInFloat64(const Float64Job& job);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_RESIZE_FLOAT64_H_
