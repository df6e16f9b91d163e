// Pinned host memory on its way to a GPU, from a few blocks that the process keeps.
//
// While one block is being copied the next is filled. Once all are in flight, a call waits for the
// oldest, which bounds both the memory and how far the host runs ahead.

#ifndef TWINCV_CUDA_STAGING_H_
#define TWINCV_CUDA_STAGING_H_

#include <cuda_runtime_api.h>

#include <functional>

namespace twincv::internal::cuda {

inline constexpr int kStagingBlocks = 8;

// `queue` gets kStagingBytes, fills them, and queues all copies from them on `stream`.
cudaError_t WithStaging(cudaStream_t stream, const std::function<void(void*)>& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_STAGING_H_
