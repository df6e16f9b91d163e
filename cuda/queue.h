// Where the CUDA backend sends its work. A test stands in for it, and so sees every launch without
// a GPU.

#ifndef TWINCV_CUDA_QUEUE_H_
#define TWINCV_CUDA_QUEUE_H_

#include <cuda_runtime_api.h>
#include <cstddef>
#include <functional>

#include "common/kernel_table.h"

namespace twincv::internal::cuda {

struct Launch {
  const char* kernel;  // The name of its row.
  const void* function;
  dim3 blocks;
  int threads;
  void* parameters;  // The function's one argument.
};

class Queue {
 public:
  Queue(const KernelChooser& rows, int count) : chooser(rows), multiprocessors(count) {}

  virtual cudaError_t Run(const Launch& launch) = 0;
  virtual cudaError_t Clear(void* data, size_t bytes) = 0;
  // `use` gets device memory, and queues all the work that touches it.
  virtual cudaError_t WithScratch(size_t bytes, const std::function<cudaError_t(void*)>& use) = 0;

  const KernelChooser& chooser;
  const int multiprocessors;

 protected:
  ~Queue() = default;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_QUEUE_H_
