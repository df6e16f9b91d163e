// A build without oneTBB has no threads of its own.

#include "cpu/threads/threads.h"

namespace twincv::internal::cpu {

int CountOwnThreads(int /*most*/) { return 1; }

void RunOnOwnThreads(int /*most*/, int count, const Task& task) {
  for (int i = 0; i < count; ++i) task(i);
}

}  // namespace twincv::internal::cpu
