#include "cuda/backend.h"

namespace twincv::internal::cuda {

Status Probe() { return {StatusCode::kUnavailable, "this build of twincv has no CUDA support"}; }
bool HasStarted() { return false; }
Result<int> CurrentDevice() { return Probe(); }
Result<std::unique_ptr<Backend>> Open(CUstream_st* /*stream*/, int /*device*/) { return Probe(); }

}  // namespace twincv::internal::cuda
