// The resize kernel. A block samples a tile into shared memory, then writes it out.
#ifndef TWINCV_CUDA_RESIZE_CUH_
#define TWINCV_CUDA_RESIZE_CUH_

#include <cstdint>

#include "common/resize.h"
#include "cuda/read.cuh"
#include "cuda/tuning.h"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {

// The grid is (tile columns, tile rows, images).
struct ResizeLaunch {
  Interpolation interpolation;
  bool strided;
  int32_t tile_rows;
  int32_t first_row;    // These two are where the grid starts,
  int32_t first_image;  // as one call can exceed its limits.
  Writer writer;
  int64_t source_stride;  // 0 unless strided.
  int64_t target_stride;
  IndirectImages indirect;
  ResizeJob jobs[kJobsPerLaunch];
};

// What all of a block's threads need for one output row.
template <typename Read>
struct alignas(16) RowPlan {
  typename Read::Row sources[2];
  RowWeights weights;
};

// What one thread needs for its output column.
template <typename Read>
struct ColumnPlan {
  Read read;
  int32_t slots[Read::kChannels];  // Where each of its channels goes in a tile row.
  bool sampled;                    // False in the padding.
  bool whole;                      // Whether the taps that this thread worked out are whole.
  int32_t first_row;               // The tile's rows in [first_row, end_row) are not padding.
  int32_t end_row;
};

template <typename Read>
__device__ __forceinline__ ColumnPlan<Read> PlanTile(const ResizeLaunch& launch,
                                                     const ResizeJob& job, int64_t source_offset,
                                                     const TileBounds& tile, RowPlan<Read>* rows) {
  const int thread = threadIdx.x;
  ColumnPlan<Read> plan;
  plan.first_row = Clamp(job.rows.begin - tile.y, 0, tile.rows);
  plan.end_row = Clamp(job.rows.end - tile.y, plan.first_row, tile.rows);
  plan.sampled = job.columns.Samples(tile.x + thread);
  plan.whole = true;
  if (plan.first_row == plan.end_row) return plan;

  // Rows are taken in groups, so the last one stands in for those that a group overhangs.
  if (thread < kMaxTileRows + kRowsAtOnce) {
    const int32_t y = tile.y + Clamp(thread, plan.first_row, plan.end_row - 1);
    const Taps taps = TapsAt(launch.interpolation, job.rows, Direction::kRows, y);
    plan.whole = taps.IsWhole();
    rows[thread].weights = MakeRowWeights(taps);
#pragma unroll
    for (int t = 0; t < 2; ++t) {
#pragma unroll
      for (int p = 0; p < Read::kPlanes; ++p) {
        rows[thread].sources[t].planes[p] =
            job.source.Row(job.reader.components[p], taps.index[t]) + source_offset;
      }
    }
  }
  if (!plan.sampled) return plan;

  const Taps taps = TapsAt(launch.interpolation, job.columns, Direction::kColumns, tile.x + thread);
  plan.whole &= taps.IsWhole();
  plan.read = Read(job.source, source_offset, job.reader, taps);
#pragma unroll
  for (int k = 0; k < Read::kChannels; ++k) {
    int channel = 0;
#pragma unroll
    for (int c = 1; c < Read::kChannels; ++c) {
      if (Read::ResultFor(job.reader, c) == k) channel = c;
    }
    plan.slots[k] = TileIndex(launch.writer, thread, channel);
  }
  return plan;
}

// Out of line, so that its registers and code do not weigh on launches that never use it.
static __device__ __noinline__ void LowerIndirect(const ResizeLaunch& launch, int32_t image,
                                                  bool first_tile, ResizeJob* job) {
  Placement placement;
  *job = MakeIndirectJob(launch.indirect, image, launch.writer.format, launch.jobs[0].target,
                         placement);
  if (first_tile && launch.indirect.placements != nullptr) {
    launch.indirect.placements[image] = placement;
  }
}

template <typename Read, typename Row>
__device__ __forceinline__ void Store(const Writer& writer, const ColumnPlan<Read>& plan,
                                      const Pixel& pixel, Row& row) {
#pragma unroll
  for (int k = 0; k < Read::kChannels; ++k) row.values[plan.slots[k]] = pixel.channel[k];
  if (Read::kChannels == 1 && writer.channels == 3) {  // Grey is repeated.
    row.values[TileIndex(writer, threadIdx.x, 1)] = pixel.channel[0];
    row.values[TileIndex(writer, threadIdx.x, 2)] = pixel.channel[0];
  }
}

