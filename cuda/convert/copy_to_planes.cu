// Takes packed pixels of any type to planes, as from an NHWC tensor to an NCHW one. A thread has a
// pixel in each of a few rows, and loads all of their values before it uses any.

#include <cstdint>

#include "cuda/device/instructions.cuh"
#include "cuda/resize/job.cuh"

namespace twincv::internal::cuda {
namespace {

__global__ void __launch_bounds__(kCopyThreads)
    CopyToPlanes(const __grid_constant__ ResizeLaunch launch) {
  const Reader& reader = launch.reader;
  const Writer& writer = launch.writer;
  const ImageJob& job = ListedJob(launch);
  const TileBounds tile = BoundsOf(launch, kCopyThreads);
  if (static_cast<int>(threadIdx.x) >= tile.columns || tile.rows <= 0) return;
  const int32_t x = tile.x + threadIdx.x;
  const auto for_each_value = [&](const auto& function) {
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c >= writer.channels) break;
#pragma unroll
      for (int r = 0; r < kPlaneCopyRows; ++r) function(c, r);
    }
  };
  float values[kMaxChannels][kPlaneCopyRows];
  VisitType(reader.source_type, [&]<typename T>(T) {
    const int64_t pitch = job.source.pitches[0];
    const uint8_t* top = job.source.planes[0] +
                         ImageIndex(launch.grid) * launch.grid.source_stride +
                         job.rows.SourceOf(tile.y) * pitch +
                         job.columns.SourceOf(x) * reader.components[0].step * sizeof(T);
    T loaded[kMaxChannels][kPlaneCopyRows];
    for_each_value([&](int c, int r) {
      loaded[c][r] =
          LoadReadOnly<T>(top + Min(r, tile.rows - 1) * pitch +
                          reader.components[reader.output_channel_from[c]].offset * sizeof(T));
    });
    for_each_value([&](int c, int r) { values[c][r] = static_cast<float>(ToWork(loaded[c][r])); });
  });
  if (writer.normalizes)
    for_each_value([&](int c, int r) {
      values[c][r] = Normalize(values[c][r], writer.normalizers[c], writer.divides);
    });
  const Target target = TargetOf(launch);
  VisitType(writer.type, [&]<typename T>(T) {
    uint8_t* top = target.Row(0, tile.y) + x * sizeof(T);
    for_each_value([&](int c, int r) {
      if (r < tile.rows)
        StoreAligned(Saturate<T>(values[c][r]),
                     top + c * target.plane_pitch + r * target.row_pitch);
    });
  });
}

constexpr Function<ResizeLaunch> kFunctions[] = {CopyToPlanes};

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  const Writer& writer = which.writer;
  const uintptr_t target_bits = reinterpret_cast<uintptr_t>(job.target.data) |
                                job.target.row_pitch | job.target.plane_pitch |
                                which.grid.target_stride;
  return !which.indirect && job.IsUnchanged() && job.reader.IsPacked() && !job.reader.AddsAlpha() &&
         job.reader.depth != DataType::kI32 && writer.planar && writer.step == 1 &&
         writer.means.data == nullptr && writer.table == nullptr && !which.HasPadding() &&
         which.HasAlignedSource() && target_bits % BytesOf(writer.type) == 0;
}

Tiling Prepare(ResizeLaunch& /*launch*/, const LaunchSize& batch) {
  return {DivideRoundingUp(batch.size.width, kCopyThreads), kCopyThreads, kPlaneCopyRows};
}

}  // namespace

extern const ResizeKernel kCopyToPlanes = {.name = "cuda/convert/copy_to_planes",
                                           .can_run = CanRun,
                                           .functions = kFunctions,
                                           .prepare = Prepare};

}  // namespace twincv::internal::cuda
