// A warp of packed 8-bit pixels, a square of the tile at a time. The source under the square is
// first staged, so that taps cost the same at any angle and none lies at an edge. A thread has
// every fourth pixel of one row.
//
// Squares are sampled whole, even where they overhang the output.

#include <cstdint>

#include "cuda/byte_tile.cuh"
#include "cuda/lanes.cuh"
#include "cuda/map.cuh"
#include "cuda/square_stage.cuh"

namespace twincv::internal::cuda {
namespace {

static_assert(kSquareSide == kWarpSize);
constexpr int kRowThreads = kTileColumns / kSquareSide;

// For a map that has no more than two entries in a tile's rows.
struct MapMemory {
  MapRow rows[kSquareSide];
  float2 columns[kMaxMapTaps + 1][kTileColumns];  // The rows around those, blended across.
};

__device__ __forceinline__ void PrepareMap(const Map& map, const TileBounds& tile,
                                           MapMemory& memory) {
  if (const int r = threadIdx.x; r < kSquareSide) memory.rows[r] = {map, tile.y + r};
  __syncthreads();
  const int32_t entry = memory.rows[0].entry;
  const int rows = TapsOf(map.interpolation) + (memory.rows[kSquareSide - 1].entry - entry);
  if (static_cast<int>(threadIdx.x / kWarpSize * kSquareSide) < tile.columns) {
    BlendMapAcross<true>(map, tile.x + threadIdx.x, entry, rows,
                         [&](int axis, int row, float value) {
                           (&memory.columns[row][threadIdx.x].x)[axis] = value;
                         });
  }
  __syncthreads();
}

// The positions in one row of a tile. Locate gives kCount, kRowThreads apart, from a column on.
template <Locating kKind>
class RowLocator {
 public:
  __device__ RowLocator(const Locator& locator, const TileBounds& tile, const MapMemory& /*memory*/,
                        int row)
      : left_(tile.x), y_(static_cast<float>(tile.y + row)) {
#pragma unroll
    for (int i = 0; i < 9; ++i) matrix_[i] = locator.matrix[i];
  }

  // Whether the horizon lies between two columns.
  __device__ bool Flips(int first, int last) const {
    const auto w = [&](int column) {
      return RowTimes(matrix_ + 6, static_cast<float>(left_ + column), y_);
    };
    return kKind == Locating::kPerspective && (w(first) < 0) != (w(last) < 0);
  }

  template <int kCount>
  __device__ __forceinline__ void Locate(int column, Point* points) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const float x = static_cast<float>(left_ + column) + i * kRowThreads;
      points[i] = Transform<false>(matrix_, x, y_);
      if (kKind == Locating::kPerspective)
        DivideBoth(points[i].x, points[i].y, RowTimes(matrix_ + 6, x, y_));
    }
  }

 private:
  float matrix_[9];
  int32_t left_;
  float y_;
};

template <>
class RowLocator<Locating::kStretchedMap> {
 public:
  __device__ RowLocator(const Locator& locator, const TileBounds& tile, const MapMemory& memory,
                        int row)
      : map_(locator.map),
        row_(memory.rows[row]),
        columns_(memory.columns + (row_.entry - memory.rows[0].entry)),
        left_(tile.x),
        y_(tile.y + row) {}

  template <int kCount>
  __device__ __forceinline__ void Locate(int column, Point* points) const {
    float values[kCount][2][kMaxMapTaps];
#pragma unroll
    for (int i = 0; i < kCount * kMaxMapTaps; ++i) {
      const float2 both = columns_[i % kMaxMapTaps][column + i / kMaxMapTaps * kRowThreads];
      values[i / kMaxMapTaps][0][i % kMaxMapTaps] = both.x;
      values[i / kMaxMapTaps][1][i % kMaxMapTaps] = both.y;
    }
    row_.Blend<kCount>(map_, values, points);
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      points[i] = {map_.axes[0].Decode(points[i].x, left_ + column + i * kRowThreads),
                   map_.axes[1].Decode(points[i].y, y_)};
    }
  }

 private:
  const Map map_;
  MapRow row_;
  const float2 (*columns_)[kTileColumns];
  int32_t left_;
  int32_t y_;
};

