#include <atomic>
#include <exception>
#include <stdexcept>

#include "cpu/threads/threads.h"

namespace twincv::internal::cpu {

void RunOnPool(const ThreadPool& pool, int count, const Task& task) {
  std::atomic<int> done = 0;
  std::atomic_flag has_failed;
  std::exception_ptr failure;
  const auto guarded = [&](int index) {
    if (index < 0 || index >= count) return;
    try {
      task(index);
      ++done;
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  };
  pool.parallel_for(count, std::ref(guarded));
  if (failure) std::rethrow_exception(failure);
  if (done != count) throw std::runtime_error("the thread pool did not run each task once");
}

}  // namespace twincv::internal::cpu