template <typename Read, typename Row>
__device__ __forceinline__ void PickRows(const Writer& writer, const ColumnPlan<Read>& plan,
                                         const RowPlan<Read>* rows, Row* tile) {
#pragma unroll 1
  for (int first = plan.first_row; first < plan.end_row; first += kRowsAtOnce) {
    Pixel loaded[kRowsAtOnce];
#pragma unroll
    for (int i = 0; i < kRowsAtOnce; ++i) loaded[i] = plan.read.LoadOne(rows[first + i].sources[0]);
#pragma unroll
    for (int i = 0; i < kRowsAtOnce; ++i)
      Store(writer, plan, plan.read.Pick(loaded[i]), tile[first + i]);
  }
}

template <Access kAccess, typename Read, typename Row>
__device__ __forceinline__ void BlendRowGroups(const Writer& writer, const ColumnPlan<Read>& plan,
                                               const RowPlan<Read>* rows, Row* tile) {
  constexpr int kGroup = kAccess == Access::kBytes   ? Read::kRowsAsBytes
                         : kAccess == Access::kWords ? 2
                                                     : kRowsAtOnce;
#pragma unroll 1
  for (int first = plan.first_row; first < plan.end_row; first += kGroup) {
    typename Read::Two loaded[kGroup][2];
#pragma unroll
    for (int i = 0; i < 2 * kGroup; ++i) {
      loaded[i / 2][i % 2] =
          plan.read.template LoadTwo<kAccess>(rows[first + i / 2].sources[i % 2]);
    }
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      const Pixel upper = plan.read.Sums(loaded[i][0]);
      const Pixel lower = plan.read.Sums(loaded[i][1]);
      const RowWeights weights = rows[first + i].weights;
      Pixel pixel{};
#pragma unroll
      for (int k = 0; k < Read::kChannels; ++k) {
        pixel.channel[k] = BlendSums(upper.channel[k], lower.channel[k], weights);
      }
      Store(writer, plan, pixel, tile[first + i]);
    }
  }
}

template <typename Read, typename Row>
__device__ __forceinline__ void BlendTile(const Writer& writer, const ColumnPlan<Read>& plan,
                                          const RowPlan<Read>* rows, Row* tile) {
  if constexpr (Read::kLoadsWords) {
    if (plan.read.access() == Access::kWordsInPhase) {
      return BlendRowGroups<Access::kWordsInPhase>(writer, plan, rows, tile);
    }
    if (plan.read.access() == Access::kWords) {
      return BlendRowGroups<Access::kWords>(writer, plan, rows, tile);
    }
  }
  BlendRowGroups<Access::kBytes>(writer, plan, rows, tile);
}

template <typename Row>
__device__ __forceinline__ void PadRows(const Writer& writer, int begin, int end, Row* tile) {
  if (begin == end) return;
#pragma unroll 1
  for (int c = 0; c < writer.channels; ++c) {
    const int slot = TileIndex(writer, threadIdx.x, c);
    const uint8_t fill = writer.fill[c];
    for (int r = begin; r < end; ++r) tile[r].values[slot] = fill;
  }
}

template <typename Read>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    ResizeKernel(const __grid_constant__ ResizeLaunch launch) {
  __shared__ RowPlan<Read> rows[kMaxTileRows + kRowsAtOnce];
  __shared__ TileRow<Max(Read::kChannels, 3)> tile[kMaxTileRows + kRowsAtOnce];
  __shared__ ResizeJob indirect_job;

  const int32_t image = launch.first_image + blockIdx.z;
  const ResizeJob& job = launch.jobs[launch.strided ? 0 : blockIdx.z];
  TileBounds bounds;
  bounds.x = blockIdx.x * kTileColumns;
  bounds.y = launch.first_row + blockIdx.y * launch.tile_rows;
  bounds.columns = Min(job.target.size.width - bounds.x, kTileColumns);
  bounds.rows = Min(job.target.size.height - bounds.y, launch.tile_rows);
  if (bounds.columns <= 0 || bounds.rows <= 0) return;

  ColumnPlan<Read> plan;
  if (launch.indirect.images == nullptr) {
    plan = PlanTile<Read>(launch, job, image * launch.source_stride, bounds, rows);
  } else {
    if (threadIdx.x == 0)
      LowerIndirect(launch, image, bounds.x == 0 && bounds.y == 0, &indirect_job);
    __syncthreads();
    plan = PlanTile<Read>(launch, indirect_job, 0, bounds, rows);
  }
  const bool picks = __syncthreads_and(plan.whole);

  if (!plan.sampled) {
    plan.end_row = plan.first_row;
  } else if (picks) {
    PickRows(launch.writer, plan, rows, tile);
  } else {
    BlendTile(launch.writer, plan, rows, tile);
  }
  PadRows(launch.writer, 0, plan.first_row, tile);
  PadRows(launch.writer, plan.end_row, bounds.rows, tile);
  __syncthreads();

  Target target = job.target;
  target.data += image * launch.target_stride;
  WriteTile(launch.writer, target, bounds, tile);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_CUH_
