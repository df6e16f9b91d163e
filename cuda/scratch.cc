#include "cuda/scratch.h"

#include <atomic>
#include <bit>
#include <list>
#include <mutex>

#include "common/host_device.h"
#include "common/lent_scratch.h"
#include "cuda/capture.h"
#include "cuda/driver.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {
namespace {

// Unlike handles, CUDA's ids of contexts and streams are never used twice.
using Id = unsigned long long;
constexpr Id kNoStream = ~Id{0};

struct Block {
  Id context = 0;
  void* data = nullptr;
  size_t bytes = 0;
  std::atomic<bool> taken = false;  // By a call that is being queued, or by a graph.
  Id stream = kNoStream;            // Of the last use,
  cudaEvent_t done = nullptr;       // which this follows.

  // Work on one stream runs in order, so it need not be done yet.
  bool IsFree(Id in_context, Id for_stream) const {
    return context == in_context && !taken &&
           ((stream == for_stream && stream != kNoStream) ||
            GetDriver().query_event(done) == CUDA_SUCCESS);
  }
};

class Blocks {
 public:
  // The smallest free block that is large enough, or a new one.
  cudaError_t Take(size_t bytes, Id stream, Block*& best) {
    Id context = 0;
    if (const cudaError_t error = CurrentContextId(context)) return error;
    const std::scoped_lock lock(mutex_);
    best = nullptr;
    for (Block& block : blocks_) {
      if (block.bytes >= bytes && (best == nullptr || block.bytes < best->bytes) &&
          block.IsFree(context, stream))
        best = &block;
    }
    if (best == nullptr) {
      if (const cudaError_t error = Add(context, bytes)) return error;
      best = &blocks_.back();
    }
    best->taken = true;
    return cudaSuccess;
  }

 private:
  // Sizes are rounded up, so that growing jobs leave few small blocks behind.
  cudaError_t Add(Id context, size_t bytes) {
    std::list<Block> added(1);
    Block& block = added.front();
    block.context = context;
    block.bytes = Min(std::bit_ceil(bytes),
                      DivideRoundingUp(bytes, kDetectScratchBytes) * kDetectScratchBytes);
    cudaError_t error = cudaMalloc(&block.data, block.bytes);
    if (error == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      FreeIdle(context);
      error = cudaMalloc(&block.data, block.bytes);
    }
    if (error == cudaSuccess) error = cudaEventCreateWithFlags(&block.done, cudaEventDisableTiming);
    if (error == cudaSuccess) {
      blocks_.splice(blocks_.end(), added);
    } else if (block.data != nullptr) {
      cudaFree(block.data);
    }
    return error;
  }

  void FreeIdle(Id context) {
    blocks_.remove_if([&](const Block& block) {
      if (!block.IsFree(context, kNoStream)) return false;
      cudaFree(block.data);
      cudaEventDestroy(block.done);
      return true;
    });
  }

  std::mutex mutex_;
  std::list<Block> blocks_;
};

void GiveBack(void* block) { static_cast<Block*>(block)->taken = false; }

}  // namespace

cudaError_t WithScratch(const ScratchAllocator& allocator, size_t bytes, cudaStream_t stream,
                        const std::function<cudaError_t(void*)>& queue) {
  if (allocator.allocate) return queue(LentScratch(allocator, bytes, stream).data());
  // Never destroyed, since graphs may give blocks back while the process exits.
  static auto* const blocks = new Blocks;
  const RelaxedCapture relaxed;
  cudaGraph_t graph = nullptr;
  Id id = kNoStream;
  cudaError_t error = FindCapture(stream, graph);
  if (error == cudaSuccess && graph == nullptr) error = cudaStreamGetId(stream, &id);
  Block* block = nullptr;
  if (error == cudaSuccess) error = blocks->Take(bytes, id, block);
  if (error != cudaSuccess) return error;
  block->stream = id;
  if (graph != nullptr) {
    const std::shared_ptr<void> loan(block, GiveBack);
    error = HoldForStream(loan, stream);
    return error != cudaSuccess ? error : queue(block->data);
  }
  const std::unique_ptr<void, void (*)(void*)> loan(block, GiveBack);
  error = queue(block->data);
  const cudaError_t recorded = cudaEventRecord(block->done, stream);
  return error != cudaSuccess ? error : recorded;
}

}  // namespace twincv::internal::cuda
