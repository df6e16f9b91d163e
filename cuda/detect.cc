#include "cuda/detect.h"

#include <algorithm>

#include "cuda/launch.h"
#include "cuda/scratch.h"

namespace twincv::internal::cuda {
namespace {

cudaError_t LaunchImages(DetectLaunch& launch, int32_t count, cudaStream_t stream) {
  const DetectCall& call = launch.call;
  const Head& head = call.head;
  if (call.placements_on_host)
    std::copy_n(call.placements + launch.first_image, count, launch.placements);
  if (const cudaError_t error = cudaMemsetAsync(launch.found, 0, count * sizeof(int32_t), stream))
    return error;
  void* arguments[] = {&launch};
  if (head.rows > 0) {
    const bool within_rows =
        head.field_stride == BytesOf(head.type) && head.classes >= kClassesForAWarp;
    const dim3 blocks(DivideRoundingUp(head.rows, kDecodeThreads), count);
    if (const cudaError_t error = cudaLaunchKernel(DecodeKernel(within_rows, head.type), blocks,
                                                   kDecodeThreads, arguments, 0, stream))
      return error;
  }
  return cudaLaunchKernel(NmsKernel(), count, kSortedKeys, arguments, 0, stream);
}

}  // namespace

void AppendDetectKernels(std::vector<const void*>& kernels) {
  kernels.push_back(NmsKernel());
  for (const DataType type : {DataType::kF32, DataType::kF16, DataType::kBF16})
    kernels.insert(kernels.end(), {DecodeKernel(false, type), DecodeKernel(true, type)});
}

cudaError_t LaunchDetect(const DetectCall& call, cudaStream_t stream) {
  const int64_t batch = call.results.batch;
  const size_t keys = call.head.MaxCandidates();
  const size_t bytes = keys * sizeof(Key) + call.MaxBlockers() * sizeof(Blocker) + sizeof(int32_t);
  const int64_t most =
      Min<int64_t>(batch, call.placements_on_host ? kPlacementsPerLaunch : kMaxGridSide);
  const auto images = static_cast<int32_t>(
      Clamp<int64_t>(static_cast<int64_t>(kDetectScratchBytes / bytes), 1, most));
  const auto queue = [&](void* scratch) {
    DetectLaunch launch = {call, 0, nullptr, static_cast<Key*>(scratch), nullptr, {}};
    launch.found = reinterpret_cast<int32_t*>(launch.keys + images * keys);
    launch.blockers = reinterpret_cast<Blocker*>(launch.found + images);
    cudaError_t error = cudaSuccess;
    for (; error == cudaSuccess && launch.first_image < batch; launch.first_image += images) {
      error = LaunchImages(launch, Min(images, static_cast<int32_t>(batch - launch.first_image)),
                           stream);
    }
    return error;
  };
  return WithScratch(images * bytes, stream, std::ref(queue));
}

}  // namespace twincv::internal::cuda
