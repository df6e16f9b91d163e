// Decoding and NMS, a row and a pair at a time.

#ifndef TWINCV_CPU_REFERENCE_DETECT_H_
#define TWINCV_CPU_REFERENCE_DETECT_H_

#include <cstdint>

#include "common/cancellation.h"
#include "common/jobs/detect.h"

namespace twincv::internal::reference {

void DetectInImage(const DetectCall& call, int64_t image, Cancellation& cancellation);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_DETECT_H_
