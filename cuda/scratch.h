// Device memory for the length of one call, from blocks that the process keeps.
//
// CUDA's memory pools would do this too, but not every GPU has them, and a graph that allocates
// from one can be neither cloned nor instantiated twice. Here a captured call's block belongs to
// its graph.

#ifndef TWINCV_CUDA_SCRATCH_H_
#define TWINCV_CUDA_SCRATCH_H_

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

#include "twincv/hooks.h"

namespace twincv::internal::cuda {

// `queue` gets the memory, and queues all work that uses it on `stream`. If the allocator has
// functions, the memory is its own.
cudaError_t WithScratch(const ScratchAllocator& allocator, size_t bytes, cudaStream_t stream,
                        const std::function<cudaError_t(void*)>& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_SCRATCH_H_
