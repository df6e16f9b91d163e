// The queue of one call on a CUDA stream. It logs each kernel, and marks the call and each launch
// with an NVTX range.

#ifndef TWINCV_CUDA_STREAM_QUEUE_H_
#define TWINCV_CUDA_STREAM_QUEUE_H_

#include "cuda/queue.h"
#include "twincv/hooks.h"

namespace twincv::internal::cuda {

class StreamQueue final : public Queue {
 public:
  StreamQueue(const char* call, cudaStream_t stream, const KernelChooser& rows, const Gpu& device,
              KernelLog& log, const ScratchAllocator& allocator);
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;
  ~StreamQueue();

  cudaError_t Run(const Launch& launch) override;
  cudaError_t Clear(void* data, size_t bytes) override;
  cudaError_t WithScratch(size_t bytes, const std::function<cudaError_t(void*)>& use) override;

 private:
  cudaStream_t stream_;
  KernelLog& log_;
  const ScratchAllocator& allocator_;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_STREAM_QUEUE_H_
