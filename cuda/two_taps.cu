// A resize with up to two taps. A block samples a tile into shared memory, then writes it out.

#include <cstdint>

#include "cuda/read.cuh"
#include "cuda/route.cuh"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {
namespace {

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
  TileSlots<Read::kChannels> slots;
  bool sampled;       // False in the padding.
  bool whole;         // Whether the taps that this thread worked out are whole.
  int32_t first_row;  // The tile's rows in [first_row, end_row) are not padding.
  int32_t end_row;
};

template <typename Read>
__device__ __forceinline__ ColumnPlan<Read> PlanTile(const ResizeLaunch& launch, const Route& route,
                                                     int64_t source_offset, const TileBounds& tile,
                                                     RowPlan<Read>* rows) {
  const int thread = threadIdx.x;
  const Reader& reader = launch.reader;
  ColumnPlan<Read> plan;
  plan.first_row = Clamp(route.rows.begin - tile.y, 0, tile.rows);
  plan.end_row = Clamp(route.rows.end - tile.y, plan.first_row, tile.rows);
  plan.sampled = route.columns.Samples(tile.x + thread);
  plan.whole = true;
  if (plan.first_row == plan.end_row) return plan;

  // Rows are taken in groups, so the last one stands in for those that a group overhangs.
  if (thread < tile.rows + kRowsAtOnce) {
    const int32_t y = tile.y + Clamp(thread, plan.first_row, plan.end_row - 1);
    const Taps taps = TapsAt(route.rows, Direction::kRows, y);
    plan.whole = taps.IsWhole();
    rows[thread].weights = MakeRowWeights(taps);
#pragma unroll
    for (int t = 0; t < 2; ++t) {
#pragma unroll
      for (int p = 0; p < Read::kPlanes; ++p) {
        rows[thread].sources[t].planes[p] =
            route.source.Row(reader.components[p], taps.index[t]) + source_offset;
      }
    }
  }
  if (!plan.sampled) return plan;
  const Taps taps = TapsAt(route.columns, Direction::kColumns, tile.x + thread);
  plan.whole &= taps.IsWhole();
  plan.read = Read(route.source, source_offset, reader, taps);
  // Every result of a reader is some channel's, and grey is the first's.
  plan.slots = {launch.writer, [&](int channel) {
                  return Read::kChannels == 1 ? 0 : Read::ResultFor(reader, channel);
                }};
  return plan;
}

template <typename Read, typename Row>
__device__ __forceinline__ void PickRows(const ResizeLaunch& launch, const ColumnPlan<Read>& plan,
                                         const RowPlan<Read>* rows, Row* tile) {
#pragma unroll 1
  for (int first = plan.first_row; first < plan.end_row; first += kRowsAtOnce) {
    Pixel loaded[kRowsAtOnce];
#pragma unroll
    for (int i = 0; i < kRowsAtOnce; ++i) loaded[i] = plan.read.LoadOne(rows[first + i].sources[0]);
#pragma unroll
    for (int i = 0; i < kRowsAtOnce; ++i)
      plan.slots.Store(launch.writer, plan.read.Pick(launch.reader, loaded[i]), tile[first + i]);
  }
}

template <Access kAccess, typename Read, typename Row>
__device__ __forceinline__ void BlendRowGroups(const ResizeLaunch& launch,
                                               const ColumnPlan<Read>& plan,
                                               const RowPlan<Read>* rows, Row* tile) {
  constexpr int kGroup = kAccess == Access::kBytes   ? Read::kRowsAsBytes
                         : kAccess == Access::kWords ? 2
                                                     : kRowsAtOnce;
#pragma unroll 1
  for (int first = plan.first_row; first < plan.end_row; first += kGroup) {
    if constexpr (kAccess != Access::kBytes) {
      // Neighbouring threads share lines, so each asks for one of the next group's rows. On an H200
      // that saved 6% of 1080p to 720p; looking two groups ahead saved less.
      const int i = threadIdx.x % (2 * kGroup);
      const int ahead = first + kGroup + i / 2;
      if (ahead < plan.end_row) plan.read.Prefetch(rows[ahead].sources[i % 2]);
    }
    typename Read::Two loaded[kGroup][2];
#pragma unroll
    for (int i = 0; i < 2 * kGroup; ++i) {
      loaded[i / 2][i % 2] =
          plan.read.template LoadTwo<kAccess>(rows[first + i / 2].sources[i % 2]);
    }
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      const Pixel upper = plan.read.Sums(launch.reader, loaded[i][0]);
      const Pixel lower = plan.read.Sums(launch.reader, loaded[i][1]);
      const RowWeights weights = rows[first + i].weights;
      Pixel pixel{};
#pragma unroll
      for (int k = 0; k < Read::kChannels; ++k)
        pixel.channel[k] = BlendSums(upper.channel[k], lower.channel[k], weights);
      plan.slots.Store(launch.writer, pixel, tile[first + i]);
    }
  }
}

