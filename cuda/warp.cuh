// The kernel of every warp. A Sampler takes the windows that lie inside the source, a group of rows
// at a time; the others go through the definition.

#ifndef TWINCV_CUDA_WARP_CUH_
#define TWINCV_CUDA_WARP_CUH_

#include <cstdint>

#include "cuda/locate.cuh"
#include "cuda/warp.h"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {

// A position's first tap, and its fractions.
struct Place {
  int32_t x;
  int32_t y;
  float across;
  float down;
};

// Added to a float below 2^22, this leaves the integer in the low bits. That is several times as
// fast as a conversion.
inline constexpr float kIntegerBase = 0x1.8p23f;

// Split, for positions within kFarthest. All others, and NaN, give taps far outside any image.
template <int kTaps>
__device__ __forceinline__ Place PlaceOf(Point point) {
  const auto shift = [](float value) {
    return kTaps == 1 ? value + kIntegerBase : __fadd_rd(value, kIntegerBase);
  };
  const float x = shift(point.x);
  const float y = shift(point.y);
  constexpr uint32_t kBias = std::bit_cast<uint32_t>(kIntegerBase) - FirstTapOf(kTaps);
  return {static_cast<int32_t>(__float_as_uint(x) - kBias),
          static_cast<int32_t>(__float_as_uint(y) - kBias), point.x - (x - kIntegerBase),
          point.y - (y - kIntegerBase)};
}

template <int kTaps>
__device__ __noinline__ PixelOf<float> SampleAnywhere(const WarpStages& stages, const WarpJob& job,
                                                      Point point, int32_t x, int32_t y) {
  const Reader& reader = stages.reader;
  const PixelOf<float> background = job.border == Border::kTransparent
                                        ? ReadPixel(job.TargetAsSource(stages.writer), reader, x, y)
                                        : stages.background;
  const bool bytes = reader.source_type == DataType::kU8 &&
                     reader.conversion == Conversion::kNone &&
                     reader.components[0].plane == reader.components[1].plane;
  return SamplePoint<kTaps>(stages.interpolation, job.border, job.size, point, background,
                            [&](int32_t column, int32_t row) {
                              if (!bytes) return ReadPixel(job.source, reader, column, row);
                              const uint8_t* first = job.source.planes[0] +
                                                     row * job.source.pitches[0] +
                                                     column * reader.components[0].step;
                              PixelOf<float> pixel = {};
#pragma unroll
                              for (int c = 0; c < kMaxChannels; ++c) {
                                if (c < reader.channels)
                                  pixel.channel[c] = __ldg(first + reader.components[c].offset);
                              }
                              return pixel;
                            });
}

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

// Puts this block's job in shared memory. Every thread must call it.
__device__ __forceinline__ bool ShareJob(const WarpLaunch& launch, const WarpJob& listed,
                                         WarpJob& job) {
  if (launch.is_crops) return __syncthreads_and(threadIdx.x != 0 || LowerCrop(launch, &job));
  // A word for each thread, with the pointers moved on.
  static_assert(sizeof(WarpJob) / 8 <= kTileColumns && offsetof(WarpJob, source.planes) == 0);
  if (const int word = threadIdx.x; word < sizeof(WarpJob) / 8) {
    const int64_t stride = word < kMaxPlanes                            ? launch.grid.source_stride
                           : word == offsetof(WarpJob, target.data) / 8 ? launch.grid.target_stride
                                                                        : 0;
    int64_t value;
    memcpy(&value, reinterpret_cast<const int64_t*>(&listed) + word, sizeof(value));
    value += ImageIndex(launch.grid) * stride;
    memcpy(reinterpret_cast<int64_t*>(&job) + word, &value, sizeof(value));
  }
  __syncthreads();
  return true;
}

// One output pixel of a thread's group.
struct Spot {
  Place place;  // If it is not inside, that of one which is.
  bool inside;
  int row;  // In the tile.
};

