// 8-bit pixels to 4:2:0 YUV. A thread has four columns of four rows, and moves whole words.

#include "cuda/convert/rgb_to_yuv.h"

#include "cuda/convert/quad.cuh"
#include "cuda/launch.h"

namespace twincv::internal::cuda {
namespace {

constexpr int kRowsPerThread = 4;
constexpr int kTileRows = kRowsPerThread * kTileColumns / kWarpSize;

struct ToYuvLaunch {
  Grid grid;
  ToYuvStages stages;
  QuadPlan quads;  // To a word each of R, G and B.
  ToYuvJob jobs[kJobsPerLaunch];
};

// Two rows of four pixels, from (x, y) on.
__device__ __forceinline__ void QuadsToYuv(const ToYuvLaunch& launch, const ToYuvJob& job,
                                           const Quad* rows, int32_t x, int32_t y, int64_t offset) {
  const auto& [reader, matrix, components, sampling] = launch.stages;
  Rgb sums[2] = {};
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    const QuadPlan::Shuffle* planes = launch.quads.outputs;
    const uint32_t words[3] = {rows[r][planes[0]], rows[r][planes[1]], rows[r][planes[2]]};
    int32_t luma[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const Rgb pixel = {ByteOf(words[0], i), ByteOf(words[1], i), ByteOf(words[2], i)};
      luma[i] = YuvSum<0>(pixel, matrix.y);
      const int32_t count = sampling == ChromaSampling::kMean ? 1 : r + i % 2 == 0 ? 4 : 0;
      Rgb& sum = sums[i / 2];
      sum = {sum.r + count * pixel.r, sum.g + count * pixel.g, sum.b + count * pixel.b};
    }
    *reinterpret_cast<uint32_t*>(job.TargetAt(components[0], x, y + r) + offset) = PackQuad(luma);
  }
  const uint32_t chroma =
      PackBytes(YuvSum<2>(sums[0], matrix.u), YuvSum<2>(sums[1], matrix.u),
                PackBytes(YuvSum<2>(sums[0], matrix.v), YuvSum<2>(sums[1], matrix.v)));
  uint8_t* u = job.TargetAt(components[1], x, y) + offset;
  if (components[1].step == 1) {
    *reinterpret_cast<uint16_t*>(u) = chroma;
    *reinterpret_cast<uint16_t*>(job.TargetAt(components[2], x, y) + offset) = chroma >> 16;
  } else {
    *reinterpret_cast<uint32_t*>(u - components[1].offset) =
        Permute(chroma, 0, components[1].offset == 0 ? 0x3120 : 0x1302);
  }
}

// False if the thread's pixels are not whole, aligned words.
template <int kWords>
__device__ __forceinline__ bool WordsToYuv(const ToYuvLaunch& launch, const ToYuvJob& job,
                                           int64_t image, int32_t x, int32_t y) {
  const int64_t offset = image * launch.grid.target_stride;
  const QuadReader<kWords> reader(launch.quads, job.source, image * launch.grid.source_stride, x);
  uint32_t misfits = 0;
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    const Component component = launch.stages.components[c];
    misfits |= (reinterpret_cast<uintptr_t>(job.target.planes[component.plane]) | offset |
                job.target.pitches[component.plane]) &
               (c > 0 && component.step == 1 ? 1 : 3);
  }
  if (misfits != 0 || !reader.whole() || y + kRowsPerThread > job.size.height) return false;
  Quad rows[kRowsPerThread];
#pragma unroll
  for (int r = 0; r < kRowsPerThread; ++r)
    rows[r] = reader.template Load<true>(launch.quads, y + r);
#pragma unroll
  for (int r = 0; r < kRowsPerThread; r += 2) QuadsToYuv(launch, job, rows + r, x, y + r, offset);
  return true;
}

__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    TilesToYuv(const __grid_constant__ ToYuvLaunch launch) {
  const Grid& grid = launch.grid;
  const ToYuvJob& job = launch.jobs[grid.strided ? 0 : blockIdx.z];
  const int64_t image = grid.first_image + blockIdx.z;
  const int32_t x = blockIdx.x * kTileColumns + 4 * (threadIdx.x % kWarpSize);
  const int32_t y =
      grid.first_row + blockIdx.y * kTileRows + threadIdx.x / kWarpSize * kRowsPerThread;
  if (x >= job.size.width || y >= job.size.height) return;
  const int words = launch.quads.word_count;
  if (words == 3 && WordsToYuv<3>(launch, job, image, x, y)) return;
  if (words == 4 && WordsToYuv<4>(launch, job, image, x, y)) return;
  if (words == 1 && WordsToYuv<1>(launch, job, image, x, y)) return;
#pragma unroll 1
  for (int i = 0; i < kRowsPerThread; ++i) {
    const int32_t left = x + i % 2 * 2;
    const int32_t top = y + i / 2 * 2;
    if (left < job.size.width && top < job.size.height)
      BlockToYuv(launch.stages, job, left, top, image * grid.source_stride,
                 image * grid.target_stride);
  }
}

}  // namespace

const void* RgbToYuvFunction() { return reinterpret_cast<const void*>(TilesToYuv); }

cudaError_t LaunchRgbToYuv(const ToYuvCall& call, Queue& queue) {
  ToYuvLaunch launch = {};
  launch.stages = call.stages;
  launch.quads = MakeQuadPlan(call.stages.reader, PlainWriter(3, DataType::kU8, Layout::kNchw));
  const auto size_of = [](const ToYuvJob& job) { return job.size; };
  const auto alike = [](const ToYuvJob&, const ToYuvJob&) { return true; };
  return ForEachRun(
      call.jobs, launch.grid, size_of, alike, [&](const ToYuvJob* jobs, int32_t count, Size size) {
        for (int32_t i = 0; i < (call.jobs.strided ? 1 : count); ++i) launch.jobs[i] = jobs[i];
        const Tiling tiling = {DivideRoundingUp(size.width, kTileColumns), kTileColumns, kTileRows};
        return LaunchTiles(queue, kRgbToYuvName, RgbToYuvFunction(), launch, tiling, size.height,
                           count);
      });
}

}  // namespace twincv::internal::cuda
