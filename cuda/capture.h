// Working beside graph captures: the stream's own, and those of other threads.

#ifndef TWINCV_CUDA_CAPTURE_H_
#define TWINCV_CUDA_CAPTURE_H_

#include <cuda_runtime_api.h>

#include <memory>

namespace twincv::internal::cuda {

// A capture in the default mode is broken by any thread that allocates, frees or waits, unless that
// thread holds one of these.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// Sets `graph` to the one that the stream is capturing, or to null.
cudaError_t FindCapture(cudaStream_t stream, cudaGraph_t& graph);

// Keeps `owner` until the stream's earlier work is done or, if it is capturing, for as long as the
// graph or any copy or instance of it lives. CUDA's own thread then releases it.
cudaError_t HoldForStream(const std::shared_ptr<void>& owner, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CAPTURE_H_
