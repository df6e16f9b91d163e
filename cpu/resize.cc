#include "cpu/resize.h"

#include "cpu/unchanged.h"

namespace twincv::internal::cpu {

void ResizeBand(const RowKernels& kernels, const Writer& writer, ResizeJob job, int32_t begin,
                int32_t end, Scratch& scratch) {
  const int32_t width = job.target.size.width;
  RowWriter rows(kernels, writer, job.reader, job.target, scratch.write);
  job.rows = job.rows.Within(begin, end);
  for (int32_t y = begin; y < end; ++y) {
    const bool sampled = job.rows.Samples(y);
    rows.Pad(0, y, sampled ? job.columns.begin : width);
    if (sampled) rows.Pad(job.columns.end, y, width - job.columns.end);
  }
  if (job.rows.begin == job.rows.end) return;
  if (job.IsUnchanged()) {
    const Rect place = {job.columns.begin, job.rows.begin, job.columns.end - job.columns.begin,
                        job.rows.end - job.rows.begin};
    CopyUnchanged(kernels, job.source, job.reader,
                  {place, job.columns.SourceOf(0), job.rows.SourceOf(0)}, rows, scratch.read,
                  scratch.runs[0]);
  } else if (job.arithmetic == Arithmetic::kTwoTaps) {
    BlendTwoTaps(kernels, job, rows, scratch.read, scratch.two_taps);
  } else if (TakesManyTaps(job)) {
    SumManyTaps(kernels, job, rows, scratch.many_taps);
  } else if (TakesPicks(job)) {
    PickValues(kernels, job, rows, scratch.picks);
  } else {
    SumWindows(kernels, job, rows, scratch.read, scratch.windows);
  }
}

}  // namespace twincv::internal::cpu
