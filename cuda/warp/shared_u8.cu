// A warp of packed 8-bit pixels by a matrix or a coarse map, where the image shrinks little.
//
// A tile is made a square of 32x32 pixels at a time. The source under the square is first copied to
// shared memory with its border, so that taps cost the same at any angle and none lies at an edge.
// A thread has every fourth pixel of one row. Squares are sampled whole, even where they overhang
// the output, and one whose source does not fit is sampled from global memory.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "cuda/device/lanes.cuh"
#include "cuda/warp/byte_tile.cuh"
#include "cuda/warp/map.cuh"
#include "cuda/warp/shared_area.cuh"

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
      points[i] = {map_.axes[0].ToPosition(points[i].x, left_ + column + i * kRowThreads),
                   map_.axes[1].ToPosition(points[i].y, y_)};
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
class SquareWarper {
 public:
  enum class Action : uint8_t { kLoad, kFill, kSampleAnywhere };

  struct Memory {
    ByteTile<kStep, kWarpSize / kRowThreads> tile;
    SharedArea shared;
    MapMemory map;
    AreaPlan plans[kTileColumns / kSquareSide];
    Action actions[kTileColumns / kSquareSide];
    WarpJob job;
  };

  __device__ SquareWarper(const WarpLaunch& launch, const TileBounds& bounds, Memory& memory)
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

