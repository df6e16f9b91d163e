// Resizes a band of one image's rows on one thread.

#ifndef TWINCV_CPU_RESIZE_H_
#define TWINCV_CPU_RESIZE_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/row_kernels.h"
#include "cpu/scratch.h"

namespace twincv::internal::cpu {

// Output rows in [begin, end).
void ResizeBand(const RowKernels& kernels, const Writer& writer, ResizeJob job, int32_t begin,
                int32_t end, Scratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_H_
