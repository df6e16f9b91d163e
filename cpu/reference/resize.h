// A resize, one output pixel at a time.
#ifndef TWINCV_CPU_REFERENCE_RESIZE_H_
#define TWINCV_CPU_REFERENCE_RESIZE_H_

#include "common/jobs/resize.h"

namespace twincv::internal::reference {

void ResizeImage(const ResizeJob& job, const Writer& writer);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_RESIZE_H_
