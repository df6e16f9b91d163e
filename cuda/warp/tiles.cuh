// The kernel template of all warps that sample from global memory. A Warper, which each kernel
// supplies, takes the windows that lie inside the source, a group of rows at a time and without any
// check. Windows at an edge are few and slow, so the block lists them and shares them out
// afterwards.

#ifndef TWINCV_CUDA_WARP_TILES_CUH_
#define TWINCV_CUDA_WARP_TILES_CUH_

#include <cstdint>

#include "cuda/warp/job.cuh"
#include "cuda/warp/positions.cuh"
#include "cuda/write/write.cuh"

namespace twincv::internal::cuda {

// Works out a crop's job. False if its slot is to be left alone.
template <typename Matrix>
static __device__ __noinline__ bool LowerCropBy(const WarpLaunch& launch, WarpJob* job) {
  const CropTable& table = launch.crops.table;
  const CropSlot<Matrix> slot = FindSlot<Matrix>(table, launch.grid);
  if (slot.skipped) return false;
  *job =
      MakeCropWarp(slot.frame, *slot.shape, table.inverse, table.border, launch.crops.first.target);
  job->Advance(slot.frame_offset, ImageIndex(launch.grid) * launch.grid.target_stride);
  return true;
}

__device__ inline bool LowerCrop(const WarpLaunch& launch, WarpJob* job) {
  return launch.crops.table.perspective ? LowerCropBy<Homography>(launch, job)
                                        : LowerCropBy<Affine>(launch, job);
}

// The pixels that a thread samples at once: some rows of one column of the tile.
template <int kCount>
struct Group {
  int column;
  int first;
  int step;
  uint32_t skipped;  // A bit for each. Those that are skipped have a place that is safe to read.
  FirstTap places[kCount];

  __device__ int Row(int i) const { return first + i * step; }
  __device__ bool Skips(int i) const { return (skipped >> i & 1) != 0; }
};

// The definition. `read` takes a Source, a column and a row.
template <int kTaps, int kChannels, typename Read>
__device__ __forceinline__ PixelOf<float> SampleAnywhere(const WarpStages& stages,
                                                         const WarpJob& job, int32_t x, int32_t y,
                                                         const Read& read) {
  const PixelOf<float> background = job.border == Border::kTransparent
                                        ? read(job.TargetAsSource(stages.writer), x, y)
                                        : stages.background;
  return SamplePoint<kTaps, kChannels>(
      stages.interpolation, job.border, job.size, Locate(job.locator, x, y), background,
      [&](int32_t u, int32_t v) { return read(job.source, u, v); });
}

// For values that were of type T.
template <typename T, int kTaps>
__device__ __forceinline__ float BlendValues(const PointFilter<kTaps>& filter,
                                             const float* values) {
  return TypeTraits<T>::kIsFloat ? filter.Blend(values) : filter.BlendFinite(values);
}

// How the threads share a tile. A warp has 32 columns, which it takes in strips as wide as its
// patch, so a thread has up to 32 pixels and a bit for each.
struct Patches {
  int bits = 5;  // Patches are narrower only for matrices.

