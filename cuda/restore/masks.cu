// Instances' masks from prototypes, for boxes and counts that only the GPU knows.
//
//   Clear  Fills the masks that are as large as their frame with 0.
//   Make   Cuts all boxes of an image into tiles, and its blocks take those in turn. A block
//          multiplies out the few prototype pixels under a tile in shared memory, and a thread then
//          enlarges and thresholds one column.

#include <cstdint>

#include "cuda/restore/column.cuh"
#include "cuda/restore/launch.h"

namespace twincv::internal::cuda {
namespace {

struct InstanceLaunch {
  InstanceJob jobs[kJobsPerLaunch];
};

__global__ void __launch_bounds__(kTileColumns)
    Clear(const __grid_constant__ InstanceLaunch launch) {
  const InstanceJob& job = launch.jobs[blockIdx.y];
  const int64_t each = job.BytesOf({});
  const int64_t bytes = Min<int64_t>(job.Count(), job.room / each) * each;
  const int64_t head = Min<int64_t>(-reinterpret_cast<uintptr_t>(job.data) % sizeof(uint4), bytes);
  const int64_t vectors = (bytes - head) / sizeof(uint4);
  const int64_t thread = blockIdx.x * kTileColumns + threadIdx.x;
  auto* aligned = reinterpret_cast<uint4*>(job.data + head);
  for (int64_t i = thread; i < vectors; i += gridDim.x * kTileColumns) aligned[i] = {};
  if (const int64_t at = thread < head ? thread : thread + vectors * sizeof(uint4); at < bytes)
    job.data[at] = 0;
}

// A mask's tiles start at a whole byte of its bits.
__device__ int32_t LeftOf(const InstanceJob& job, const Rect& rect) {
  return job.form == MaskForm::kBits ? rect.x / 8 * 8 : rect.x;
}

__device__ int32_t TilesAcross(const InstanceJob& job, const Rect& rect) {
  return rect.width == 0 ? 0
                         : DivideRoundingUp(rect.x + rect.width - LeftOf(job, rect), kTileColumns);
}

struct TileMemory {
  RestoreTaps rows[kRestoreRows];
  int32_t first_pixel;  // Of the first column and the last.
  int32_t last_pixel;
  float products[kKeptProducts];
};

static __device__ __noinline__ float ProductAt(const PlacedMaps& maps, const float* coefficients,
                                               int32_t x, int32_t y) {
  return maps.Product(coefficients, x, y);
}

__device__ void MakeTile(const InstanceJob& job, int32_t entry, const Rect& rect, int32_t index,
                         uint8_t* mask, TileMemory& memory) {
  const PlacedMaps& maps = job.maps;
  const int thread = threadIdx.x;
  const int32_t across = TilesAcross(job, rect);
  TileBounds tile = {LeftOf(job, rect) + index % across * kTileColumns,
                     rect.y + index / across * kRestoreRows};
  tile.columns = Min(rect.x + rect.width - tile.x, kTileColumns);
  tile.rows = Min(rect.y + rect.height - tile.y, kRestoreRows);
  const RestoreTaps column = ShareTaps(maps, tile, memory.rows);
  if (thread == 0) memory.first_pixel = column.first;
  if (thread == kTileColumns - 1) memory.last_pixel = column.first;
  __syncthreads();

  const int32_t left = memory.first_pixel;
  const int32_t top = memory.rows[0].first;
  const int32_t width = maps.columns.Pixel(memory.last_pixel + maps.taps - 1) + 1 - left;
  const int32_t height =
      maps.rows.Pixel(memory.rows[tile.rows - 1].first + maps.taps - 1) + 1 - top;
  const bool keeps = int64_t{width} * height <= kKeptProducts;
  const float* coefficients = job.CoefficientsOf(entry);
  for (int32_t i = thread; keeps && i < width * height; i += kTileColumns)
    memory.products[i] = ProductAt(maps, coefficients, left + i % width, top + i / width);
  __syncthreads();

  const int32_t x = tile.x + thread;
  const bool is_inside = thread < tile.columns && x >= rect.x && maps.columns.Covers(x);
  const bool packs = job.form == MaskForm::kBits;
  const bool writes = thread < tile.columns && (!packs || thread % 8 == 0);
  const float threshold = job.threshold;
  const int64_t pitch = job.PitchOf(rect);
  const int32_t first_row = maps.rows.begin - tile.y;
  const int32_t end_row = maps.rows.end - tile.y;
  uint8_t* out = job.ByteOf(mask, rect, x, tile.y);
  const auto value_at = [&](int32_t u, int32_t v) {
    return keeps ? memory.products[(v - top) * width + u - left]
                 : ProductAt(maps, coefficients, u, v);
  };
  const auto emit = [&](int r, float value) {
    unsigned byte = is_inside && r >= first_row && r < end_row && value > threshold ? 1 : 0;
    if (packs) byte = __brev(__ballot_sync(kAllLanes, byte) >> thread % kWarpSize) >> 24;
    if (writes) *out = byte;
    out += pitch;
  };
  if (maps.taps == 3) {
    WalkDown<3>(maps, column, memory.rows, tile.rows, value_at, emit);
  } else if (maps.taps == 2) {
    WalkDown<2>(maps, column, memory.rows, tile.rows, value_at, emit);
  } else {
    WalkDown<1>(maps, column, memory.rows, tile.rows, value_at, emit);
  }
  __syncthreads();
}

// Over this lane and those below it.
__device__ int64_t RunningTotal(int64_t value) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const int64_t below = __shfl_up_sync(kAllLanes, value, distance);
    if (static_cast<int>(threadIdx.x % kWarpSize) >= distance) value += below;
  }
  return value;
}