  // A warp finds the source area under its square from the ends of each row, and prefetches it. A
  // matrix's positions are monotonic along a row, but for the three roundings of a quotient. A
  // map's need not be, so its windows are checked again when they are sampled.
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
    const FirstTap first = FirstTapAt<kTaps>({ends[0], ends[1]});
    const FirstTap last = FirstTapAt<kTaps>({-ends[2], -ends[3]});
    const Rect area = {first.x & -4, first.y, last.x + kTaps - (first.x & -4),
                       last.y + kTaps - first.y};
    const Size size = job_.size;
    const bool touches =
        Touches(area.x, area.width, size.width) && Touches(area.y, area.height, size.height);
    if (kKind != Locating::kStretchedMap && !touches && job_.border == Border::kConstant)
      return decide(Action::kFill);
    if (area.width > kSharedColumns || area.height > kSharedRows)
      return decide(Action::kSampleAnywhere);
    decide(Action::kLoad);
    const AreaPlan plan(job_, kStep, area);
    if (lane == 0) memory_.plans[left / kSquareSide] = plan;
    if (left == 0 || plan.way == AreaPlan::Way::kWithBorder) return;
    const uint8_t* end = plan.first + lane % 2 * (area.width - 1) * kStep;
#pragma unroll
    for (int r = 0; r < kSharedRows; r += kWarpSize / 2) {
      if (r + lane / 2 < area.height) PrefetchLine(RowAt(end, r + lane / 2, plan.pitch));
    }
  }

  // Returns a bit for each of this thread's pixels that is yet to be sampled.
  __device__ __forceinline__ uint32_t SampleSquares(Locating kind) const {
    using enum Locating;
    const AreaLoader<kStep> loader(memory_.shared);
    uint32_t missed = 0;
#pragma unroll 1
    for (int square = 0; square * kSquareSide < bounds_.columns; ++square) {
      const int column = square * kSquareSide + Column();
      const Action action = memory_.actions[square];
      if (action == Action::kLoad) {
        const AreaPlan plan = memory_.plans[square];
        loader.Run(plan, job_, launch_.background);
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
    FirstTap places[kGroup];
    const uint32_t* windows[kGroup];
    bool inside = true;
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      places[i] = FirstTapAt<kTaps>(points[i]);
      const uint32_t x = static_cast<uint32_t>(places[i].x) - area.x;
      const uint32_t y = static_cast<uint32_t>(places[i].y) - area.y;
      inside &= (x <= static_cast<uint32_t>(area.width - kTaps)) &
                (y <= static_cast<uint32_t>(area.height - kTaps));
      windows[i] = memory_.shared.pixels + (y * kSharedColumns + x);
    }
    if (kKind == Locating::kStretchedMap && !inside) return false;
    Pixel pixels[kGroup];
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      pixels[i] = BlendBytes<kTaps, kStep>(
          launch_.stages.interpolation, places[i], [&](int r, const auto& take) {
#pragma unroll
            for (int v = 0; v < kTaps * kStep; ++v) {
              const uint32_t word = windows[i][r * kSharedColumns + v / kStep];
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
    const FirstTap place = FirstTapAt<kTaps>(point);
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
  __shared__ typename SquareWarper<kStep, kTaps>::Memory memory;
  const WarpJob& listed = launch.jobs[launch.grid.strided ? 0 : blockIdx.z];
  const TileBounds bounds = BoundsIn(listed.target.size, launch.grid, launch.tile_columns);
  if (bounds.empty()) return;
  ShareListedJob(launch.grid, listed, memory.job);
  SquareWarper<kStep, kTaps>(launch, bounds, memory).Run();
  memory.tile.Write(launch.stages.writer, memory.job.target, bounds);
}

constexpr Function<WarpLaunch> kFunctions[] = {
    WarpSquares<1, 1>, WarpSquares<1, 2>, WarpSquares<1, 4>, WarpSquares<3, 1>, WarpSquares<3, 2>,
    WarpSquares<3, 4>, WarpSquares<4, 1>, WarpSquares<4, 2>, WarpSquares<4, 4>,
};

int Variant(const WarpCase& which) {
  return 3 * PixelSizeIndex(which.step()) + TapsIndex(which.taps());
}

// Whether DivideBoth could meet a subnormal reciprocal, remainder or quotient. A sum that is not 0
// is at least 2^-24 of the smallest entry, and at most 2^22 times the largest.
bool IsExtreme(const Locator& locator) {
  if (locator.kind != Locating::kPerspective) return false;
  float smallest = FLT_MAX;
  float largest = 0;
  for (const float entry : locator.matrix) {
    if (entry != 0) smallest = Min(smallest, std::fabs(entry));
    largest = Max(largest, std::fabs(entry));
  }
  return smallest < 0x1p-76f || largest > 0x1p100f ||
         smallest < 0x1p-80f * (std::fabs(locator.matrix[6]) + std::fabs(locator.matrix[7]) +
                                std::fabs(locator.matrix[8]));
}

bool CanLocate(const WarpJob& job) {
  const Locator& locator = job.locator;
  if (job.border == Border::kTransparent || !HasShortOffsets(job, 0)) return false;
  if (locator.HasMatrix()) return !IsExtreme(locator);
  // A tile's rows must have no more than two of the map's entries.
  return locator.kind == Locating::kStretchedMap && IsAligned(locator.map) &&
         locator.map.axes[1].span <= job.target.size.height / kSquareSide;
}

bool CanRun(const WarpCase& which) {
  return which.stages.reader.source_type == DataType::kU8 && which.taps() <= 4 &&
         which.IsPacked() && !which.jobs.empty() && std::ranges::all_of(which.jobs, CanLocate);
}

// Whether the source under a square fits shared memory, given its size for each output pixel.
bool SquareFits(float width, float height, int taps) {
  return width * (kSquareSide - 1) < static_cast<float>(kSharedColumns - 3 - taps) &&
         height * (kSquareSide - 1) < static_cast<float>(kSharedRows - taps);
}

bool SquaresFit(const WarpJob& job, int taps) {
  const Locator& locator = job.locator;
  const auto width = static_cast<float>(job.target.size.width);
  const auto height = static_cast<float>(job.target.size.height);
  if (locator.kind == Locating::kStretchedMap) {
    // The map's values are unknown here, so it is taken to stretch the source evenly.
    return SquareFits(static_cast<float>(job.size.width) / width,
                      static_cast<float>(job.size.height) / height, taps);
  }
  // A matrix stretches most at a corner.
  const float* m = locator.matrix;
  const bool affine = locator.kind == Locating::kAffine;
  for (int corner = 0; corner < (affine ? 1 : 4); ++corner) {
    const float x = corner % 2 == 0 ? 0 : width;
    const float y = corner < 2 ? 0 : height;
    const Point point = affine ? Point{} : Transform<true>(m, x, y);
    const float w = affine ? 1 : std::fabs(RowTimes(m + 6, x, y));
    const auto stretch = [&](const float* row, float position) {
      return (std::fabs(row[0] - position * m[6]) + std::fabs(row[1] - position * m[7])) / w;
    };
    if (!SquareFits(stretch(m, point.x), stretch(m + 3, point.y), taps)) return false;
  }
  return true;
}

bool IsFaster(const WarpCase& which) {
  return std::ranges::all_of(which.jobs,
                             [&](const WarpJob& job) { return SquaresFit(job, which.taps()); });
}

// A tile is as high as a square, and gets narrower while a multiprocessor would have too few.
Tiling Prepare(WarpLaunch& launch, const LaunchSize& batch) {
  PrepareBytes(launch);
  const int64_t down = int64_t{batch.images} * DivideRoundingUp(batch.size.height, kSquareSide);
  int32_t& columns = launch.tile_columns = kTileColumns;
  while (columns > kSquareSide &&
         down * DivideRoundingUp(batch.size.width, columns) <
             int64_t{batch.multiprocessors} * kSquareTilesPerMultiprocessor)
    columns /= 2;
  return {DivideRoundingUp(batch.size.width, columns), kTileColumns, kSquareSide};
}

}  // namespace

extern const WarpKernel kSharedU8Warp = {.name = "cuda/warp/shared_u8",
                                         .can_run = CanRun,
                                         .is_faster = IsFaster,
                                         .functions = kFunctions,
                                         .variant = Variant,
                                         .prepare = Prepare};

}  // namespace twincv::internal::cuda
