// The table of resize kernels.

#ifndef TWINCV_CPU_RESIZE_KERNELS_H_
#define TWINCV_CPU_RESIZE_KERNELS_H_

#include <cstdint>

#include "common/jobs/resize.h"
#include "cpu/kernel.h"

namespace twincv::internal::cpu {

struct ResizeCase {
  const ResizeJob& job;
  const Writer& writer;
  const Simd& simd;
};

// A kernel writes every output that the job samples, of which there is at least one. The padding
// is already there.
using ResizeKernel = Kernel<ResizeCase, void(const ResizeJob&, RowWriter&, Workspace&)>;

Span<const ResizeKernel* const> ResizeKernels();
const ResizeKernel& ChooseKernel(const KernelChooser& chooser, const ResizeCase& which);

// Pads and resizes the output's rows in [begin, end).
void ResizeBand(const ResizeKernel& kernel, const Writer& writer, ResizeJob job, int32_t begin,
                int32_t end, Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_KERNELS_H_