// A Sampler has:
//   kTaps, kGroup (rows at once), kBlocks (on a multiprocessor), and Tile, its shared memory;
//   Interior(): the first taps of the windows that it takes;
//   a constructor for a column of the tile;
//   Sample(spots), and for the other pixels PutBackground(row) and Put(row, the reader's channels);
//   Finish(), which every thread calls at the end.
template <typename Sampler>
__global__ void __launch_bounds__(kTileColumns, Sampler::kBlocks)
    WarpTiles(const __grid_constant__ WarpLaunch launch) {
  constexpr int kTaps = Sampler::kTaps;
  constexpr int kGroup = Sampler::kGroup;
  __shared__ WarpJob job;
  __shared__ MapRow map_rows[kMaxTileRows];
  __shared__ typename Sampler::Tile tile;

  const WarpStages& stages = launch.stages;
  const WarpJob& listed = launch.jobs[launch.grid.strided ? 0 : blockIdx.z];
  const TileBounds bounds = BoundsIn(listed.target.size, launch.grid, kTileColumns);
  if (bounds.empty() || !ShareJob(launch, listed, job)) return;
  PrepareTile(job.locator, bounds, map_rows);

  const Rect interior = Sampler::Interior(stages.reader, job);
  const int lane = threadIdx.x % kWarpSize;
  const int patch_columns = 1 << launch.patch_bits;
  const int patch_rows = kWarpSize >> launch.patch_bits;
  const int end = Min<int>(threadIdx.x - lane + kWarpSize, bounds.columns);
#pragma unroll 1
  for (int column = threadIdx.x - lane + lane % patch_columns; column < end;
       column += patch_columns) {
    ColumnLocator locator(job.locator, bounds.x + column);
    const Sampler sampler(stages, job, bounds, column, tile);
#pragma unroll 1
    for (int first = lane >> launch.patch_bits; first < bounds.rows; first += kGroup * patch_rows) {
      int rows[kGroup];
#pragma unroll
      for (int i = 0; i < kGroup; ++i) rows[i] = Min(first + i * patch_rows, bounds.rows - 1);
      Point points[kGroup];
      locator.Locate(job.locator, map_rows, bounds.y, rows, points);

      Spot spots[kGroup];
      bool any = false;
      bool all = true;
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        Place place = PlaceOf<kTaps>(points[i]);
        const bool inside =
            static_cast<uint32_t>(place.x) - interior.x < static_cast<uint32_t>(interior.width) &&
            static_cast<uint32_t>(place.y) < static_cast<uint32_t>(interior.height);
        if (!inside) place = {interior.x, 0, place.across, place.down};
        spots[i] = {place, inside, first + i * patch_rows};
        any |= inside;
        all &= inside;
      }
      if (any) sampler.Sample(spots);
      if (all) continue;
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        if (spots[i].inside || spots[i].row >= bounds.rows) continue;
        const Place place = PlaceOf<kTaps>(points[i]);
        if (job.border == Border::kConstant && !(Touches(place.x, kTaps, job.size.width) &&
                                                 Touches(place.y, kTaps, job.size.height))) {
          sampler.PutBackground(spots[i].row);
        } else {
          sampler.Put(spots[i].row, SampleAnywhere<kTaps>(stages, job, points[i], bounds.x + column,
                                                          bounds.y + spots[i].row));
        }
      }
    }
  }
  Sampler::Finish(stages.writer, job.target, bounds, tile);
}

// The first taps from `left` to `right` of the rows whose windows are inside; empty unless
// `usable`.
__device__ inline Rect InteriorOf(const WarpJob& job, int taps, int32_t left, int32_t right,
                                  bool usable) {
  for (int p = 0; p < 3; ++p)
    usable = usable && job.source.pitches[p] == static_cast<int32_t>(job.source.pitches[p]);
  return {left, 0, usable ? Max(right + 1 - left, 0) : 0, Max(job.size.height + 1 - taps, 0)};
}

template <typename Sampler>
const void* WarpKernelOf() {
  return reinterpret_cast<const void*>(WarpTiles<Sampler>);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_CUH_
