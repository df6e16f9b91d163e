// From host memory to a GPU, without waiting for it.
//
// `host` is a context on the CPU, whose threads fill pinned memory, and `device` is one on a GPU,
// whose stream copies from there. A process pins at most 32 MB for each GPU, and a call waits only
// while all of that is in flight. The sources may be reused as soon as a call returns. These calls
// cannot be captured in a graph. Preprocess::Run has a form with two contexts too.

#ifndef TWINCV_UPLOAD_H_
#define TWINCV_UPLOAD_H_

#include <cstddef>

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/status.h"

namespace twincv {

// Each destination is in the device's memory, and has its source's size, format and type.
Status Upload(Context& host, Context& device, const ImageBatch& sources,
              const MutableImageBatch& destinations);

Status Upload(Context& host, Context& device, const void* source, void* destination, size_t bytes);

}  // namespace twincv

#endif  // TWINCV_UPLOAD_H_
