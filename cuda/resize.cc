#include "cuda/resize.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "cuda/kernels.h"

namespace twincv::internal::cuda {
namespace {

enum class Family : uint8_t { kQuads, kTwoTaps, kSliding, kDirect, kWindows, kCopy, kPlaneCopy };

struct Choice {
  Family family;
  const void* kernel;
};

int32_t MaxTapsOf(const Route& route) { return Max(MaxTaps(route.columns), MaxTaps(route.rows)); }

bool HasPadding(const Route& route) {
  const auto [width, height] = route.target.size;
  return route.columns.end - route.columns.begin < width ||
         route.rows.end - route.rows.begin < height;
}

bool IsAligned(const ResizeJob& job, int64_t source_stride) {
  auto bits = static_cast<uintptr_t>(source_stride);
  for (int p = 0; p < kMaxPlanes; ++p)
    bits |= reinterpret_cast<uintptr_t>(job.source.planes[p]) | job.source.pitches[p];
  return bits % BytesOf(job.reader.source_type) == 0;
}

bool CopiesToPlanes(const ResizeJob& job, const ResizeLaunch& launch) {
  const Writer& writer = launch.writer;
  const uintptr_t target_bits = reinterpret_cast<uintptr_t>(job.target.data) |
                                job.target.row_pitch | job.target.plane_pitch |
                                launch.grid.target_stride;
  return job.reader.IsPacked() && !job.reader.AddsAlpha() && job.reader.depth != DataType::kI32 &&
         writer.planar && writer.step == 1 && writer.means.data == nullptr && !HasPadding(job) &&
         IsAligned(job, launch.grid.source_stride) && target_bits % BytesOf(writer.type) == 0;
}

void SetReader(const Reader& reader, ResizeLaunch& launch) {
  launch.reader = reader;
  launch.packed = reader.IsPacked();
  launch.staged_step = launch.packed ? reader.components[0].step : reader.channels;
  launch.staged_value_bytes = BytesOf(reader.depth);
  launch.staged_pixel_bytes = launch.staged_step * launch.staged_value_bytes;
}

bool HasShortPitches(const Source& source) {
  return std::ranges::all_of(source.pitches,
                             [](int64_t pitch) { return std::in_range<int32_t>(pitch); });
}

// The fastest kernel that can do the job.
Choice Choose(const ResizeJob& job, const ResizeLaunch& launch) {
  const Writer& writer = launch.writer;
  const Reader& reader = job.reader;
  const int step = reader.components[0].step;
  const bool tiles = reader.depth == DataType::kU8 && reader.inputs > 0 && step <= kMaxChannels &&
                     writer.step <= writer.channels && writer.means.data == nullptr &&
                     reader.conversion != Conversion::kBlendAlpha;
  if (job.IsUnchanged()) {
    const bool splits_chroma =
        reader.conversion == Conversion::kYuvToRgb && job.columns.SourceOf(0) % 2 != 0;
    if (tiles && reader.source_type == DataType::kU8 && !HasPadding(job) && !splits_chroma) {
      return {Family::kQuads, QuadKernel(reader.conversion)};
    }
    if (!tiles && CopiesToPlanes(job, launch)) return {Family::kPlaneCopy, PlaneCopyKernel()};
    if (!tiles || reader.AddsAlpha()) return {Family::kCopy, CopyKernel()};
  }
  if (job.arithmetic == Arithmetic::kTwoTaps) return {Family::kTwoTaps, TwoTapKernel(reader)};
  if (!HasShortPitches(job.source)) return {Family::kWindows, WindowKernel(job.arithmetic)};
  if (tiles && reader.IsPacked() && step != 2 && !job.rows_first &&
      job.arithmetic != Arithmetic::kLongSum && MaxTapsOf(job) <= kMaxSlidingTaps)
    return {Family::kSliding, SlidingKernel(job.arithmetic, step, MaxTapsOf(job))};
  if (reader.depth != DataType::kU8 && reader.conversion == Conversion::kNone &&
      MaxTapsOf(job) <= kMaxDirectTaps && IsAligned(job, launch.grid.source_stride)) {
    return {Family::kDirect, DirectKernel(reader.depth, MaxTapsOf(job))};
  }
  return {Family::kWindows, WindowKernel(job.arithmetic)};
}

struct TileHeights {
  int32_t most;
  int32_t fewest;
  int blocks_per_multiprocessor;  // They are halved until there are this many.
};

TileHeights HeightsFor(Family family, const ResizeLaunch& launch) {
  if (family == Family::kCopy) return {kCopyRows, kCopyRows, 0};
  if (family == Family::kPlaneCopy) return {kPlaneCopyRows, kPlaneCopyRows, 0};
  if (family == Family::kWindows)
    return {kWindowTileSide, kWindowWarps, kGeneralTilesPerMultiprocessor};
  if (family == Family::kSliding)
    return {kMaxSlidingRows, kRowsAtOnce, kWindowTilesPerMultiprocessor};
  if (family == Family::kDirect)
    return {launch.max_taps <= 2 ? kDirectRows : kMaxDirectRows, kRowsAtOnce,
            kWindowTilesPerMultiprocessor};
  if (launch.routing != ResizeLaunch::Routing::kListed)
    return {kMaxLoweredRows, kRowsAtOnce, kLoweredBlocksPerMultiprocessor};
  const unsigned column_bytes =
      family == Family::kQuads ? kQuadTileBytesPerColumn : kTileBytesPerColumn;
  const auto pixel_bytes =
      static_cast<unsigned>(launch.writer.channels * BytesOf(launch.writer.type));
  return {Clamp(static_cast<int>(std::bit_floor(column_bytes / pixel_bytes)), kRowsAtOnce,
                kMaxTileRows),
          kRowsAtOnce, kTilesPerMultiprocessor};
}

// `size` covers the largest of the `count` outputs.
cudaError_t Launch(Choice choice, ResizeLaunch& launch, Size size, int32_t count,
                   int multiprocessors, cudaStream_t stream) {
  const Writer& writer = launch.writer;
  int32_t across = DivideRoundingUp(size.width, kTileColumns);
  int threads = kTileColumns;
  if (choice.family == Family::kWindows) {
    across = DivideRoundingUp(size.width, kWindowTileSide);
    threads = kWindowWarps * kWarpSize;
  } else if (choice.family == Family::kCopy || choice.family == Family::kPlaneCopy) {
    across = DivideRoundingUp(size.width * (writer.planar ? 1 : writer.channels), kCopyThreads);
    threads = kCopyThreads;
  } else if (choice.family == Family::kDirect) {
    across = DivideRoundingUp(size.width * writer.step, kTileColumns) * writer.Planes();
  } else if (choice.family == Family::kQuads) {
    launch.quads = MakeQuadPlan(launch.reader, writer);
  }
  const auto [most, fewest, blocks] = HeightsFor(choice.family, launch);
  int32_t& rows = launch.grid.tile_rows = most;
  while (rows > fewest && int64_t{count} * across * DivideRoundingUp(size.height, rows) <
                              int64_t{multiprocessors} * blocks)
    rows /= 2;
  return LaunchTiles(choice.kernel, launch, across, size.height, count, threads, stream);
}

// An indirect batch's sizes are unknown here, so each arithmetic that one could need gets a launch.
bool MightNeed(Arithmetic arithmetic, Interpolation interpolation, DataType depth) {
  if (depth != DataType::kU8) return arithmetic == Arithmetic::kFloat;
  if (arithmetic == Arithmetic::kTwoTaps) return true;
  if (interpolation == Interpolation::kArea) return arithmetic != Arithmetic::kFixed;
  return arithmetic == Arithmetic::kFixed && SamplingOf(interpolation) > Sampling::kAreaGrowing;
}

cudaError_t LaunchIndirect(ResizeLaunch& launch, Size size, int32_t count, int multiprocessors,
                           cudaStream_t stream) {
  for (const Arithmetic arithmetic :
       {Arithmetic::kTwoTaps, Arithmetic::kFixed, Arithmetic::kFloat, Arithmetic::kLongSum}) {
    if (!MightNeed(arithmetic, launch.indirect.interpolation, launch.reader.depth)) continue;
    const Choice choice = arithmetic == Arithmetic::kTwoTaps
                              ? Choice{Family::kTwoTaps, TwoTapKernel(launch.reader)}
                              : Choice{Family::kWindows, WindowKernel(arithmetic)};
    if (const cudaError_t error = Launch(choice, launch, size, count, multiprocessors, stream))
      return error;
  }
  return cudaSuccess;
}

}  // namespace

std::vector<const void*> ResizeKernels() {
  using enum PixelFormat;
  std::vector<const void*> kernels = {CopyKernel(), PlaneCopyKernel(),
                                      WindowKernel(Arithmetic::kLongSum)};
  for (const PixelFormat from : {kGray, kGrayAlpha, kRgb, kRgba, kRgbPlanar, kNv12, kI420, kP010}) {
    for (const PixelFormat to :
         {kGray, from == kGrayAlpha ? from : kRgb, from == kRgba ? from : kRgb}) {
      const Reader reader = MakeReader(from, DataType::kU8, {}, to);
      kernels.insert(kernels.end(), {TwoTapKernel(reader), QuadKernel(reader.conversion)});
    }
  }
  for (const Arithmetic arithmetic : {Arithmetic::kFixed, Arithmetic::kFloat}) {
    kernels.push_back(WindowKernel(arithmetic));
    for (const int step : {1, 3, 4}) {
      kernels.insert(kernels.end(), {SlidingKernel(arithmetic, step, 1),
                                     SlidingKernel(arithmetic, step, kMaxSlidingTaps)});
    }
  }
  for (const DataType type : {DataType::kU16, DataType::kI16, DataType::kF16, DataType::kF32}) {
    for (int taps = 1; taps <= kMaxDirectTaps; taps *= 2)
      kernels.push_back(DirectKernel(type, taps));
  }
  return kernels;
}

cudaError_t LaunchResize(const ResizeCall& call, int multiprocessors, cudaStream_t stream) {
  ResizeLaunch launch = {};
  launch.writer = call.writer;
  launch.indirect = call.indirect;
  if (call.indirect.batch.images != nullptr) launch.routing = ResizeLaunch::Routing::kIndirect;
  const auto size_of = [](const ResizeJob& job) { return job.target.size; };
  const auto alike = [&](const ResizeJob& a, const ResizeJob& b) {
    return a.reader == b.reader && Choose(a, launch).kernel == Choose(b, launch).kernel;
  };
  return ForEachRun(
      call.jobs, launch.grid, size_of, alike, [&](const ResizeJob* jobs, int32_t count, Size size) {
        SetReader(jobs[0].reader, launch);
        launch.max_taps = 0;
        for (int32_t i = 0; i < (call.jobs.strided ? 1 : count); ++i)
          launch.routes[i] = static_cast<const Route&>(jobs[i]);
        if (call.indirect.batch.images != nullptr)
          return LaunchIndirect(launch, size, count, multiprocessors, stream);
        for (int32_t i = 0; i < (call.jobs.strided ? 1 : count); ++i)
          launch.max_taps = Max(launch.max_taps, MaxTapsOf(jobs[i]));
        return Launch(Choose(jobs[0], launch), launch, size, count, multiprocessors, stream);
      });
}

cudaError_t LaunchBoxCrops(const CropCall& call, int multiprocessors, cudaStream_t stream) {
  ResizeLaunch launch = {};
  SetReader(call.stages.reader, launch);
  launch.writer = call.stages.writer;
  launch.routing = ResizeLaunch::Routing::kCrops;
  launch.indirect = {{}, call.placements, call.stages.interpolation, call.rule};
  launch.crops = {};
  launch.crops.first.target = call.first;
  const auto run = [&](int32_t count) {
    return LaunchIndirect(launch, call.first.size, count, multiprocessors, stream);
  };
  return ForEachCropRun(call, launch.crops.table, launch.grid, std::ref(run));
}

}  // namespace twincv::internal::cuda
