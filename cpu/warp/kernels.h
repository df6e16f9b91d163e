// The table of kernels for warps and remap.

#ifndef TWINCV_CPU_WARP_KERNELS_H_
#define TWINCV_CPU_WARP_KERNELS_H_

#include <cstdint>

#include "common/jobs/warp.h"
#include "cpu/kernel.h"

namespace twincv::internal::cpu {

struct WarpCase {
  const WarpStages& stages;
  const WarpJob& job;
};

// A kernel writes a rectangle of the output.
using WarpKernel = Kernel<WarpCase, void(const WarpCase&, const Rect&, RowWriter&, Workspace&)>;

Span<const WarpKernel* const> WarpKernels();
const WarpKernel& ChooseKernel(const KernelChooser& chooser, const WarpCase& which);

// Warps the output's rows in [begin, end).
void WarpBand(const WarpKernel& kernel, const WarpCase& which, int32_t begin, int32_t end,
              Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_KERNELS_H_
