// The inside of a context.
#ifndef TWINCV_CV_CONTEXT_STATE_H_
#define TWINCV_CV_CONTEXT_STATE_H_

#include <memory>
#include <vector>

#include "common/backend.h"
#include "common/errors.h"
#include "common/guard.h"
#include "common/jobs/resize.h"
#include "cv/validate.h"
#include "twincv/context.h"

namespace twincv::internal {

struct ContextState {
  std::unique_ptr<Backend> backend;
  // The current call's. Kept for their capacity.
  std::vector<ResizeJob> jobs;
  std::vector<ToYuvJob> yuv_jobs;
  std::vector<WarpJob> warp_jobs;
  std::vector<RestoreJob> restore_jobs;
  std::vector<InstanceJob> instance_jobs;
  std::vector<ViewRegion> regions;

  // A context for the backend that `open` returns, or for its error.
  template <typename Open>
  static Context Make(BackendKind kind, const Open& open);

  // Runs the body of a public function on the context's state.
  template <typename Body>
  static auto Use(Context& context, const Body& body) {
    return Guard([&]() -> decltype(body(*context.state_)) {
      if (context.state_ == nullptr) return context.status();
      return body(*context.state_);
    });
  }

  // The same for an operation, whose kernels then become the context's last_kernels().
  template <typename Body>
  static auto Enter(Context& context, const Body& body) {
    if (context.state_ != nullptr) context.state_->backend->kernel_log().Clear();
    return Use(context, body);
  }

  static Backend& BackendOf(Context& context) { return *context.state_->backend; }
};

}  // namespace twincv::internal

#endif  // TWINCV_CV_CONTEXT_STATE_H_
