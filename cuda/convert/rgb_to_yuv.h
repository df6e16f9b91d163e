// Conversions to 4:2:0 YUV.

#ifndef TWINCV_CUDA_CONVERT_RGB_TO_YUV_H_
#define TWINCV_CUDA_CONVERT_RGB_TO_YUV_H_

#include "common/jobs/rgb_to_yuv.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

inline constexpr char kRgbToYuvName[] = "cuda/convert/rgb_to_yuv";

const void* RgbToYuvFunction();

cudaError_t LaunchRgbToYuv(const ToYuvCall& call, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CONVERT_RGB_TO_YUV_H_
