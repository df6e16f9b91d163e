// The positions of one thread's column in a tile of a warp.

#ifndef TWINCV_CUDA_LOCATE_CUH_
#define TWINCV_CUDA_LOCATE_CUH_

#include <cstdint>

#include "common/locator.h"
#include "cuda/prefetch.cuh"
#include "cuda/route.cuh"

namespace twincv::internal::cuda {

// Where an output row reads a stretched map. With fewer taps, only `t` counts.
struct MapRow {
  PointFilter<kMaxMapTaps> filter;
  int32_t entry;
};

// The map's rows around an entry, blended across for one column.
struct MapColumn {
  float values[2][kMaxMapTaps];
};

static __device__ __noinline__ MapColumn BlendMapColumn(const Map& map, Position column,
                                                        int32_t entry) {
  MapColumn blended = {};
  VisitMapTaps(map, [&](auto taps) {
    const PointFilter<taps> filter(map.interpolation, column.t);
#pragma unroll
    for (int i = 0; i < 2 * taps; ++i)
      blended.values[i % 2][i / 2] =
          map.Across(i % 2, filter, column.pixel, map.axes[1].Entry(entry, taps, i / 2));
  });
  return blended;
}

// Every thread calls this before it locates anything.
__device__ __forceinline__ void PrepareTile(const Locator& locator, const TileBounds& tile,
                                            MapRow* rows) {
  const Map& map = locator.map;
  if (locator.kind == Locating::kDenseMap) {
    // A thread for each line of 128 bytes, with 8 to a row.
    const int line = threadIdx.x % 8;
    const int axis = map.step == sizeof(float) ? line / 4 : 0;
    const int column = map.step == sizeof(float) ? line % 4 * 32 : line * 16;
    for (int r = threadIdx.x / 8; r < tile.rows && column < tile.columns; r += kTileColumns / 8)
      PrefetchLine(map.Address(axis, tile.x + column, tile.y + r));
  } else if (locator.kind == Locating::kStretchedMap) {
    if (const int r = threadIdx.x; r < tile.rows) {
      const Position down = map.axes[1].At(tile.y + r, TapsOf(map.interpolation));
      rows[r] = {{map.interpolation, down.t}, down.pixel};
    }
    __syncthreads();
  }
}

class ColumnLocator {
 public:
  __device__ ColumnLocator(const Locator& locator, int32_t x) : x_(x) {
    if (locator.kind == Locating::kStretchedMap)
      column_ = locator.map.axes[0].At(x, TapsOf(locator.map.interpolation));
  }

  // For these rows of the tile that starts at `top`.
  template <int kCount>
  __device__ __forceinline__ void Locate(const Locator& locator, const MapRow* map_rows,
                                         int32_t top, const int (&rows)[kCount], Point* points) {
    const Map& map = locator.map;
    const auto each = [&](const auto& point_at) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) points[i] = point_at(rows[i]);
    };
    const auto x = static_cast<float>(x_);
    if (locator.kind == Locating::kAffine)
      return each(
          [&](int r) { return Transform<false>(locator.matrix, x, static_cast<float>(top + r)); });
    if (locator.kind == Locating::kPerspective)
      return each(
          [&](int r) { return Transform<true>(locator.matrix, x, static_cast<float>(top + r)); });
    if (locator.kind == Locating::kStretchedMap) {
      each([&](int r) { return BetweenRows(map, map_rows[r]); });
    } else {
      const auto low_bits =
          static_cast<uint32_t>(reinterpret_cast<uintptr_t>(map.planes[0]) | map.pitches[0]);
      if (map.step == sizeof(float2) && low_bits % sizeof(float2) == 0) {
        each([&](int r) {
          return std::bit_cast<Point>(
              __ldcs(reinterpret_cast<const float2*>(map.Address(0, x_, top + r))));
        });
      } else {
        each([&](int r) {
          return Point{Load<float>(map.Address(0, x_, top + r)),
                       Load<float>(map.Address(1, x_, top + r))};
        });
      }
    }
    if (map.is_absolute) return;
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      points[i] = {map.axes[0].Decode(points[i].x, x_),
                   map.axes[1].Decode(points[i].y, top + rows[i])};
  }

 private:
  __device__ __forceinline__ Point BetweenRows(const Map& map, const MapRow& row) {
    if (row.entry != entry_) {
      entry_ = row.entry;
      blended_ = BlendMapColumn(map, column_, entry_);
    }
    const auto blend = [&](const auto& filter) {
      return Point{filter.Blend(blended_.values[0]), filter.Blend(blended_.values[1])};
    };
    if (map.interpolation == Interpolation::kNearest) return blend(PointFilter<1>({}, 0));
    return map.interpolation == Interpolation::kLinear ? blend(PointFilter<2>({}, row.filter.t))
                                                       : blend(row.filter);
  }

  int32_t x_;
  Position column_ = {};
  int32_t entry_ = -1;
  MapColumn blended_ = {};
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_LOCATE_CUH_
