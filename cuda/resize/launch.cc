#include "cuda/resize/launch.h"

#include <functional>
#include <utility>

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

ResizeCase CaseOf(const ResizeJob& job, const ResizeLaunch& launch, const Queue& queue,
                  int64_t images) {
  return {job,       launch.writer, launch.grid,
          queue.gpu, images,        launch.job_source != ResizeLaunch::JobSource::kListed};
}

// An indirect batch's sizes are unknown here, so each arithmetic that one could need gets a launch.
cudaError_t LaunchIndirect(ResizeLaunch& launch, const IndirectSizes& sizes, Queue& queue) {
  using enum Arithmetic;
  const Interpolation interpolation = launch.indirect.interpolation;
  ResizeJob job = {};
  job.reader = launch.reader;
  job.column_shift = IsAntialiased(SamplingOf(interpolation)) ? kPillowBits : 0;
  const ResizeCase which = CaseOf(job, launch, queue, sizes.images);
  for (const Arithmetic arithmetic : {kFixed, kTwoTaps, kFloat, kLongSum, kTorchFloat}) {
    if (!IsPossible(arithmetic, interpolation, job.reader.depth, job.reader.channels)) continue;
    job.arithmetic = arithmetic;
    const ResizeKernel& kernel = ChooseKernel(queue.chooser, which);
    if (kernel.batch != nullptr) {
      const KernelChooser others = {queue.chooser.features, {.skipped = kernel.name}};
      const auto leftovers = [&](const int32_t* done, int32_t images) {
        launch.done = done;
        const cudaError_t error =
            LaunchRow(queue, ChooseKernel(others, which), which, launch, sizes.output, images);
        launch.done = nullptr;
        return error;
      };
      return kernel.batch->run_indirect(launch, sizes, queue, std::ref(leftovers));
    }
    if (const cudaError_t error =
            LaunchRow(queue, kernel, which, launch, sizes.output, sizes.images))
      return error;
  }
  return cudaSuccess;
}

// For jobs that no BatchKernel takes. `images` counts the whole call's.
cudaError_t LaunchRuns(const Jobs<ResizeJob>& all, int64_t images, ResizeLaunch& launch,
                       Queue& queue) {
  const auto function_of = [&](const ResizeJob& job) {
    const ResizeCase which = CaseOf(job, launch, queue, images);
    return ChooseKernel(queue.chooser, which).FunctionFor(which);
  };
  const auto size_of = [](const ResizeJob& job) { return job.target.size; };
  const auto alike = [&](const ResizeJob& a, const ResizeJob& b) {
    return a.reader == b.reader && function_of(a) == function_of(b);
  };
  return ForEachRun(
      all, launch.grid, size_of, alike, [&](const ResizeJob* jobs, int32_t count, Size size) {
        SetReader(jobs[0].reader, launch);
        const int32_t distinct = all.strided ? 1 : count;
        for (int32_t i = 0; i < distinct; ++i)
          launch.jobs[i] = static_cast<const ImageJob&>(jobs[i]);
        if (launch.job_source == ResizeLaunch::JobSource::kIndirect)
          return LaunchIndirect(launch, {count, size, {kMaxSide, kMaxSide}}, queue);
        launch.max_taps = 0;
        for (int32_t i = 0; i < distinct; ++i)
          launch.max_taps = Max(launch.max_taps, CaseOf(jobs[i], launch, queue, images).MaxTaps());
        const ResizeCase which = CaseOf(jobs[0], launch, queue, images);
        return LaunchRow(queue, ChooseKernel(queue.chooser, which), which, launch, size, count);
      });
}

Size LargestFrame(const CropCall& call) {
  if (call.indirect_frames.images != nullptr) return {kMaxSide, kMaxSide};
  Size largest = {};
  for (int64_t i = 0; i < (call.frames.is_list() ? call.frames.size() : 1); ++i) {
    const Size size = call.frames[i].size;
    largest = {Max(largest.width, size.width), Max(largest.height, size.height)};
  }
  return largest;
}

}  // namespace

cudaError_t LaunchResize(const ResizeCall& call, Queue& queue) {
  const Jobs<ResizeJob>& all = call.jobs;
  ResizeLaunch launch = {};
  launch.writer = call.writer;
  launch.indirect = call.indirect;
  if (call.indirect.batch.images != nullptr) {
    launch.job_source = ResizeLaunch::JobSource::kIndirect;
    return LaunchRuns(all, all.count, launch, queue);
  }
  launch.grid.strided = all.strided;
  const auto batch_of = [&](const ResizeJob& job) {
    return job.RoundsEachPass()
               ? ChooseKernel(queue.chooser, CaseOf(job, launch, queue, all.count)).batch
               : nullptr;
  };
  const BatchKernel* batch = nullptr;
  int64_t first = 0;
  while (first < all.distinct() && (batch = batch_of(all.list[first])) == nullptr) ++first;
  if (batch == nullptr) return LaunchRuns(all, all.count, launch, queue);

  const auto takes = [&](const ResizeJob& job) { return batch_of(job) != nullptr; };
  cudaError_t error = batch->run_listed(call, std::ref(takes), queue);
  // The others are gathered, so that the order of a list does not multiply their launches.
  ResizeJob others[kJobsPerLaunch];
  int64_t count = 0;
  for (int64_t i = 0; error == cudaSuccess && i < all.distinct(); ++i) {
    if (!takes(all.list[i])) others[count++] = all.list[i];
    if (count == kJobsPerLaunch || (count > 0 && i + 1 == all.distinct()))
      error = LaunchRuns({std::exchange(count, 0), others}, all.count, launch, queue);
  }
  return error;
}

cudaError_t LaunchBoxCrops(const CropCall& call, Queue& queue) {
  ResizeLaunch launch = {};
  SetReader(call.stages.reader, launch);
  launch.writer = call.stages.writer;
  launch.job_source = ResizeLaunch::JobSource::kCrops;
  launch.indirect = {{}, call.placements, call.stages.interpolation, call.rule};
  launch.crops = {};
  launch.crops.first.target = call.first;
  const Size largest = LargestFrame(call);
  const auto run = [&](int32_t count) {
    return LaunchIndirect(launch, {count, call.first.size, largest}, queue);
  };
  return ForEachCropRun(call, launch.crops.table, launch.grid, std::ref(run));
}

}  // namespace twincv::internal::cuda
