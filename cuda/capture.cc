#include "cuda/capture.h"

namespace twincv::internal::cuda {
namespace {

void Release(void* owner) { delete static_cast<std::shared_ptr<void>*>(owner); }

}  // namespace

cudaError_t FindCapture(cudaStream_t stream, cudaGraph_t& graph) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t error = cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph);
  if (status != cudaStreamCaptureStatusActive) graph = nullptr;
  return status == cudaStreamCaptureStatusInvalidated ? cudaErrorStreamCaptureInvalidated : error;
}

cudaError_t HoldForStream(const std::shared_ptr<void>& owner, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  if (const cudaError_t error = FindCapture(stream, graph)) return error;
  auto* held = new std::shared_ptr<void>(owner);
  cudaUserObject_t object = nullptr;
  cudaError_t error = graph == nullptr ? cudaLaunchHostFunc(stream, Release, held)
                                       : cudaUserObjectCreate(&object, held, Release, 1,
                                                              cudaUserObjectNoDestructorSync);
  if (error != cudaSuccess) {
    Release(held);
  } else if (graph != nullptr) {
    error = cudaGraphRetainUserObject(graph, object, 1, 0);
    cudaUserObjectRelease(object, 1);
  }
  return error;
}

}  // namespace twincv::internal::cuda
