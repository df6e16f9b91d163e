// The threads of the caller's oneTBB arena.

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>

#include "cpu/threads/quota.h"
#include "cpu/threads/threads.h"

namespace twincv::internal::cpu {
namespace {

// oneTBB sizes its default arena by the affinity mask. Under a CPU quota, the threads beyond it
// would use up the quota and be throttled in the middle of a call.
struct QuotaArena {
  const int threads = ReadCpuQuota();
  tbb::task_arena arena{std::max(threads, 1)};
};

// Null if the quota is no limit.
QuotaArena* QuotaFor(int most) {
  // Never destroyed, since other threads may be in a call when the process exits.
  static auto* const quota = new QuotaArena;
  const bool limits =
      most == 0 && quota->threads > 0 && quota->threads < tbb::this_task_arena::max_concurrency();
  return limits ? quota : nullptr;
}

}  // namespace

int CountOwnThreads(int most) {
  const QuotaArena* quota = QuotaFor(most);
  return quota != nullptr ? quota->threads : tbb::this_task_arena::max_concurrency();
}

void RunOnOwnThreads(int most, int count, const Task& task) {
  // Cancelling the caller's own tasks must not leave an output half written, and while waiting this
  // thread must not take one of them, which might use the same context.
  tbb::task_group_context group(tbb::task_group_context::isolated);
  const auto run = [&] {
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(0, count, task, tbb::simple_partitioner(), group); });
  };
  QuotaArena* quota = QuotaFor(most);
  quota != nullptr ? quota->arena.execute(run) : run();
}

}  // namespace twincv::internal::cpu