template <int kStep, int kTaps>
class SquareSampler {
 public:
  enum class Action : uint8_t { kStage, kFill, kSampleAnywhere };

  struct Memory {
    ByteTile<kStep, kWarpSize / kRowThreads> tile;
    StagedArea staged;
    MapMemory map;
    StagePlan plans[kTileColumns / kSquareSide];
    Action actions[kTileColumns / kSquareSide];
    WarpJob job;
  };

  __device__ SquareSampler(const WarpLaunch& launch, const TileBounds& bounds, Memory& memory)
      : launch_(launch), bounds_(bounds), memory_(memory), job_(memory.job) {}

  // Every thread calls this.
  __device__ __forceinline__ void Run() const {
    using enum Locating;
    const Locating kind = job_.locator.kind;
    if (kind == kStretchedMap) PrepareMap(job_.locator.map, bounds_, memory_.map);
    if (static_cast<int>(threadIdx.x / kWarpSize * kSquareSide) < bounds_.columns)
      kind == kAffine        ? Plan<kAffine>()
      : kind == kPerspective ? Plan<kPerspective>()
                             : Plan<kStretchedMap>();
    __syncthreads();
    uint32_t missed = SampleSquares(kind);
#pragma unroll 1
    for (; missed != 0 && Row() < bounds_.rows; missed &= missed - 1)
      SampleAnywhere(Column() + (__ffs(missed) - 1) * kRowThreads);
    __syncthreads();
  }

 private:
  static constexpr int kCount = kSquareSide / kRowThreads;  // A thread's pixels in a square,
  static constexpr int kGroup = kTaps > 2 ? 2 : 4;          // and those that it takes at once.

  static __device__ int Column() { return threadIdx.x % kRowThreads; }
  static __device__ int Row() { return threadIdx.x / kRowThreads; }

  // A warp finds the area under its square from the ends of each row, and asks for it. Between
  // those a matrix's positions never turn back, but for a quotient's three roundings. A map's
  // might.
  template <Locating kKind>
  __device__ __forceinline__ void Plan() const {
    const int lane = threadIdx.x % kWarpSize;
    const int left = threadIdx.x - lane;
    const RowLocator<kKind> locator(job_.locator, bounds_, memory_.map,
                                    Min(lane, bounds_.rows - 1));
    float ends[4] = {kFarthest, kFarthest, kFarthest, kFarthest};  // The last two are negated.
    bool near = true;
    const auto include = [&](int column) {
      Point point;
      locator.template Locate<1>(left + column, &point);
      near &= fabsf(point.x) + fabsf(point.y) < kFarthest / 2;
      const float own[4] = {point.x, point.y, -point.x, -point.y};
#pragma unroll
      for (int i = 0; i < 4; ++i) ends[i] = fminf(ends[i], own[i]);
    };
    include(0);
    include(kSquareSide - 1);
    if constexpr (kKind == Locating::kStretchedMap) {
      include(kSquareSide / 2);
    } else {
      near &= !locator.Flips(left, left + kSquareSide - 1);
    }
#pragma unroll
    for (float& end : ends) {
      end = ReduceLanes(end, [](float a, float b) { return fminf(a, b); });
      if (kKind == Locating::kPerspective) end = fmaf(fabsf(end), -0x1p-20f, end);
    }
    Action& action = memory_.actions[left / kSquareSide];
    const auto decide = [&](Action chosen) {
      if (lane == 0) action = chosen;
    };
    if (!__all_sync(kAllLanes, near)) return decide(Action::kSampleAnywhere);
    const Place first = PlaceOf<kTaps>({ends[0], ends[1]});
    const Place last = PlaceOf<kTaps>({-ends[2], -ends[3]});
    const Rect area = {first.x & -4, first.y, last.x + kTaps - (first.x & -4),
                       last.y + kTaps - first.y};
    const Size size = job_.size;
    const bool touches =
        Touches(area.x, area.width, size.width) && Touches(area.y, area.height, size.height);
    if (kKind != Locating::kStretchedMap && !touches && job_.border == Border::kConstant)
      return decide(Action::kFill);
    if (area.width > kStagedColumns || area.height > kStagedRows)
      return decide(Action::kSampleAnywhere);
    decide(Action::kStage);
    const StagePlan plan(job_, kStep, area);
    if (lane == 0) memory_.plans[left / kSquareSide] = plan;
    if (left == 0 || plan.way == StagePlan::Way::kWithBorder) return;
    const uint8_t* end = plan.first + lane % 2 * (area.width - 1) * kStep;
#pragma unroll
    for (int r = 0; r < kStagedRows; r += kWarpSize / 2) {
      if (r + lane / 2 < area.height) PrefetchLine(RowAt(end, r + lane / 2, plan.pitch));
    }
  }

