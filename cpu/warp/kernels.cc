#include "cpu/warp/kernels.h"

namespace twincv::internal::cpu {

extern const WarpKernel kWholeShift, kNearestU8Warp, kGeneralWarp;

namespace {

constexpr const WarpKernel* kTable[] = {
    &kWholeShift,
    &kNearestU8Warp,
    &kGeneralWarp,
};

}  // namespace

Span<const WarpKernel* const> WarpKernels() { return kTable; }

const WarpKernel& ChooseKernel(const KernelChooser& chooser, const WarpCase& which) {
  return chooser.Choose(kTable, which);
}

void WarpBand(const WarpKernel& kernel, const WarpCase& which, int32_t begin, int32_t end,
              Workspace& workspace) {
  RowWriter writer(workspace.simd, which.stages.writer, which.stages.reader, which.job.target,
                   workspace.write);
  if (begin < end)
    kernel.run(which, {0, begin, which.job.target.size.width, end - begin}, writer, workspace);
}

}  // namespace twincv::internal::cpu
