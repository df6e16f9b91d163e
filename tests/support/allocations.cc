#include "tests/support/allocations.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<int64_t> allocation_count = 0;
std::atomic<size_t> allocated_bytes = 0;
std::atomic<int64_t> failing = -1;

void* Allocate(size_t bytes, size_t alignment) {
  if (allocation_count++ == failing) throw std::bad_alloc();
  allocated_bytes += bytes;
  void* data = nullptr;
  if (posix_memalign(&data, alignment, std::max<size_t>(bytes, 1)) != 0) throw std::bad_alloc();
  return data;
}

}  // namespace

int64_t twincv::test::AllocationCount() { return allocation_count; }
size_t twincv::test::AllocatedBytes() { return allocated_bytes; }

bool twincv::test::WithAFailedAllocation(int64_t index, const std::function<void()>& function) {
  failing = allocation_count + index;
  function();
  return allocation_count > failing.exchange(-1);
}

// The array and nothrow forms call these.
void* operator new(size_t bytes) { return Allocate(bytes, alignof(std::max_align_t)); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return Allocate(bytes, std::max(static_cast<size_t>(alignment), sizeof(void*)));
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t) noexcept { std::free(data); }
void operator delete(void* data, std::align_val_t) noexcept { std::free(data); }
void operator delete(void* data, size_t, std::align_val_t) noexcept { std::free(data); }
