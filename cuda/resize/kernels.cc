#include "cuda/resize/kernels.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace twincv::internal::cuda {

extern const ResizeKernel kCopyU8, kCopyToPlanes, kLinearU8, kGeneralCopy, kTensorCoresU8,
    kShortFilterU8, kShortFilter16And32Bit, kTorchFloatResize, kGeneralResize;

namespace {

constexpr const ResizeKernel* kTable[] = {
    &kCopyU8,        &kCopyToPlanes,          &kLinearU8,         &kGeneralCopy,   &kTensorCoresU8,
    &kShortFilterU8, &kShortFilter16And32Bit, &kTorchFloatResize, &kGeneralResize,
};

}  // namespace

Span<const ResizeKernel* const> ResizeKernels() { return kTable; }

const ResizeKernel& ChooseKernel(const KernelChooser& chooser, const ResizeCase& which) {
  return chooser.Choose(kTable, which);
}

bool ResizeCase::HasPadding() const {
  const auto [width, height] = job.target.size;
  return job.columns.end - job.columns.begin < width || job.rows.end - job.rows.begin < height;
}

bool ResizeCase::HasAlignedSource() const {
  auto bits = static_cast<uintptr_t>(grid.source_stride);
  for (int p = 0; p < kMaxPlanes; ++p)
    bits |= reinterpret_cast<uintptr_t>(job.source.planes[p]) | job.source.pitches[p];
  return bits % BytesOf(job.reader.source_type) == 0;
}

bool ResizeCase::HasShortPitches() const {
  return std::ranges::all_of(job.source.pitches,
                             [](int64_t pitch) { return std::in_range<int32_t>(pitch); });
}

bool ResizeCase::FitsByteTile() const {
  const Reader& reader = job.reader;
  return reader.depth == DataType::kU8 && reader.inputs > 0 &&
         reader.components[0].step <= kMaxChannels &&
         reader.conversion != Conversion::kBlendAlpha && writer.step <= writer.channels &&
         writer.means.data == nullptr;
}

Tiling ByteTiling(const Writer& writer, Size size, unsigned column_bytes) {
  const auto pixel_bytes = static_cast<unsigned>(writer.channels * BytesOf(writer.type));
  return {DivideRoundingUp(size.width, kTileColumns), kTileColumns,
          Clamp(static_cast<int>(std::bit_floor(column_bytes / pixel_bytes)), kRowsAtOnce,
                kMaxTileRows),
          kRowsAtOnce, kTilesPerMultiprocessor};
}

}  // namespace twincv::internal::cuda
