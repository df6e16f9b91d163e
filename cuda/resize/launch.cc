#include "cuda/resize/launch.h"

#include <functional>

#include "cuda/resize/kernels.h"

namespace twincv::internal::cuda {
namespace {

void SetReader(const Reader& reader, ResizeLaunch& launch) {
  launch.reader = reader;
  launch.packed = reader.IsPacked();
  launch.shared_step = launch.packed ? reader.components[0].step : reader.channels;
  launch.shared_value_bytes = BytesOf(reader.depth);
  launch.shared_pixel_bytes = launch.shared_step * launch.shared_value_bytes;
}

// An indirect batch's sizes are unknown here, so each arithmetic that one could need gets a launch.
cudaError_t LaunchIndirect(ResizeLaunch& launch, Size size, int32_t count, Queue& queue) {
  using enum Arithmetic;
  ResizeJob job = {};
  job.reader = launch.reader;
  for (const Arithmetic arithmetic : {kTwoTaps, kFixed, kFloat, kLongSum}) {
    if (!IsPossible(arithmetic, launch.indirect.interpolation, job.reader.depth,
                    job.reader.channels))
      continue;
    job.arithmetic = arithmetic;
    const ResizeCase which = {job, launch.writer, launch.grid, true};
    if (const cudaError_t error =
            LaunchRow(queue, ChooseKernel(queue.chooser, which), which, launch, size, count))
      return error;
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t LaunchResize(const ResizeCall& call, Queue& queue) {
  ResizeLaunch launch = {};
  launch.writer = call.writer;
  launch.indirect = call.indirect;
  if (call.indirect.batch.images != nullptr) launch.job_source = ResizeLaunch::JobSource::kIndirect;
  const auto case_of = [&](const ResizeJob& job) {
    return ResizeCase{job, launch.writer, launch.grid, false};
  };
  const auto function_of = [&](const ResizeJob& job) {
    return ChooseKernel(queue.chooser, case_of(job)).FunctionFor(case_of(job));
  };
  const auto size_of = [](const ResizeJob& job) { return job.target.size; };
  const auto alike = [&](const ResizeJob& a, const ResizeJob& b) {
    return a.reader == b.reader && function_of(a) == function_of(b);
  };
  return ForEachRun(
      call.jobs, launch.grid, size_of, alike, [&](const ResizeJob* jobs, int32_t count, Size size) {
        SetReader(jobs[0].reader, launch);
        const int32_t distinct = call.jobs.strided ? 1 : count;
        for (int32_t i = 0; i < distinct; ++i)
          launch.jobs[i] = static_cast<const ImageJob&>(jobs[i]);
        if (call.indirect.batch.images != nullptr)
          return LaunchIndirect(launch, size, count, queue);
        launch.max_taps = 0;
        for (int32_t i = 0; i < distinct; ++i)
          launch.max_taps = Max(launch.max_taps, case_of(jobs[i]).MaxTaps());
        const ResizeCase which = case_of(jobs[0]);
        return LaunchRow(queue, ChooseKernel(queue.chooser, which), which, launch, size, count);
      });
}

cudaError_t LaunchBoxCrops(const CropCall& call, Queue& queue) {
  ResizeLaunch launch = {};
  SetReader(call.stages.reader, launch);
  launch.writer = call.stages.writer;
  launch.job_source = ResizeLaunch::JobSource::kCrops;
  launch.indirect = {{}, call.placements, call.stages.interpolation, call.rule};
  launch.crops = {};
  launch.crops.first.target = call.first;
  const auto run = [&](int32_t count) {
    return LaunchIndirect(launch, call.first.size, count, queue);
  };
  return ForEachCropRun(call, launch.crops.table, launch.grid, std::ref(run));
}

}  // namespace twincv::internal::cuda
