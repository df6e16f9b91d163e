// The CUDA backend. A launch carries its job in its parameters, and any scratch memory is its own
// until it is done, so no later call can disturb one that is queued or captured.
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

// These three are as described in twincv/context.h.
Status Probe();
bool HasStarted();
Result<int> CurrentDevice();

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_BACKEND_H_
