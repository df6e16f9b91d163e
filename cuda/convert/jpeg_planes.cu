// A thread makes a square of 4x4 pixels, whose chroma samples overlap. However the photo is turned,
// the square is four runs of three words in the output.

#include "cuda/convert/jpeg_planes.h"

#include "cuda/launch.h"

namespace twincv::internal::cuda {
namespace {

constexpr int kSide = 4;
constexpr int kThreadsAcross = 8;
constexpr int kThreadsDown = 16;

struct JpegLaunch {
  Grid grid;
  JpegJob jobs[kJobsPerLaunch];
};

using Square = uint32_t[kSide][kSide];

// False if the job has another mode. Without branches, the pixels share their loads.
template <JpegMode kMode>
__device__ __forceinline__ bool Convert(const JpegJob& job, int32_t x, int32_t y, Square& square) {
  if (ModeOf(job) != kMode) return false;
#pragma unroll
  for (int i = 0; i < kSide * kSide; ++i)
    square[i / kSide][i % kSide] = JpegPixel(job, kMode, x + i % kSide, y + i / kSide);
  return true;
}

// False if the square is cut by an edge, or its runs are not aligned.
__device__ __forceinline__ bool StoreWords(const JpegJob& job, int32_t x, int32_t y,
                                           const Square& square) {
  const auto [origin, across, down] = job.target;
  const bool along_rows = across == 3 || across == -3;
  const bool backwards = (along_rows ? across : down) < 0;
  const int64_t pitch = along_rows ? down : across;
  uint8_t* first = origin + x * across + y * down - (backwards ? 3 * (kSide - 1) : 0);
  if (x + kSide > job.size.width || y + kSide > job.size.height ||
      (reinterpret_cast<uintptr_t>(first) | pitch) % 4 != 0)
    return false;
#pragma unroll
  for (int run = 0; run < kSide; ++run) {
    const auto at = [&](int i) { return along_rows ? square[run][i] : square[i][run]; };
    const auto pixel = [&](int i) { return backwards ? at(kSide - 1 - i) : at(i); };
    auto* words = reinterpret_cast<uint32_t*>(first + run * pitch);
#pragma unroll
    for (int w = 0; w < 3; ++w) words[w] = pixel(w) >> 8 * w | pixel(w + 1) << (24 - 8 * w);
  }
  return true;
}

__global__ void __launch_bounds__(kThreadsAcross* kThreadsDown)
    ConvertSquares(const __grid_constant__ JpegLaunch launch) {
  const JpegJob job = launch.jobs[blockIdx.z];
  const int32_t x = kSide * (blockIdx.x * kThreadsAcross + threadIdx.x % kThreadsAcross);
  const int32_t y = kSide * (launch.grid.first_row / kSide + blockIdx.y * kThreadsDown +
                             threadIdx.x / kThreadsAcross);
  if (x >= job.size.width || y >= job.size.height) return;
  Square square;
  if (!Convert<JpegMode{false, 1, 1, false}>(job, x, y, square) &&
      !Convert<JpegMode{false, 1, 0, false}>(job, x, y, square) &&
      !Convert<JpegMode{false, 0, 1, false}>(job, x, y, square) &&
      !Convert<JpegMode{false, 0, 0, false}>(job, x, y, square) &&
      !Convert<JpegMode{true, 0, 0, false}>(job, x, y, square)) {
#pragma unroll 1
    for (int32_t row = y; row < Min(y + kSide, job.size.height); ++row) {
      for (int32_t column = 0; column < job.size.width; ++column)  // It has at most four.
        StoreJpegPixel(job, column, row, JpegPixel(job, ModeOf(job), column, row));
    }
    return;
  }
  if (StoreWords(job, x, y, square)) return;
#pragma unroll
  for (int i = 0; i < kSide * kSide; ++i) {
    if (x + i % kSide < job.size.width && y + i / kSide < job.size.height)
      StoreJpegPixel(job, x + i % kSide, y + i / kSide, square[i / kSide][i % kSide]);
  }
}

}  // namespace

const void* JpegPlanesFunction() { return reinterpret_cast<const void*>(ConvertSquares); }

cudaError_t LaunchJpegPlanes(const Span<const JpegJob>& jobs, Queue& queue) {
  JpegLaunch launch = {};
  const auto size_of = [](const JpegJob& job) { return job.size; };
  const auto alike = [](const JpegJob&, const JpegJob&) { return true; };
  const Jobs<JpegJob> all = {static_cast<int64_t>(jobs.size()), jobs.data()};
  return ForEachRun(all, launch.grid, size_of, alike,
                    [&](const JpegJob* run, int32_t count, Size size) {
                      for (int32_t i = 0; i < count; ++i) launch.jobs[i] = run[i];
                      const Tiling tiling = {DivideRoundingUp(size.width, kSide * kThreadsAcross),
                                             kThreadsAcross * kThreadsDown, kSide * kThreadsDown};
                      return LaunchTiles(queue, kJpegPlanesName, JpegPlanesFunction(), launch,
                                         tiling, size.height, count);
                    });
}

}  // namespace twincv::internal::cuda
