#include "cuda/warp.h"

#include <cmath>

namespace twincv::internal::cuda {
namespace {

// Sets the launch's slots and background too.
const void* Choose(WarpLaunch& launch) {
  const auto& [reader, interpolation, background, writer] = launch.stages;
  const int taps = TapsOf(interpolation);
  const int step = reader.components[0].step;
  const bool packed = reader.IsPacked() && (step == 1 ? reader.channels == 1 : step >= 3);
  // A packed pixel's results are in the order of its values.
  const auto result_for = [&](int c) {
    return packed ? reader.components[reader.output_channel_from[c]].offset
                  : reader.output_channel_from[c];
  };
  bool unchanged = packed && writer.channels == step && writer.step == step && !writer.normalizes;
  for (int c = writer.channels - 1; c >= 0; --c) {
    launch.slots[result_for(c)] = writer.planar ? c * kTileColumns : c;
    launch.background.channel[result_for(c)] = writer.fill[c];
    unchanged = unchanged && result_for(c) == c;
  }
  for (int k = writer.channels; k < kMaxChannels; ++k) launch.slots[k] = launch.slots[0];

  if (unchanged && taps <= 2 && reader.depth == DataType::kF32 && writer.type == DataType::kF32)
    return FloatWarpKernel(step, taps);
  if (reader.source_type != DataType::kU8 || taps > 4) return DirectWarpKernel(taps);
  if (packed) return PackedWarpKernel(step, taps);
  return reader.inputs == 3 ? ConvertingWarpKernel(taps) : DirectWarpKernel(taps);
}

bool IsSteep(const WarpJob& job) {
  const float* m = job.locator.matrix;
  return job.locator.kind <= Locating::kPerspective &&
         std::fabs(m[3]) >
             kSteepSlope * (job.locator.kind == Locating::kAffine ? 1 : std::fabs(m[8]));
}

cudaError_t Launch(WarpLaunch& launch, bool steep, Size size, int32_t count, int multiprocessors,
                   cudaStream_t stream) {
  const int32_t across = DivideRoundingUp(size.width, kTileColumns);
  launch.patch_bits = steep ? 3 : 5;
  // Each thread needs a whole group of rows.
  const int32_t fewest = kRowsAtOnce * (kWarpSize >> launch.patch_bits);
  const Writer& writer = launch.stages.writer;
  const int wanted = BytesOf(launch.stages.reader.source_type) < 4 ? kMaxTileRows
                     : writer.channels == 1                        ? kGrayFloatWarpRows
                                                                   : kFloatWarpRows;
  int32_t& rows = launch.grid.tile_rows = Max(wanted, fewest);
  while (rows > fewest && int64_t{count} * across * DivideRoundingUp(size.height, rows) <
                              int64_t{multiprocessors} * kWindowTilesPerMultiprocessor)
    rows /= 2;
  return LaunchTiles(Choose(launch), launch, across, size.height, count, kTileColumns, stream);
}

}  // namespace

void AppendWarpKernels(std::vector<const void*>& kernels) {
  kernels.push_back(DirectWarpKernel(kMaxFilterTaps));
  for (const int taps : {1, 2, 4}) {
    kernels.insert(kernels.end(), {ConvertingWarpKernel(taps), DirectWarpKernel(taps)});
    for (const int step : {1, 3, 4})
      kernels.insert(kernels.end(),
                     {PackedWarpKernel(step, taps), FloatWarpKernel(step, Min(taps, 2))});
  }
}

cudaError_t LaunchWarp(const WarpCall& call, int multiprocessors, cudaStream_t stream) {
  WarpLaunch launch = {};
  launch.stages = call.stages;
  const auto size_of = [](const WarpJob& job) { return job.target.size; };
  const auto alike = [](const WarpJob&, const WarpJob&) { return true; };
  return ForEachRun(call.jobs, launch.grid, size_of, alike,
                    [&](const WarpJob* jobs, int32_t count, Size size) {
                      bool steep = false;
                      for (int32_t i = 0; i < (call.jobs.strided ? 1 : count); ++i) {
                        launch.jobs[i] = jobs[i];
                        steep = steep || IsSteep(jobs[i]);
                      }
                      return Launch(launch, steep, size, count, multiprocessors, stream);
                    });
}

cudaError_t LaunchAffineCrops(const CropCall& call, int multiprocessors, cudaStream_t stream) {
  WarpLaunch launch = {};
  launch.is_crops = true;
  launch.stages = call.stages;
  launch.crops = {};
  launch.crops.first.target = call.first;
  const auto run = [&](int32_t count) {
    return Launch(launch, true, call.first.size, count, multiprocessors, stream);
  };
  return ForEachCropRun(call, launch.crops.table, launch.grid, std::ref(run));
}

}  // namespace twincv::internal::cuda
