#include "cuda/stream_queue.h"

#include <nvtx3/nvToolsExt.h>

#include "cuda/scratch.h"

namespace twincv::internal::cuda {
namespace {

nvtxDomainHandle_t Domain() {
  static const nvtxDomainHandle_t kDomain = nvtxDomainCreateA("twincv");
  return kDomain;
}

void PushRange(const char* name) {
  nvtxEventAttributes_t range = {};
  range.version = NVTX_VERSION;
  range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = name;
  nvtxDomainRangePushEx(Domain(), &range);
}

}  // namespace

StreamQueue::StreamQueue(const char* call, cudaStream_t stream, const KernelChooser& rows,
                         const Gpu& device, KernelLog& log, const ScratchAllocator& allocator)
    : Queue(rows, device), stream_(stream), log_(log), allocator_(allocator) {
  PushRange(call);
}

StreamQueue::~StreamQueue() { nvtxDomainRangePop(Domain()); }

cudaError_t StreamQueue::Run(const Launch& launch) {
  log_.Add(launch.kernel);
  void* arguments[] = {launch.parameters};
  PushRange(launch.kernel);
  const cudaError_t error = cudaLaunchKernel(launch.function, launch.blocks, launch.threads,
                                             arguments, launch.shared_bytes, stream_);
  nvtxDomainRangePop(Domain());
  return error;
}

cudaError_t StreamQueue::Clear(void* data, size_t bytes) {
  return cudaMemsetAsync(data, 0, bytes, stream_);
}

cudaError_t StreamQueue::WithScratch(size_t bytes, const std::function<cudaError_t(void*)>& use) {
  return cuda::WithScratch(allocator_, bytes, stream_, use);
}

}  // namespace twincv::internal::cuda