  // Returns a bit for each of this thread's pixels that is yet to be sampled.
  __device__ __forceinline__ uint32_t SampleSquares(Locating kind) const {
    using enum Locating;
    const Stager<kStep> stager(memory_.staged);
    uint32_t missed = 0;
#pragma unroll 1
    for (int square = 0; square * kSquareSide < bounds_.columns; ++square) {
      const int column = square * kSquareSide + Column();
      const Action action = memory_.actions[square];
      if (action == Action::kStage) {
        const StagePlan plan = memory_.plans[square];
        stager.Run(plan, job_, launch_.background);
        if (Row() >= bounds_.rows) continue;
        missed |= (kind == kAffine        ? SampleRow<kAffine>(plan.area, column)
                   : kind == kPerspective ? SampleRow<kPerspective>(plan.area, column)
                                          : SampleRow<kStretchedMap>(plan.area, column))
                  << square * kCount;
      } else if (action == Action::kFill) {
        Pixel pixels[kCount];
#pragma unroll
        for (Pixel& pixel : pixels) pixel = launch_.background;
        memory_.tile.template Put<kCount, kRowThreads>(launch_, column, Row(), pixels);
      } else {
        missed |= ((1u << kCount) - 1) << square * kCount;
      }
    }
    return missed;
  }

  template <Locating kKind>
  __device__ __forceinline__ uint32_t SampleRow(const Rect& area, int column) const {
    const RowLocator<kKind> locator(job_.locator, bounds_, memory_.map, Row());
    uint32_t missed = 0;
#pragma unroll(kTaps > 2 ? 1 : 2)
    for (int i = 0; i < kCount; i += kGroup) {
      if (!SampleGroup(locator, area, column + i * kRowThreads))
        missed |= ((1u << kGroup) - 1) << i;
    }
    return missed;
  }

