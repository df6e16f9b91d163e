// Stands in for oneTBB under ThreadSanitizer: threads have no limit to raise.
#ifndef TWINCV_TESTS_TBB_ON_THREADS_GLOBAL_CONTROL_H_
#define TWINCV_TESTS_TBB_ON_THREADS_GLOBAL_CONTROL_H_

namespace tbb {

struct global_control {
  enum parameter { max_allowed_parallelism };
  global_control(parameter /*which*/, int /*value*/) {}
};

}  // namespace tbb

#endif  // TWINCV_TESTS_TBB_ON_THREADS_GLOBAL_CONTROL_H_
