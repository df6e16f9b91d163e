// Stands in for oneTBB under ThreadSanitizer: nothing is ever cancelled.
#ifndef TWINCV_TESTS_TBB_ON_THREADS_TASK_GROUP_H_
#define TWINCV_TESTS_TBB_ON_THREADS_TASK_GROUP_H_

namespace tbb {

struct task_group_context {
  enum kind_type { isolated };
  explicit task_group_context(kind_type /*kind*/) {}
};

}  // namespace tbb

#endif  // TWINCV_TESTS_TBB_ON_THREADS_TASK_GROUP_H_
