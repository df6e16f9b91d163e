#include "cuda/warp.h"

#include <cmath>

namespace twincv::internal::cuda {
namespace {

const void* Choose(const WarpStages& stages) {
  const Reader& reader = stages.reader;
  const int taps = TapsOf(stages.interpolation);
  const int step = reader.components[0].step;
  if (reader.source_type != DataType::kU8 || taps > 4) return DirectWarpKernel(taps);
  if (reader.IsPacked() && (step == 1 ? reader.channels == 1 : step >= 3))
    return PackedWarpKernel(step, taps);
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
  int32_t& rows = launch.grid.tile_rows = kMaxTileRows;
  while (rows > fewest && int64_t{count} * across * DivideRoundingUp(size.height, rows) <
                              int64_t{multiprocessors} * kWindowTilesPerMultiprocessor)
    rows /= 2;
  return LaunchTiles(Choose(launch.stages), launch, across, size.height, count, kTileColumns,
                     stream);
}

}  // namespace

void AppendWarpKernels(std::vector<const void*>& kernels) {
  kernels.push_back(DirectWarpKernel(kMaxFilterTaps));
  for (const int taps : {1, 2, 4}) {
    kernels.insert(kernels.end(),
                   {PackedWarpKernel(1, taps), PackedWarpKernel(3, taps), PackedWarpKernel(4, taps),
                    ConvertingWarpKernel(taps), DirectWarpKernel(taps)});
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
