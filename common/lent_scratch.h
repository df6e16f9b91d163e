// A block from the host program's allocator, for the length of a scope.
#ifndef TWINCV_COMMON_LENT_SCRATCH_H_
#define TWINCV_COMMON_LENT_SCRATCH_H_

#include <cstdint>
#include <memory>
#include <new>

#include "twincv/hooks.h"

namespace twincv::internal {

class LentScratch {
 public:
  LentScratch(const ScratchAllocator& allocator, size_t bytes, CudaStream stream)
      : allocator_(allocator),
        bytes_(bytes + kAlignment),
        stream_(stream),
        block_(static_cast<uint8_t*>(allocator.allocate(bytes_, stream))) {
    if (block_ == nullptr) throw std::bad_alloc();
  }
  LentScratch(const LentScratch&) = delete;
  LentScratch& operator=(const LentScratch&) = delete;
  ~LentScratch() { allocator_.release(block_, bytes_, stream_); }

  uint8_t* data() const { return block_ + -reinterpret_cast<uintptr_t>(block_) % kAlignment; }

 private:
  static constexpr size_t kAlignment = 256;  // That of cudaMalloc, on which kernels rely.

  const ScratchAllocator& allocator_;
  const size_t bytes_;
  CudaStream stream_;
  uint8_t* const block_;
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_LENT_SCRATCH_H_
