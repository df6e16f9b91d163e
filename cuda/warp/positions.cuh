// The positions of one thread's column in a tile of a warp.

#ifndef TWINCV_CUDA_WARP_POSITIONS_CUH_
#define TWINCV_CUDA_WARP_POSITIONS_CUH_

#include <cstdint>

#include "common/math/locator.h"
#include "cuda/device/tile.cuh"
#include "cuda/warp/kernels.h"
#include "cuda/warp/map.cuh"

namespace twincv::internal::cuda {

struct LocateMemory {
  MapRow rows[kMaxTileRows];
  // For each thread's column, x and y of the map's rows around an entry, blended across.
  float4 columns[2][kTileColumns];
};

static __device__ __noinline__ void BlendMapColumn(const Map& map, int32_t x, int32_t entry,
                                                   LocateMemory& memory) {
  BlendMapAcross<false>(
      map, x, entry, TapsOf(map.interpolation),
      [&](int axis, int row, float value) { (&memory.columns[axis][threadIdx.x].x)[row] = value; });
}

// Any other map is read as a stretched one, which gives the same.
__device__ inline bool IsDenseAndAligned(const Locator& locator) {
  return locator.kind == Locating::kDenseMap && IsAligned(locator.map);
}

// Asks for a tile's entries of a dense map, as far as a line for each thread goes.
__device__ inline void PrefetchMap(const Map& map, const TileBounds& tile) {
  constexpr int kLineEntries = 16;
  const int column = threadIdx.x;
  if (column < tile.columns)
    PrefetchLine(
        map.Address(0, tile.x + column, tile.y + Min(column % kLineEntries, tile.rows - 1)));
}

// Every thread calls this before it reads a stretched map.
__device__ __forceinline__ void PrepareTile(const Locator& locator, const TileBounds& tile,
                                            LocateMemory& memory) {
  if (const int r = threadIdx.x; r < kMaxTileRows)
    memory.rows[r] = {locator.map, tile.y + Min(r, tile.rows - 1)};
  __syncthreads();
}

// One column of a tile, and its rows `first`, `first + step` and so on.
struct TileColumn {
  const Locator& locator;
  const TileBounds& tile;
  LocateMemory& memory;
  int32_t x;
  int first;
  int step;

  // Turns a map's values into positions.
  template <int kCount>
  __device__ __forceinline__ void ToPosition(int row, Point* points) const {
    const Map& map = locator.map;
    if (map.is_absolute) return;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      points[i] = {map.axes[0].ToPosition(points[i].x, x),
                   map.axes[1].ToPosition(points[i].y, tile.y + row + i * step)};
    }
  }
};

// Each of these three goes down a column. Locate gives the positions of kCount of its rows from
// `row` on, and any for those past the tile's end.

template <int kCount>
class MatrixColumn {
 public:
  __device__ explicit MatrixColumn(const TileColumn& column) : column_(column) {}

  __device__ __forceinline__ void Locate(int row, Point* points) const {
    const auto transform = [&](auto perspective) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        points[i] = Transform<perspective>(
            column_.locator.matrix, static_cast<float>(column_.x),
            fmaf(i, static_cast<float>(column_.step), static_cast<float>(column_.tile.y + row)));
      }
    };
    column_.locator.kind == Locating::kAffine ? transform(std::false_type())
                                              : transform(std::true_type());
  }

 private:
  TileColumn column_;
};

// The entries of a group are on their way while the group before them is sampled.
template <int kCount>
class DenseMapColumn {
 public:
  // Only for aligned maps.
  __device__ explicit DenseMapColumn(const TileColumn& column)
      : column_(column),
        entries_{column.locator.map.Address(0, column.x, column.tile.y + column.first),
                 column.locator.map.Address(1, column.x, column.tile.y + column.first)} {
    LoadAhead(column.first);
  }

  __device__ __forceinline__ void Locate(int row, Point* points) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) points[i] = ahead_[i];
    column_.ToPosition<kCount>(row, points);
  }

  __device__ __forceinline__ void LoadAhead(int row) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (row + i * column_.step < column_.tile.rows) {
        ahead_[i] = {__ldg(reinterpret_cast<const float*>(entries_[0])),
                     __ldg(reinterpret_cast<const float*>(entries_[1]))};
      }
#pragma unroll
      for (int axis = 0; axis < 2; ++axis)
        entries_[axis] += column_.locator.map.pitches[axis] * column_.step;
    }
  }

 private:
  TileColumn column_;
  const uint8_t* entries_[2];
  Point ahead_[kCount] = {};
};

template <int kCount>
class StretchedMapColumn {
 public:
  __device__ explicit StretchedMapColumn(const TileColumn& column) : column_(column) {}

  __device__ __forceinline__ void Locate(int row, Point* points) {
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      points[i] = BetweenRows(column_.memory.rows[row + i * column_.step]);
    column_.ToPosition<kCount>(row, points);
  }

 private:
  __device__ __forceinline__ Point BetweenRows(const MapRow& row) {
    const Map& map = column_.locator.map;
    if (row.entry != entry_) {
      entry_ = row.entry;
      BlendMapColumn(map, column_.x, entry_, column_.memory);
    }
    const float4 xs = column_.memory.columns[0][threadIdx.x];
    const float4 ys = column_.memory.columns[1][threadIdx.x];
    const float values[2][kMaxMapTaps] = {{xs.x, xs.y, xs.z, xs.w}, {ys.x, ys.y, ys.z, ys.w}};
    Point point;
    row.Blend<1>(map, &values, &point);
    return point;
  }

  TileColumn column_;
  int32_t entry_ = -1;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_POSITIONS_CUH_
