#include "cuda/warp/launch.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cuda/warp/kernels.h"

namespace twincv::internal::cuda {
namespace {

bool IsSteep(const Locator& locator) {
  const float* m = locator.matrix;
  return locator.HasMatrix() &&
         std::fabs(m[3]) > kSteepSlope * (locator.kind == Locating::kAffine ? 1 : std::fabs(m[8]));
}

cudaError_t LaunchJobs(WarpLaunch& launch, Span<const WarpJob> jobs, Size size, int32_t count,
                       Queue& queue) {
  // A crop's matrix is unknown here, and is often turned.
  const bool steep = jobs.empty() || std::ranges::any_of(jobs, IsSteep, &WarpJob::locator);
  launch.patch_bits = steep ? 3 : 5;
  const WarpCase which = {launch.stages, jobs};
  return LaunchRow(queue, ChooseKernel(queue.chooser, which), which, launch, size, count);
}

}  // namespace

cudaError_t LaunchWarp(const WarpCall& call, Queue& queue) {
  WarpLaunch launch = {};
  launch.stages = call.stages;
  const auto size_of = [](const WarpJob& job) { return job.target.size; };
  const auto alike = [](const WarpJob&, const WarpJob&) { return true; };
  return ForEachRun(call.jobs, launch.grid, size_of, alike,
                    [&](const WarpJob* jobs, int32_t count, Size size) {
                      const Span<const WarpJob> distinct(jobs, call.jobs.strided ? 1 : count);
                      std::ranges::copy(distinct, launch.jobs);
                      return LaunchJobs(launch, distinct, size, count, queue);
                    });
}

cudaError_t LaunchMatrixCrops(const CropCall& call, Queue& queue) {
  WarpLaunch launch = {};
  launch.is_crops = true;
  launch.stages = call.stages;
  launch.crops = {};
  launch.crops.first.target = call.first;
  const auto run = [&](int32_t count) {
    return LaunchJobs(launch, {}, call.first.size, count, queue);
  };
  return ForEachCropRun(call, launch.crops.table, launch.grid, std::ref(run));
}

}  // namespace twincv::internal::cuda
