// Stands in for oneTBB under ThreadSanitizer: an arena is only a number of threads.
#ifndef TWINCV_TESTS_TBB_ON_THREADS_TASK_ARENA_H_
#define TWINCV_TESTS_TBB_ON_THREADS_TASK_ARENA_H_

#include <memory>
#include <utility>

namespace tbb {

inline thread_local int arena_threads = 1;

struct task_arena {
  explicit task_arena(int count) : threads(count) {}

  template <typename Function>
  auto execute(const Function& function) const {
    int outer = std::exchange(arena_threads, threads);
    const auto leave = [](const int* count) { arena_threads = *count; };
    const std::unique_ptr<int, decltype(leave)> on_return(&outer, leave);
    return function();
  }

  int threads;
};

namespace this_task_arena {

inline int max_concurrency() { return arena_threads; }

template <typename Function>
void isolate(const Function& function) {
  function();
}

}  // namespace this_task_arena
}  // namespace tbb

#endif  // TWINCV_TESTS_TBB_ON_THREADS_TASK_ARENA_H_
