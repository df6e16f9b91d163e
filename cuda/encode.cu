#include "cuda/encode.h"
#include "cuda/launch.h"

namespace twincv::internal::cuda {
namespace {

constexpr int kTileRows = 16;

struct EncodeLaunch {
  Grid grid;
  Encoding encoding;
  EncodeJob jobs[kJobsPerLaunch];
};

// A thread has two columns of a tile.
__global__ void __launch_bounds__(kTileColumns)
    EncodeTiles(const __grid_constant__ EncodeLaunch launch) {
  const Grid& grid = launch.grid;
  const EncodeJob& job = launch.jobs[grid.strided ? 0 : blockIdx.z];
  const int64_t image = grid.first_image + blockIdx.z;
  const int32_t x = 2 * (blockIdx.x * kTileColumns + threadIdx.x);
  const int32_t top = grid.first_row + blockIdx.y * kTileRows;
  if (x >= job.size.width) return;
  for (int32_t y = top; y < Min(top + kTileRows, job.size.height); y += 2) {
    EncodeBlock(launch.encoding, job, x, y, image * grid.source_stride, image * grid.target_stride);
  }
}

}  // namespace

const void* EncodeKernel() { return reinterpret_cast<const void*>(EncodeTiles); }

cudaError_t LaunchEncode(const EncodeCall& call, cudaStream_t stream) {
  EncodeLaunch launch = {};
  launch.encoding = call.encoding;
  const auto size_of = [](const EncodeJob& job) { return job.size; };
  const auto alike = [](const EncodeJob&, const EncodeJob&) { return true; };
  return ForEachRun(
      call.jobs, launch.grid, size_of, alike, [&](const EncodeJob* jobs, int32_t count, Size size) {
        for (int32_t i = 0; i < (call.jobs.strided ? 1 : count); ++i) launch.jobs[i] = jobs[i];
        launch.grid.tile_rows = kTileRows;
        return LaunchTiles(EncodeKernel(), launch, DivideRoundingUp(size.width, 2 * kTileColumns),
                           size.height, count, kTileColumns, stream);
      });
}

}  // namespace twincv::internal::cuda
