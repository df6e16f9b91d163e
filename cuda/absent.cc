#include "cuda/backend.h"

namespace twincv::internal::cuda {

Result<std::unique_ptr<Backend>> Open(CUstream_st* /*stream*/, int /*device*/) {
  return Status(StatusCode::kUnavailable, "this build of twincv has no CUDA support");
}

}  // namespace twincv::internal::cuda