  // False if the area lacks a window.
  template <Locating kKind>
  __device__ __forceinline__ bool SampleGroup(const RowLocator<kKind>& locator, const Rect& area,
                                              int column) const {
    Point points[kGroup];
    locator.template Locate<kGroup>(column, points);
    Place places[kGroup];
    const uint32_t* windows[kGroup];
    bool inside = true;
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      places[i] = PlaceOf<kTaps>(points[i]);
      const uint32_t x = static_cast<uint32_t>(places[i].x) - area.x;
      const uint32_t y = static_cast<uint32_t>(places[i].y) - area.y;
      inside &= (x <= static_cast<uint32_t>(area.width - kTaps)) &
                (y <= static_cast<uint32_t>(area.height - kTaps));
      windows[i] = memory_.staged.pixels + (y * kStagedColumns + x);
    }
    if (kKind == Locating::kStretchedMap && !inside) return false;
    Pixel pixels[kGroup];
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      pixels[i] = BlendBytes<kTaps, kStep>(
          launch_.stages.interpolation, places[i], [&](int r, const auto& take) {
#pragma unroll
            for (int v = 0; v < kTaps * kStep; ++v) {
              const uint32_t word = windows[i][r * kStagedColumns + v / kStep];
              take(v / kStep, v % kStep, kTaps == 1 ? word >> 8 * v : word, v % kStep);
            }
          });
    }
    memory_.tile.template Put<kGroup, kRowThreads>(launch_, column, Row(), pixels);
    return true;
  }

  // Straight from the source. A window at its edge takes the definition.
  __device__ __forceinline__ void SampleAnywhere(int column) const {
    const Locator& locator = job_.locator;
    const auto x = static_cast<float>(bounds_.x + column);
    const auto y = static_cast<float>(bounds_.y + Row());
    Point point = Transform<false>(locator.matrix, x, y);
    if (locator.kind == Locating::kPerspective) point = Transform<true>(locator.matrix, x, y);
    if (locator.kind == Locating::kStretchedMap)
      RowLocator<Locating::kStretchedMap>(locator, bounds_, memory_.map, Row())
          .Locate<1>(column, &point);
    const auto at = [&](int32_t u, int32_t v) {
      return RowAt(job_.source.planes[0] + u * kStep, v,
                   static_cast<int32_t>(job_.source.pitches[0]));
    };
    const Place place = PlaceOf<kTaps>(point);
    if (place.x >= 0 && place.x <= job_.size.width - kTaps && place.y >= 0 &&
        place.y <= job_.size.height - kTaps) {
      const Pixel pixel = BlendBytes<kTaps, kStep>(
          launch_.stages.interpolation, place, [&](int r, const auto& take) {
            const uint8_t* first = at(place.x, place.y + r);
#pragma unroll
            for (int v = 0; v < kTaps * kStep; ++v) take(v / kStep, v % kStep, __ldg(first + v), 0);
          });
      return memory_.tile.Put(launch_, column, Row(), &pixel);
    }
    PixelOf<float> background = {};
#pragma unroll
    for (int k = 0; k < kStep; ++k) background.channel[k] = launch_.background.channel[k];
    const PixelOf<float> sampled =
        SamplePoint<kTaps, kStep>(launch_.stages.interpolation, job_.border, job_.size, point,
                                  background, [&](int32_t u, int32_t v) {
                                    PixelOf<float> values = {};
#pragma unroll
                                    for (int k = 0; k < kStep; ++k)
                                      values.channel[k] = __ldg(at(u, v) + k);
                                    return values;
                                  });
    Pixel pixel = {};
#pragma unroll
    for (int k = 0; k < kStep; ++k) pixel.channel[k] = SaturateNumber<uint8_t>(sampled.channel[k]);
    memory_.tile.Put(launch_, column, Row(), &pixel);
  }

  const WarpLaunch& launch_;
  const TileBounds& bounds_;
  Memory& memory_;
  const WarpJob& job_;
};

template <int kStep, int kTaps>
__global__ void __launch_bounds__(kTileColumns, kSquareTilesPerMultiprocessor)
    WarpSquares(const __grid_constant__ WarpLaunch launch) {
#pragma nv_diag_suppress static_var_with_dynamic_init  // All that is read is written first.
  __shared__ typename SquareSampler<kStep, kTaps>::Memory memory;
  const WarpJob& listed = launch.jobs[launch.grid.strided ? 0 : blockIdx.z];
  const TileBounds bounds = BoundsIn(listed.target.size, launch.grid, launch.tile_columns);
  if (bounds.empty()) return;
  ShareListedJob(launch.grid, listed, memory.job);
  SquareSampler<kStep, kTaps>(launch, bounds, memory).Run();
  memory.tile.Write(launch.stages.writer, memory.job.target, bounds);
}

template <int kStep>
const void* KernelOf(int taps) {
  return reinterpret_cast<const void*>(taps == 1   ? WarpSquares<kStep, 1>
                                       : taps == 2 ? WarpSquares<kStep, 2>
                                                   : WarpSquares<kStep, 4>);
}

}  // namespace

const void* SquareWarpKernel(int step, int taps) {
  return step == 1 ? KernelOf<1>(taps) : step == 3 ? KernelOf<3>(taps) : KernelOf<4>(taps);
}

}  // namespace twincv::internal::cuda
