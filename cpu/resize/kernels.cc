#include "cpu/resize/kernels.h"

namespace twincv::internal::cpu {

extern const ResizeKernel kCopyRows, kLinearU8, kCubicLanczosU8, kNearest16And32Bit,
    kHalve16And32Bit, kAntialiasedVnni, kAntialiasedMultiplyAdd, kHorizontalPixelsU8,
    kHorizontalWholeWindows, kHorizontalPermutes, kHorizontalShuffles, kHorizontalTransposed,
    kTorchFloatResize;

namespace {

constexpr const ResizeKernel* kTable[] = {
    &kCopyRows,
    &kLinearU8,
    &kCubicLanczosU8,
    &kNearest16And32Bit,
    &kHalve16And32Bit,
    &kAntialiasedVnni,
    &kAntialiasedMultiplyAdd,
    &kHorizontalPixelsU8,
    &kHorizontalWholeWindows,
    &kHorizontalPermutes,
    &kHorizontalShuffles,
    &kHorizontalTransposed,
    &kTorchFloatResize,
};

}  // namespace

Span<const ResizeKernel* const> ResizeKernels() { return kTable; }

const ResizeKernel& ChooseKernel(const KernelChooser& chooser, const ResizeCase& which) {
  return chooser.Choose(kTable, which);
}

void ResizeBand(const ResizeKernel& kernel, const Writer& writer, ResizeJob job, int32_t begin,
                int32_t end, Workspace& workspace) {
  const int32_t width = job.target.size.width;
  RowWriter rows(workspace.simd, writer, job.reader, job.target, workspace.write);
  job.rows = job.rows.Within(begin, end);
  for (int32_t y = begin; y < end; ++y) {
    const bool sampled = job.rows.Samples(y);
    rows.Pad(0, y, sampled ? job.columns.begin : width);
    if (sampled) rows.Pad(job.columns.end, y, width - job.columns.end);
  }
  if (job.rows.begin < job.rows.end && job.columns.begin < job.columns.end)
    kernel.run(job, rows, workspace);
}

}  // namespace twincv::internal::cpu