  __device__ int columns() const { return 1 << bits; }
  __device__ int rows() const { return kWarpSize >> bits; }
  __device__ int FirstColumn() const { return threadIdx.x & (-kWarpSize | (columns() - 1)); }
  __device__ int FirstRow() const { return threadIdx.x % kWarpSize >> bits; }
  __device__ int BitOf(int column, int row) const {
    return (column & (kWarpSize - columns())) + (row >> (5 - bits));
  }
  // As row * kTileColumns + column.
  __device__ int PixelOfBit(int bit) const {
    return (FirstRow() + (bit & (columns() - 1)) * rows()) * kTileColumns + FirstColumn() +
           (bit & -columns());
  }
};

// Calls `function` for every pixel that some thread has in `edges`, from whichever thread is next.
template <typename Function>
__device__ __forceinline__ void ShareOut(uint32_t edges, Patches patches,
                                         const Function& function) {
  __shared__ uint16_t list[kListedEdges];
  __shared__ int32_t length;
  if (threadIdx.x == 0) length = 0;
  while (__syncthreads_or(edges != 0)) {
    int32_t at = edges != 0 ? atomicAdd(&length, __popc(edges)) : 0;
    for (; edges != 0 && at < kListedEdges; edges &= edges - 1)
      list[at++] = patches.PixelOfBit(__ffs(edges) - 1);
    __syncthreads();
#pragma unroll 1
    for (int32_t i = threadIdx.x; i < Min(length, kListedEdges); i += kTileColumns)
      function(list[i] % kTileColumns, list[i] / kTileColumns);
    __syncthreads();
    if (threadIdx.x == 0) length = 0;
  }
}

// Sets aside the pixels of a group that are not `inside`: lists an edge, or calls `on_background`.
template <typename Warper, typename Inside, typename OnBackground>
__device__ __forceinline__ void SkipOutside(const WarpJob& job, int32_t rows, Patches patches,
                                            const Inside& inside, const OnBackground& on_background,
                                            int32_t safe_x, Group<Warper::kGroup>& group,
                                            uint32_t& edges) {
#pragma unroll
  for (int i = 0; i < Warper::kGroup; ++i) {
    FirstTap& place = group.places[i];
    if (group.Row(i) < rows) {
      if (inside(place)) continue;
      if (job.border == Border::kConstant && !(Touches(place.x, Warper::kTaps, job.size.width) &
                                               Touches(place.y, Warper::kTaps, job.size.height))) {
        on_background(i);
      } else {
        edges |= 1u << patches.BitOf(group.column, group.Row(i));
      }
    }
    group.skipped |= 1 << i;
    place.x = safe_x;
    place.y = 0;
  }
}

// Returns the bits of this thread's pixels that lie at an edge.
template <template <int> typename Column, typename Warper>
__device__ __forceinline__ uint32_t SampleInterior(const Warper& warper, const WarpJob& job,
                                                   const TileBounds& bounds, Patches patches,
                                                   LocateMemory& memory) {
  constexpr int kGroup = Warper::kGroup;
  const Rect interior = warper.interior();
  const auto inside = [&](const FirstTap& place) {
    return (static_cast<uint32_t>(place.x) - interior.x < static_cast<uint32_t>(interior.width)) &
           (static_cast<uint32_t>(place.y) < static_cast<uint32_t>(interior.height));
  };
  const int end = Min<int>((threadIdx.x | (kWarpSize - 1)) + 1, bounds.columns);
  uint32_t edges = 0;
#pragma unroll 1
  for (int x = patches.FirstColumn(); x < end; x += patches.columns()) {
    Column<kGroup> column(
        {job.locator, bounds, memory, bounds.x + x, patches.FirstRow(), patches.rows()});
#pragma unroll 1
    for (int row = patches.FirstRow(); row < bounds.rows; row += kGroup * patches.rows()) {
      Point points[kGroup];
      column.Locate(row, points);
      Group<kGroup> group = {x, row, patches.rows(), 0, {}};
      bool all = group.Row(kGroup - 1) < bounds.rows;
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        group.places[i] = FirstTapAt<Warper::kTaps>(points[i]);
        all &= inside(group.places[i]);
      }
      if constexpr (requires { column.LoadAhead(0); }) column.LoadAhead(group.Row(kGroup));
      if (Warper::kWritesSkipped && all) {
        warper.Sample(group);
        continue;
      }
      uint32_t background = 0;
      const auto on_background = [&](int i) {
        if (Warper::kWritesSkipped) background |= 1 << i;
        if (!Warper::kWritesSkipped) warper.PutBackground(x, group.Row(i));
      };
      if (!all)
        SkipOutside<Warper>(job, bounds.rows, patches, inside, on_background, interior.x, group,
                            edges);
      if (group.skipped != (1 << kGroup) - 1) warper.Sample(group);
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        if ((background >> i & 1) != 0) warper.PutBackground(x, group.Row(i));
      }
    }
  }
  return edges;
}

// A Warper has:
//   kTaps, kGroup (rows at once), kBlocks (on a multiprocessor), and Tile, its shared memory;
//   interior(): the first taps of the windows that Sample(group) takes;
//   kWritesSkipped: whether Sample also writes skipped pixels, which must then be put after it;
//   PutBackground(column, row), and SampleEdge for all other pixels;
//   Finish(), which every thread calls at the end;
//   kPrefetchesMap, for tiles too short to hide the wait for a dense map.
template <typename Warper>
__global__ void __launch_bounds__(kTileColumns, Warper::kBlocks)
    WarpTiles(const __grid_constant__ WarpLaunch launch) {
#pragma nv_diag_suppress static_var_with_dynamic_init  // All of it is written first.
  __shared__ WarpJob job;
  __shared__ LocateMemory memory;
  __shared__ typename Warper::Tile tile;

  const WarpJob& listed = launch.jobs[launch.grid.strided ? 0 : blockIdx.z];
  const TileBounds bounds = BoundsIn(listed.target.size, launch.grid, kTileColumns);
  if (bounds.empty()) return;
  if (!launch.is_crops) {
    ShareListedJob(launch.grid, listed, job);
  } else if (!__syncthreads_and(threadIdx.x != 0 || LowerCrop(launch, &job))) {
    return;
  }

  const Warper warper(launch, job, bounds, tile);
  const Patches patches = {launch.patch_bits};
  uint32_t edges;
  if (job.locator.HasMatrix()) {
    edges = SampleInterior<MatrixColumn>(warper, job, bounds, patches, memory);
  } else if (IsDenseAndAligned(job.locator)) {
    if constexpr (Warper::kPrefetchesMap) PrefetchMap(job.locator.map, bounds);
    edges = SampleInterior<DenseMapColumn>(warper, job, bounds, Patches(), memory);
  } else {
    PrepareTile(job.locator, bounds, memory);
    edges = SampleInterior<StretchedMapColumn>(warper, job, bounds, Patches(), memory);
  }
  ShareOut(edges, patches, [&](int column, int row) {
    Warper::SampleEdge(launch, job, bounds.x, bounds.y, column, row, tile);
  });
  Warper::Finish(launch.stages.writer, job.target, bounds, tile);
}

// Where the first tap of an interior window may lie: in columns `left` to `right`, and far enough
// above the last row. Empty unless `usable`, and unless every offset in the source has 32 bits.
__device__ inline Rect InteriorOf(const WarpJob& job, int taps, int32_t left, int32_t right,
                                  bool usable, int planes = 1) {
  for (int p = 0; p < planes; ++p) usable = usable && HasShortOffsets(job, p);
  return {left, 0, usable ? Max(right + 1 - left, 0) : 0, Max(job.size.height + 1 - taps, 0)};
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_TILES_CUH_
