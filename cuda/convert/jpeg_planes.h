// From the planes of a hardware JPEG decoder to upright pixels.

#ifndef TWINCV_CUDA_CONVERT_JPEG_PLANES_H_
#define TWINCV_CUDA_CONVERT_JPEG_PLANES_H_

#include "common/jobs/jpeg_planes.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

inline constexpr char kJpegPlanesName[] = "cuda/convert/jpeg_planes";

const void* JpegPlanesFunction();

cudaError_t LaunchJpegPlanes(const Span<const JpegJob>& jobs, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CONVERT_JPEG_PLANES_H_
