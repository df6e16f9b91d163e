// Starts a line's way from memory to the L2 cache, without holding a register for it.

#ifndef TWINCV_CUDA_PREFETCH_CUH_
#define TWINCV_CUDA_PREFETCH_CUH_

namespace twincv::internal::cuda {

__device__ inline void PrefetchLine(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_PREFETCH_CUH_
