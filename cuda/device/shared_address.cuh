// Shared memory by 32-bit addresses. Unlike pointers, they cost nothing to keep in shared memory.

#ifndef TWINCV_CUDA_DEVICE_SHARED_ADDRESS_CUH_
#define TWINCV_CUDA_DEVICE_SHARED_ADDRESS_CUH_

#include <cstdint>

namespace twincv::internal::cuda {

using SharedAddress = uint32_t;

__device__ __forceinline__ SharedAddress AddressOf(const void* shared) {
  return static_cast<SharedAddress>(__cvta_generic_to_shared(shared));
}

template <typename T>
__device__ __forceinline__ T& SharedAt(SharedAddress address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DEVICE_SHARED_ADDRESS_CUH_