__global__ void __launch_bounds__(kTileColumns)
    Make(const __grid_constant__ InstanceLaunch launch) {
  __shared__ TileMemory memory;
  const InstanceJob& job = launch.jobs[blockIdx.y];
  job.WriteRects(blockIdx.x * kTileColumns + threadIdx.x, gridDim.x * kTileColumns);
  const int32_t count = job.Count();
  // Every warp counts the tiles and the bytes of all masks, with a lane for each of 32 at a time.
  int64_t tiles = 0;
  int64_t bytes = 0;
  int64_t next = blockIdx.x;
  for (int32_t first = 0; first < count; first += kWarpSize) {
    const int32_t entry = first + threadIdx.x % kWarpSize;
    const Rect own = entry < count ? job.RectOf(entry) : Rect{};
    const int64_t tiles_end =
        tiles + RunningTotal(TilesAcross(job, own) * DivideRoundingUp(own.height, kRestoreRows));
    const int64_t bytes_end = bytes + RunningTotal(job.BytesOf(own));
    tiles = __shfl_sync(kAllLanes, tiles_end, kWarpSize - 1);
    bytes = __shfl_sync(kAllLanes, bytes_end, kWarpSize - 1);
    for (; next < tiles; next += gridDim.x) {
      const int owner = __ffs(__ballot_sync(kAllLanes, tiles_end > next)) - 1;
      const int64_t end = __shfl_sync(kAllLanes, bytes_end, owner);
      if (end > job.room) return;
      const Rect rect = job.RectOf(first + owner);
      MakeTile(job, first + owner, rect, __shfl_sync(kAllLanes, tiles_end, owner) - 1 - next,
               job.data + end - job.BytesOf(rect), memory);
    }
    if (bytes > job.room) return;
  }
}

}  // namespace

void AppendInstanceFunctions(std::vector<const void*>& functions) {
  functions.insert(functions.end(),
                   {reinterpret_cast<const void*>(Clear), reinterpret_cast<const void*>(Make)});
}

cudaError_t LaunchInstances(const Span<const InstanceJob>& jobs, Queue& queue) {
  InstanceLaunch launch = {};
  // Each image gets enough blocks to fill much of the GPU, as it may be the only one with masks.
  constexpr int32_t kMostSharing = 4;
  for (size_t first = 0; first < jobs.size(); first += kJobsPerLaunch) {
    const auto count = static_cast<int32_t>(Min<size_t>(jobs.size() - first, kJobsPerLaunch));
    for (int32_t i = 0; i < count; ++i) launch.jobs[i] = jobs[first + i];
    const dim3 blocks(
        queue.gpu.multiprocessors * kInstanceBlocksPerMultiprocessor / Min(count, kMostSharing),
        count);
    for (const Function<InstanceLaunch> function : {Clear, Make}) {
      if (function == Clear && jobs[0].form == MaskForm::kCropped) continue;
      if (const cudaError_t error =
              queue.Run({kInstancesName, reinterpret_cast<const void*>(function), blocks,
                         kTileColumns, &launch}))
        return error;
    }
  }
  return cudaSuccess;
}

}  // namespace twincv::internal::cuda
