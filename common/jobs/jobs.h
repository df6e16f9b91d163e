// A call's work, as a job for each image.

#ifndef TWINCV_COMMON_JOBS_JOBS_H_
#define TWINCV_COMMON_JOBS_JOBS_H_

#include <cstdint>

namespace twincv::internal {

// Job::Advance moves a job's sources and its targets on by so many bytes.
template <typename Job>
struct Jobs {
  int64_t count = 0;  // At least 1.
  // Host memory, valid until the backend returns: `count` jobs, or one if `strided`.
  const Job* list = nullptr;
  // Whether image i is the first job with its pointers moved on by i strides.
  bool strided = false;
  int64_t source_stride = 0;
  int64_t target_stride = 0;

  int64_t distinct() const { return strided ? 1 : count; }

  Job operator[](int64_t index) const {
    if (!strided) return list[index];
    Job job = list[0];
    job.Advance(index * source_stride, index * target_stride);
    return job;
  }
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_JOBS_H_
