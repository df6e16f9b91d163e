// OpenCV's nearest and linear resizes of 8-bit images, from any pixel format.
//
// A thread has one column of a tile. It loads its two taps from each source row straight from
// global memory, several rows at a time, and puts the blend in a shared-memory tile. The block then
// normalises the tile and writes it with wide stores.

#include <cstdint>

#include "cuda/resize/indirect.cuh"
#include "cuda/resize/linear_u8_read.cuh"
#include "cuda/resize/padding.cuh"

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
__device__ __forceinline__ ColumnPlan<Read> PlanTile(const ResizeLaunch& launch,
                                                     const ImageJob& job, int64_t source_offset,
                                                     const TileBounds& tile, RowPlan<Read>* rows) {
  const int thread = threadIdx.x;
  const Reader& reader = launch.reader;
  ColumnPlan<Read> plan;
  plan.first_row = Clamp(job.rows.begin - tile.y, 0, tile.rows);
  plan.end_row = Clamp(job.rows.end - tile.y, plan.first_row, tile.rows);
  plan.sampled = job.columns.Samples(tile.x + thread);
  plan.whole = true;
  if (plan.first_row == plan.end_row) return plan;

  // Rows are taken in groups, so the last one stands in for those that a group overhangs.
  if (thread < tile.rows + kRowsAtOnce) {
    const int32_t y = tile.y + Clamp(thread, plan.first_row, plan.end_row - 1);
    const Taps taps = TapsAt(job.rows, Direction::kRows, y);
    plan.whole = taps.IsWhole();
    rows[thread].weights = MakeRowWeights(taps);
#pragma unroll
    for (int t = 0; t < 2; ++t) {
#pragma unroll
      for (int p = 0; p < Read::kPlanes; ++p) {
        rows[thread].sources[t].planes[p] =
            job.source.Row(reader.components[p], taps.index[t]) + source_offset;
      }
    }
  }
  if (!plan.sampled) return plan;
  const Taps taps = TapsAt(job.columns, Direction::kColumns, tile.x + thread);
  plan.whole &= taps.IsWhole();
  plan.read = Read(job.source, source_offset, reader, taps);
  // A grey reader has one result, which every output channel takes.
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
  __shared__ ImageJob indirect;

  TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  const bool listed = launch.job_source == ResizeLaunch::JobSource::kListed;
  if (!listed) {
    if (threadIdx.x == 0) LowerIndirect(launch, &indirect);
    __syncthreads();
    if (indirect.arithmetic != Arithmetic::kTwoTaps) return;
  }
  // Working out an indirect job is slow, so such a block makes several tiles.
  for (int32_t remaining = bounds.rows;; bounds.y += bounds.rows) {
    bounds.rows = Min(remaining, kMaxTileRows);
    ColumnPlan<Read> plan =
        listed ? PlanTile<Read>(launch, ListedJob(launch),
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

// One instance for each inner loop. Everything else is a uniform branch inside it.
constexpr Function<ResizeLaunch> kFunctions[] = {
    BlendTwoTaps<PackedReader<1, 1>>,
    BlendTwoTaps<PackedReader<2, 2>>,
    BlendTwoTaps<PackedReader<3, 3>>,
    BlendTwoTaps<PackedReader<4, 4>>,
    BlendTwoTaps<PackedReader<4, 3>>,  // Drops alpha.
    BlendTwoTaps<ConvertingReader<Conversion::kNone, 1, 1>>,
    BlendTwoTaps<ConvertingReader<Conversion::kNone, 3, 3>>,
    BlendTwoTaps<ConvertingReader<Conversion::kRgbToGray, 3, 3>>,
    BlendTwoTaps<ConvertingReader<Conversion::kYuvToRgb, 3, 2>>,
    BlendTwoTaps<ConvertingReader<Conversion::kYuvToRgb, 3, 3>>,
    BlendTwoTaps<ConvertingReader<Conversion::kMaskedYuvToRgb, 3, 2>>,
    BlendTwoTaps<ConvertingReader<Conversion::kMaskedYuvToRgb, 3, 3>>,
    BlendTwoTaps<ConvertingReader<Conversion::kTenBitsToRgb, 3, 2>>,
    BlendTwoTaps<ConvertingReader<Conversion::kTenBitsToRgb, 3, 3>>,
    BlendTwoTaps<ConvertingReader<Conversion::kTenBitsToGray, 1, 1>>,
};

int Variant(const ResizeCase& which) {
  enum {
    kPacked1,
    kPacked2,
    kPacked3,
    kPacked4,
    kDropsAlpha,
    kOneOfSeveral,
    kPlanar,
    kToGray,
    kYuvInTwoPlanes,
    kYuvInThreePlanes,
    kMaskedInTwoPlanes,
    kMaskedInThreePlanes,
    kTenBitsInTwoPlanes,
    kTenBitsInThreePlanes,
    kTenBitsToGray,
    kCount
  };
  static_assert(kCount == std::size(kFunctions));
  const Reader& reader = which.job.reader;
  const int step = reader.components[0].step;
  if (reader.conversion == Conversion::kRgbToGray) return kToGray;
  if (reader.conversion == Conversion::kTenBitsToGray) return kTenBitsToGray;
  const bool shares_plane = reader.components[1].plane == reader.components[2].plane;
  if (reader.conversion == Conversion::kYuvToRgb)
    return shares_plane ? kYuvInTwoPlanes : kYuvInThreePlanes;
  if (reader.conversion == Conversion::kMaskedYuvToRgb)
    return shares_plane ? kMaskedInTwoPlanes : kMaskedInThreePlanes;
  if (reader.conversion == Conversion::kTenBitsToRgb)
    return shares_plane ? kTenBitsInTwoPlanes : kTenBitsInThreePlanes;
  if (reader.channels == 1) return step == 1 ? kPacked1 : kOneOfSeveral;
  if (reader.channels != 3) return reader.channels == 2 ? kPacked2 : kPacked4;
  return step == 1 ? kPlanar : step == 3 ? kPacked3 : kDropsAlpha;
}

// Of the jobs that keep their size, it takes those of plans that pad and those that convert colour.
// The others may repeat or skip channels in ways that no instance has.
bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  const bool converts = job.reader.conversion != Conversion::kNone;
  return job.arithmetic == Arithmetic::kTwoTaps && which.FitsByteTile() &&
         !job.reader.AddsAlpha() &&
         (which.indirect || !job.IsUnchanged() || which.HasPadding() || converts);
}

Tiling Prepare(ResizeLaunch& launch, const LaunchSize& batch) {
  if (launch.job_source == ResizeLaunch::JobSource::kListed)
    return ByteTiling(launch.writer, batch.size, kTileBytesPerColumn);
  return {DivideRoundingUp(batch.size.width, kTileColumns), kTileColumns, kMaxLoweredRows,
          kRowsAtOnce, kLoweredBlocksPerMultiprocessor};
}

}  // namespace

extern const ResizeKernel kLinearU8 = {.name = "cuda/resize/linear_u8",
                                       .can_run = CanRun,
                                       .functions = kFunctions,
                                       .variant = Variant,
                                       .prepare = Prepare};

}  // namespace twincv::internal::cuda
