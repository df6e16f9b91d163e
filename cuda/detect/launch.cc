#include "cuda/detect/launch.h"

#include <algorithm>
#include <functional>

#include "cuda/detect/kernels.h"

namespace twincv::internal::cuda {
namespace {

cudaError_t LaunchImages(const NmsKernel& nms, DetectLaunch& launch, int32_t count, Queue& queue) {
  const DetectCall& call = launch.call;
  if (call.placements_on_host)
    std::copy_n(call.placements + launch.first_image, count, launch.placements);
  if (const cudaError_t error = queue.Clear(launch.found, count * sizeof(int32_t))) return error;
  if (call.head.rows > 0) {
    const CandidateKernel& kernel = ChooseKernel(queue.chooser, call.head);
    const Tiling tiling =
        kernel.prepare(launch, {{call.head.rows, 1}, count, queue.gpu.multiprocessors});
    if (const cudaError_t error = queue.Run({kernel.name, kernel.FunctionFor(call.head),
                                             dim3(tiling.across, count), tiling.threads, &launch}))
      return error;
  }
  return nms.launch(launch, count, queue);
}

}  // namespace

cudaError_t LaunchDetect(const DetectCall& call, Queue& queue) {
  const int64_t batch = call.results.batch;
  const size_t keys = call.head.MaxCandidates();
  const NmsKernel& nms = ChooseKernel(queue.chooser, call);
  const size_t pitch = DivideRoundingUp(nms.scratch_bytes(call), sizeof(Box)) * sizeof(Box);
  const size_t bytes = pitch + keys * sizeof(Key) + sizeof(int32_t);
  const int64_t most =
      Min<int64_t>(batch, call.placements_on_host ? kPlacementsPerLaunch : kMaxGridSide);
  const auto images = static_cast<int32_t>(
      Clamp<int64_t>(static_cast<int64_t>(kDetectScratchBytes / bytes), 1, most));
  const auto run = [&](void* scratch) {
    DetectLaunch launch = {call, 0, nullptr, nullptr, static_cast<uint8_t*>(scratch), pitch, {}};
    launch.keys = reinterpret_cast<Key*>(launch.scratch + images * pitch);
    launch.found = reinterpret_cast<int32_t*>(launch.keys + images * keys);
    cudaError_t error = cudaSuccess;
    for (; error == cudaSuccess && launch.first_image < batch; launch.first_image += images) {
      error = LaunchImages(nms, launch,
                           Min(images, static_cast<int32_t>(batch - launch.first_image)), queue);
    }
    return error;
  };
  return queue.WithScratch(images * bytes, std::ref(run));
}

}  // namespace twincv::internal::cuda
