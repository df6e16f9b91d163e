// Warps, a pixel at a time.

#ifndef TWINCV_CPU_REFERENCE_WARP_H_
#define TWINCV_CPU_REFERENCE_WARP_H_

#include "common/jobs/warp.h"

namespace twincv::internal::reference {

void WarpImage(const WarpStages& stages, const WarpJob& job);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_WARP_H_
