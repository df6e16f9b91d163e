// What twincv's own tests and benchmarks may reach inside a context.

#ifndef TWINCV_CV_INTERNAL_H_
#define TWINCV_CV_INTERNAL_H_

#include <memory>

#include "common/backend.h"
#include "twincv/context.h"

namespace twincv::internal {

// For a usable context. It lists the kernels, and its chooser takes an override.
Backend& BackendOf(Context& context);

// A context that validates and lowers calls as usual, and gives them to this backend.
Context ContextWith(BackendKind kind, std::unique_ptr<Backend> backend);

}  // namespace twincv::internal

#endif  // TWINCV_CV_INTERNAL_H_
