// Launches of the kernel that makes YUV, on the current device.

#ifndef TWINCV_CUDA_ENCODE_H_
#define TWINCV_CUDA_ENCODE_H_

#include <cuda_runtime_api.h>

#include "common/encode.h"

namespace twincv::internal::cuda {

const void* EncodeKernel();

cudaError_t LaunchEncode(const EncodeCall& call, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_ENCODE_H_