template <typename Read, typename Row>
__device__ __forceinline__ void BlendTile(const ResizeLaunch& launch, const ColumnPlan<Read>& plan,
                                          const RowPlan<Read>* rows, Row* tile) {
  if constexpr (Read::kLoadsWords) {
    if (plan.read.access() == Access::kWordsInPhase)
      return BlendRowGroups<Access::kWordsInPhase>(launch, plan, rows, tile);
    if (plan.read.access() == Access::kWords)
      return BlendRowGroups<Access::kWords>(launch, plan, rows, tile);
  }
  BlendRowGroups<Access::kBytes>(launch, plan, rows, tile);
}

template <typename Read>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    BlendTwoTaps(const __grid_constant__ ResizeLaunch launch) {
  __shared__ RowPlan<Read> rows[kMaxTileRows + kRowsAtOnce];
  __shared__ TileRow<Max(Read::kChannels, 3)> tile[kMaxTileRows + kRowsAtOnce];
  __shared__ Route indirect;

  TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  const bool listed = launch.routing == ResizeLaunch::Routing::kListed;
  if (!listed) {
    if (threadIdx.x == 0) LowerIndirect(launch, &indirect);
    __syncthreads();
    if (indirect.arithmetic != Arithmetic::kTwoTaps) return;
  }
  // Lowering is slow, so a block that has done it may have several tiles.
  for (int32_t remaining = bounds.rows;; bounds.y += bounds.rows) {
    bounds.rows = Min(remaining, kMaxTileRows);
    ColumnPlan<Read> plan =
        listed ? PlanTile<Read>(launch, ListedRoute(launch),
                                ImageIndex(launch.grid) * launch.grid.source_stride, bounds, rows)
               : PlanTile<Read>(launch, indirect, 0, bounds, rows);
    const bool picks = __syncthreads_and(plan.whole);
    if (!plan.sampled) {
      plan.end_row = plan.first_row;
    } else if (picks) {
      PickRows(launch, plan, rows, tile);
    } else {
      BlendTile(launch, plan, rows, tile);
    }
    PadAndWriteTile(launch, bounds, plan.first_row, plan.end_row, tile);
    if ((remaining -= bounds.rows) == 0) return;
  }
}

template <typename Read>
const void* KernelOf() {
  return reinterpret_cast<const void*>(BlendTwoTaps<Read>);
}

}  // namespace

// One kernel for each inner loop. Everything else is a uniform branch inside it.
const void* TwoTapKernel(const Reader& reader) {
  using enum Conversion;
  const bool three_planes = reader.components[1].plane != reader.components[2].plane;
  switch (reader.conversion) {
    case kRgbToGray:
      return KernelOf<ConvertingReader<kRgbToGray, 3, 3>>();
    case kYuvToRgb:
      return three_planes ? KernelOf<ConvertingReader<kYuvToRgb, 3, 3>>()
                          : KernelOf<ConvertingReader<kYuvToRgb, 3, 2>>();
    case kP010ToRgb:
      return KernelOf<ConvertingReader<kP010ToRgb, 3, 2>>();
    case kP010ToGray:
      return KernelOf<ConvertingReader<kP010ToGray, 1, 1>>();
    case kNone:
      break;
  }
  const int step = reader.components[0].step;
  if (reader.channels == 1)
    return step == 1 ? KernelOf<PackedReader<1, 1>>() : KernelOf<ConvertingReader<kNone, 1, 1>>();
  if (reader.channels == 2) return KernelOf<PackedReader<2, 2>>();
  if (reader.channels == 4) return KernelOf<PackedReader<4, 4>>();
  if (step == 1) return KernelOf<ConvertingReader<kNone, 3, 3>>();
  return step == 3 ? KernelOf<PackedReader<3, 3>>() : KernelOf<PackedReader<4, 3>>();
}

}  // namespace twincv::internal::cuda
