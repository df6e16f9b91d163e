// Where the CPU backend's tasks run.

#ifndef TWINCV_CPU_THREADS_THREADS_H_
#define TWINCV_CPU_THREADS_THREADS_H_

#include <functional>

#include "twincv/hooks.h"

namespace twincv::internal::cpu {

using Task = std::function<void(int)>;

// The library's own threads. A build has either tbb.cc or none.cc. `most` is what Context::Cpu was
// given.
int CountOwnThreads(int most);
void RunOnOwnThreads(int most, int count, const Task& task);

// Throws what a task has thrown, or if the pool has left one out.
void RunOnPool(const ThreadPool& pool, int count, const Task& task);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_THREADS_THREADS_H_
