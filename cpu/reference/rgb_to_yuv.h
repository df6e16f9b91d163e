// The definition of a conversion to 4:2:0 YUV, a block of 2x2 pixels at a time.

#ifndef TWINCV_CPU_REFERENCE_RGB_TO_YUV_H_
#define TWINCV_CPU_REFERENCE_RGB_TO_YUV_H_

#include "common/jobs/rgb_to_yuv.h"

namespace twincv::internal::reference {

void ImageToYuv(const ToYuvStages& stages, const ToYuvJob& job);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_RGB_TO_YUV_H_
