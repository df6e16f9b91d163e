// The general kernel of warps. A Sampler takes the windows that lie inside the source, a group of
// rows at a time. Those at an edge are few and slow, so the block shares them out afterwards.

#ifndef TWINCV_CUDA_WARP_CUH_
#define TWINCV_CUDA_WARP_CUH_

#include <cstdint>

#include "cuda/locate.cuh"
#include "cuda/warp_job.cuh"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {

// False if the slot is to be left alone.
static __device__ __noinline__ bool LowerCrop(const WarpLaunch& launch, WarpJob* job) {
  const CropTable& table = launch.crops.table;
  const CropSlot<Affine> slot = FindSlot<Affine>(table, launch.grid);
  if (slot.skipped) return false;
  *job =
      MakeCropWarp(slot.frame, *slot.shape, table.inverse, table.border, launch.crops.first.target);
  job->Advance(slot.frame_offset, ImageIndex(launch.grid) * launch.grid.target_stride);
  return true;
}

// The pixels that a thread samples at once: some rows of one column of the tile.
template <int kCount>
struct Group {
  int column;
  int first;
  int step;
  uint32_t skipped;  // A bit for each. Those that are skipped have a place that is safe to read.
  Place places[kCount];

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
  int bits = 5;  // Only matrices have others.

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
template <typename Sampler, typename Inside, typename OnBackground>
__device__ __forceinline__ void SkipOutside(const WarpJob& job, int32_t rows, Patches patches,
                                            const Inside& inside, const OnBackground& on_background,
                                            int32_t safe_x, Group<Sampler::kGroup>& group,
                                            uint32_t& edges) {
#pragma unroll
  for (int i = 0; i < Sampler::kGroup; ++i) {
    Place& place = group.places[i];
    if (group.Row(i) < rows) {
      if (inside(place)) continue;
      if (job.border == Border::kConstant && !(Touches(place.x, Sampler::kTaps, job.size.width) &
                                               Touches(place.y, Sampler::kTaps, job.size.height))) {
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
template <template <int> typename Column, typename Sampler>
__device__ __forceinline__ uint32_t SampleInterior(const Sampler& sampler, const WarpJob& job,
                                                   const TileBounds& bounds, Patches patches,
                                                   LocateMemory& memory) {
  constexpr int kGroup = Sampler::kGroup;
  const Rect interior = sampler.interior();
  const auto inside = [&](const Place& place) {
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
        group.places[i] = PlaceOf<Sampler::kTaps>(points[i]);
        all &= inside(group.places[i]);
      }
      if constexpr (requires { column.LoadAhead(0); }) column.LoadAhead(group.Row(kGroup));
      if (Sampler::kWritesSkipped && all) {
        sampler.Sample(group);
        continue;
      }
      uint32_t background = 0;
      const auto on_background = [&](int i) {
        if (Sampler::kWritesSkipped) background |= 1 << i;
        if (!Sampler::kWritesSkipped) sampler.PutBackground(x, group.Row(i));
      };
      if (!all)
        SkipOutside<Sampler>(job, bounds.rows, patches, inside, on_background, interior.x, group,
                             edges);
      if (group.skipped != (1 << kGroup) - 1) sampler.Sample(group);
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        if ((background >> i & 1) != 0) sampler.PutBackground(x, group.Row(i));
      }
    }
  }
  return edges;
}

// A Sampler has:
//   kTaps, kGroup (rows at once), kBlocks (on a multiprocessor), and Tile, its shared memory;
//   interior(): the first taps of the windows that Sample(group) takes;
//   kWritesSkipped: whether Sample also writes skipped pixels, which must then be put after it;
//   PutBackground(column, row), and SampleEdge for all other pixels;
//   Finish(), which every thread calls at the end;
//   optionally kPrefetchesMap, for tiles too short to hide the wait for a dense map.
template <typename Sampler>
__global__ void __launch_bounds__(kTileColumns, Sampler::kBlocks)
    WarpTiles(const __grid_constant__ WarpLaunch launch) {
#pragma nv_diag_suppress static_var_with_dynamic_init  // All of it is written first.
  __shared__ WarpJob job;
  __shared__ LocateMemory memory;
  __shared__ typename Sampler::Tile tile;

  const WarpJob& listed = launch.jobs[launch.grid.strided ? 0 : blockIdx.z];
  const TileBounds bounds = BoundsIn(listed.target.size, launch.grid, kTileColumns);
  if (bounds.empty()) return;
  if (!launch.is_crops) {
    ShareListedJob(launch.grid, listed, job);
  } else if (!__syncthreads_and(threadIdx.x != 0 || LowerCrop(launch, &job))) {
    return;
  }

  const Sampler sampler(launch, job, bounds, tile);
  const Patches patches = {launch.patch_bits};
  uint32_t edges;
  if (job.locator.kind <= Locating::kPerspective) {
    edges = SampleInterior<MatrixColumn>(sampler, job, bounds, patches, memory);
  } else if (IsDenseAndAligned(job.locator)) {
    if constexpr (requires { requires Sampler::kPrefetchesMap; })
      PrefetchMap(job.locator.map, bounds);
    edges = SampleInterior<DenseMapColumn>(sampler, job, bounds, Patches(), memory);
  } else {
    PrepareTile(job.locator, bounds, memory);
    edges = SampleInterior<StretchedMapColumn>(sampler, job, bounds, Patches(), memory);
  }
  ShareOut(edges, patches, [&](int column, int row) {
    Sampler::SampleEdge(launch, job, bounds.x, bounds.y, column, row, tile);
  });
  Sampler::Finish(launch.stages.writer, job.target, bounds, tile);
}

// The first taps from `left` to `right` of the rows whose windows are inside. Empty unless
// `usable`, and unless every offset in the source has 32 bits.
__device__ inline Rect InteriorOf(const WarpJob& job, int taps, int32_t left, int32_t right,
                                  bool usable, int planes = 1) {
  for (int p = 0; p < planes; ++p) usable = usable && HasShortOffsets(job, p);
  return {left, 0, usable ? Max(right + 1 - left, 0) : 0, Max(job.size.height + 1 - taps, 0)};
}

template <typename Sampler>
const void* WarpKernelOf() {
  return reinterpret_cast<const void*>(WarpTiles<Sampler>);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_CUH_
