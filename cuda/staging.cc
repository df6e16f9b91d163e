#include "cuda/staging.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "common/backend.h"
#include "cuda/capture.h"
#include "cuda/driver.h"

namespace twincv::internal::cuda {
namespace {

struct Block {
  void* data = nullptr;
  cudaEvent_t done = nullptr;  // Follows the last copy from it.
};

// Those of one CUDA context. A block is in one node for life, so giving it back cannot fail.
class Blocks {
 public:
  // Moves a block to `loan`: one that is idle, or else a new one, or else the oldest.
  void Take(std::list<Block>& loan) {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !unlent_.empty() || count_ < kStagingBlocks; });
    const auto idle = std::ranges::find_if(unlent_, [](const Block& block) {
      return block.done == nullptr || GetDriver().query_event(block.done) == CUDA_SUCCESS;
    });
    if (idle == unlent_.end() && count_ < kStagingBlocks) {
      loan.emplace_back();
      ++count_;
    } else {
      loan.splice(loan.end(), unlent_, idle != unlent_.end() ? idle : unlent_.begin());
    }
  }

  void GiveBack(std::list<Block>& loan) {
    const std::scoped_lock lock(mutex_);
    unlent_.splice(unlent_.end(), loan);
    returned_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::list<Block> unlent_;  // The oldest first.
  int count_ = 0;
};

Blocks& BlocksOf(unsigned long long context) {
  // Never destroyed, since other threads may be in a call when the process exits.
  static auto* const mutex = new std::mutex;
  static auto* const blocks = new std::map<unsigned long long, Blocks>;
  const std::scoped_lock lock(*mutex);
  return (*blocks)[context];
}

cudaError_t MakeReady(Block& block) {
  if (block.data == nullptr) {
    if (const cudaError_t error = cudaMallocHost(&block.data, kStagingBytes)) return error;
  }
  return block.done == nullptr ? cudaEventCreateWithFlags(&block.done, cudaEventDisableTiming)
                               : cudaEventSynchronize(block.done);
}

}  // namespace

cudaError_t WithStaging(cudaStream_t stream, const std::function<void(void*)>& queue) {
  const RelaxedCapture relaxed;
  unsigned long long context = 0;
  if (const cudaError_t error = CurrentContextId(context)) return error;
  Blocks& blocks = BlocksOf(context);
  std::list<Block> loan;
  blocks.Take(loan);
  const auto give_back = [&](Block* block) {
    if (block->done != nullptr) cudaEventRecord(block->done, stream);
    blocks.GiveBack(loan);
  };
  const std::unique_ptr<Block, decltype(give_back)> block(&loan.front(), give_back);
  if (const cudaError_t error = MakeReady(*block)) return error;
  queue(block->data);
  return cudaSuccess;
}

}  // namespace twincv::internal::cuda
