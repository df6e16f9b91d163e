// The CUDA backend. It keeps nothing on the device: a launch carries all that it needs in its
// parameters, so no later call can disturb one that is queued or captured.
#ifndef TWINCV_CUDA_BACKEND_H_
#define TWINCV_CUDA_BACKEND_H_

#include <memory>

#include "common/backend.h"

struct CUstream_st;

namespace twincv::internal::cuda {

class StreamBackend : public Backend {
 public:
  virtual void SetStream(CUstream_st* stream) = 0;
};

// A StreamBackend, or why there can be none. A `device` of -1 is the thread's current one.
Result<std::unique_ptr<Backend>> Open(CUstream_st* stream, int device);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_BACKEND_H_
