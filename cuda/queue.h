// Where the CUDA backend sends its work. A test stands in for it, and so sees every launch without
// a GPU.

#ifndef TWINCV_CUDA_QUEUE_H_
#define TWINCV_CUDA_QUEUE_H_

#include <cuda_runtime_api.h>
#include <cstddef>
#include <functional>

#include "common/kernel_table.h"

namespace twincv::internal::cuda {

// A bit of KernelChooser::features: int8 matrix products of 16x8x32, from sm_80 on.
inline constexpr uint32_t kByteMatrices = 1;

struct Gpu {
  int multiprocessors;
  int32_t shared_bytes;  // The most that a block can be given.
};

struct Launch {
  const char* kernel;  // The name of its row.
  const void* function;
  dim3 blocks;
  int threads;
  void* parameters;          // The function's one argument.
  int32_t shared_bytes = 0;  // Beyond those that it declares.
};

class Queue {
 public:
  Queue(const KernelChooser& rows, const Gpu& device) : chooser(rows), gpu(device) {}

  virtual cudaError_t Run(const Launch& launch) = 0;
  virtual cudaError_t Clear(void* data, size_t bytes) = 0;
  // `use` gets device memory, and queues all the work that touches it.
  virtual cudaError_t WithScratch(size_t bytes, const std::function<cudaError_t(void*)>& use) = 0;

  const KernelChooser& chooser;
  const Gpu gpu;

 protected:
  ~Queue() = default;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_QUEUE_H_
