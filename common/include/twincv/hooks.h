// What a host program can lend a context: its threads, and its memory.
#ifndef TWINCV_HOOKS_H_
#define TWINCV_HOOKS_H_

#include <cstddef>
#include <functional>

struct CUstream_st;

namespace twincv {

using CudaStream = CUstream_st*;  // The same type as cudaStream_t.

inline constexpr int kMaxPoolThreads = 1 << 12;

struct ThreadPool {
  int threads = 1;  // The most tasks that are worth running at once.
  // Calls `task` once with each index below `count`, on any threads and in any order, and returns
  // when all are done. Tasks never wait for each other, and never throw.
  std::function<void(int count, const std::function<void(int)>& task)> parallel_for;
};

// Memory that a call needs only until its work is done. A call releases its blocks before it
// returns, the last one first, so one workspace with a moving offset serves. On a GPU the work is
// then still queued: as with cudaFreeAsync, only later work on that stream may reuse a block.
struct ScratchAllocator {
  // In the context's memory, with any alignment. Null gives kOutOfMemory.
  std::function<void*(size_t bytes, CudaStream stream)> allocate;
  std::function<void(void* data, size_t bytes, CudaStream stream)> release;
};

}  // namespace twincv

#endif  // TWINCV_HOOKS_H_
