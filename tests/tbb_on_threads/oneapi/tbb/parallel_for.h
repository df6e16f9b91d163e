// Stands in for oneTBB under ThreadSanitizer: every index has a thread of its own.
#ifndef TWINCV_TESTS_TBB_ON_THREADS_PARALLEL_FOR_H_
#define TWINCV_TESTS_TBB_ON_THREADS_PARALLEL_FOR_H_

#include <pthread.h>

#include <cstdlib>

#include "task_arena.h"

namespace tbb {

struct simple_partitioner {};

// With pthread_create, as std::thread would count as an allocation.
template <typename Function, typename... Ignored>
void parallel_for(int first, int end, const Function& function, const Ignored&... /*options*/) {
  if (first == end) return;
  struct Task {
    const Function& function;
    int index;
    task_arena arena;
  } task = {function, first, task_arena(arena_threads)};
  const auto run = [](void* argument) -> void* {
    const Task& own = *static_cast<const Task*>(argument);
    own.arena.execute([&] { own.function(own.index); });
    return nullptr;
  };
  pthread_t thread;
  if (pthread_create(&thread, nullptr, run, &task) != 0) std::abort();
  parallel_for(first + 1, end, function);
  pthread_join(thread, nullptr);
}

}  // namespace tbb

#endif  // TWINCV_TESTS_TBB_ON_THREADS_PARALLEL_FOR_H_
