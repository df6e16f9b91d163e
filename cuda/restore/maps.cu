// Brings depth maps and labels back to frames. A thread has one column of a tile, and loads its
// taps straight from global memory: the maps are small, and neighbours share them in the L1 cache.
//
// For labels it takes the few rows that lie between the same rows of the maps, and goes through all
// planes with their best values in registers. No enlarged plane is ever stored.

#include "cuda/device/instructions.cuh"
#include "cuda/restore/column.cuh"
#include "cuda/restore/launch.h"

namespace twincv::internal::cuda {
namespace {

struct RestoreLaunch {
  Grid grid;
  RestoreJob jobs[kJobsPerLaunch];
};

template <typename T, int kTaps>
__device__ void WriteValues(const RestoreJob& job, const TileBounds& tile,
                            const RestoreTaps& column, const RestoreTaps* rows) {
  const PlacedMaps& maps = job.maps;
  WalkDown<kTaps>(
      maps, column, rows, tile.rows,
      [&](int32_t x, int32_t y) { return ToWork(LoadReadOnly<T>(maps.Address(0, x, y))); },
      [&](int r, float value) { job.StoreValue(tile.x + threadIdx.x, tile.y + r, value); });
}

// PlacedMaps::Label for up to kRows rows with the same first tap.
template <typename T, int kTaps, int kRows>
__device__ void WriteLabelRun(const RestoreJob& job, int32_t x, int32_t y,
                              const RestoreTaps& column, const RestoreTaps* rows, int count) {
  const PlacedMaps& maps = job.maps;
  const uint8_t* lines[kTaps];
  int32_t offsets[kTaps];
#pragma unroll
  for (int t = 0; t < kTaps; ++t) {
    lines[t] = maps.Address(0, column.first, maps.rows.Pixel(rows[0].first + t));
    offsets[t] = (maps.columns.Pixel(column.first + t) - column.first) * maps.step;
  }
  RestoreTaps own[kRows];
  float best[kRows];
  int32_t labels[kRows];
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    own[r] = rows[Min(r, count - 1)];
    best[r] = -INFINITY;
    labels[r] = 0;
  }
#pragma unroll(kRows > 4 ? 2 : 4)
  for (int32_t plane = 0; plane < maps.planes; ++plane) {
    float across[kTaps];
#pragma unroll
    for (int t = 0; t < kTaps; ++t) {
      across[t] = column.Blend(kTaps, [&](int k) {
        return ToWork(LoadReadOnly<T>(lines[t] + offsets[Min(k, kTaps - 1)]));
      });
      lines[t] += maps.plane_pitch;
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const float value = own[r].Blend(kTaps, [&](int t) { return across[Min(t, kTaps - 1)]; });
      if (value > best[r]) best[r] = value, labels[r] = plane;
    }
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    if (r < count) job.StoreLabel(x, y + r, labels[r]);
  }
}

template <typename T>
__device__ void WriteLabels(const RestoreJob& job, const TileBounds& tile,
                            const RestoreTaps& column, const RestoreTaps* rows) {
  constexpr int kFew = kLabelRows / 2;
  const int32_t x = tile.x + threadIdx.x;
  const int taps = job.maps.taps;
#pragma unroll 1
  for (int r = 0, count; r < tile.rows; r += count) {
    const int most = Min(tile.rows - r, taps == 2 ? kLabelRows : taps == 3 ? kFew : 1);
    for (count = 1; count < most && rows[r + count].first == rows[r].first;) ++count;
    if (taps == 1) {
      WriteLabelRun<T, 1, 1>(job, x, tile.y + r, column, rows + r, count);
    } else if (taps == 3) {
      WriteLabelRun<T, 3, kFew>(job, x, tile.y + r, column, rows + r, count);
    } else if (count <= kFew) {
      WriteLabelRun<T, 2, kFew>(job, x, tile.y + r, column, rows + r, count);
    } else {
      WriteLabelRun<T, 2, kLabelRows>(job, x, tile.y + r, column, rows + r, count);
    }
  }
}

// A tile's edge moves down to the start of the next run of rows with the same first tap, if that
// is near. So a run is seldom cut, which would take it through all planes twice. `rows` has the
// taps from the edge on, and those of the row above.
__device__ int RowsToNextRun(const RestoreTaps* rows, int most) {
  for (int r = 0; r < most; ++r) {
    if (rows[r].first != rows[r - 1].first) return r;
  }
  return 0;
}

template <typename T>
__global__ void __launch_bounds__(kTileColumns)
    LabelTiles(const __grid_constant__ RestoreLaunch launch) {
  __shared__ RestoreTaps with_neighbours[1 + kRestoreRows + kLabelRows];
  const RestoreJob& listed = launch.jobs[blockIdx.z];
  TileBounds tile = BoundsIn(listed.target.size, launch.grid, kTileColumns);
  if (tile.empty()) return;
  const RestoreTaps column = ShareTaps(
      listed.maps, {tile.x, tile.y - 1, tile.columns, 1 + tile.rows + kLabelRows}, with_neighbours);
  if (static_cast<int32_t>(threadIdx.x) >= tile.columns) return;
  const RestoreTaps* rows = with_neighbours + 1;
  const auto moved = [&](int edge) {
    const int32_t y = tile.y + edge;
    const int near = Min(Min(launch.grid.tile_rows, kLabelRows), listed.target.size.height - y);
    return edge + (y == 0 ? 0 : RowsToNextRun(rows + edge, near));
  };
  const int first = moved(0);
  tile = {tile.x, tile.y + first, tile.columns, moved(tile.rows) - first};
  const RestoreJob job = listed;
  WriteLabels<T>(job, tile, column, rows + first);
}

template <typename T>
__global__ void __launch_bounds__(kTileColumns)
    ValueTiles(const __grid_constant__ RestoreLaunch launch) {
  __shared__ RestoreTaps rows[kRestoreRows];
  const RestoreJob& listed = launch.jobs[blockIdx.z];
  const TileBounds tile = BoundsIn(listed.target.size, launch.grid, kTileColumns);
  if (tile.empty()) return;
  const RestoreTaps column = ShareTaps(listed.maps, tile, rows);
  if (static_cast<int32_t>(threadIdx.x) >= tile.columns) return;
  const RestoreJob job = listed;
  if (job.maps.taps == 4) return WriteValues<T, 4>(job, tile, column, rows);
  if (job.maps.taps == 3) return WriteValues<T, 3>(job, tile, column, rows);
  if (job.maps.taps == 2) return WriteValues<T, 2>(job, tile, column, rows);
  WriteValues<T, 1>(job, tile, column, rows);
}

const void* FunctionFor(DataType type, bool has_labels) {
  const auto of = [&]<typename T>(T) {
    return reinterpret_cast<const void*>(has_labels ? LabelTiles<T> : ValueTiles<T>);
  };
  return type == DataType::kF32   ? of(float{})
         : type == DataType::kF16 ? of(Float16{})
                                  : of(BFloat16{});
}

}  // namespace

void AppendRestoreFunctions(std::vector<const void*>& functions) {
  for (const DataType type : {DataType::kF32, DataType::kF16, DataType::kBF16})
    functions.insert(functions.end(), {FunctionFor(type, false), FunctionFor(type, true)});
}

cudaError_t LaunchRestore(const Jobs<RestoreJob>& jobs, Queue& queue) {
  RestoreLaunch launch = {};
  const void* function = FunctionFor(jobs.list[0].maps.type, jobs.list[0].HasLabels());
  const auto size_of = [](const RestoreJob& job) { return job.target.size; };
  const auto alike = [](const RestoreJob&, const RestoreJob&) { return true; };
  return ForEachRun(
      jobs, launch.grid, size_of, alike, [&](const RestoreJob* run, int32_t count, Size size) {
        for (int32_t i = 0; i < count; ++i) launch.jobs[i] = run[i];
        const Tiling tiling = {DivideRoundingUp(size.width, kTileColumns), kTileColumns,
                               kRestoreRows, kFewestRestoreRows, kRestoreTilesPerMultiprocessor};
        return LaunchTiles(queue, kRestoreName, function, launch, tiling, size.height, count);
      });
}

}  // namespace twincv::internal::cuda
