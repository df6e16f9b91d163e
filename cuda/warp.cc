#include "cuda/warp.h"

#include <cfloat>
#include <cmath>

namespace twincv::internal::cuda {
namespace {

bool IsPackedForWarps(const Reader& reader) {
  const int step = reader.components[0].step;
  return reader.IsPacked() && (step == 1 ? reader.channels == 1 : step >= 3);
}

// Which of the 8-bit kernels' results is a channel of the output. A packed pixel's are in the order
// of its values.
int ResultFor(const Reader& reader, int channel) {
  const int from = reader.output_channel_from[channel];
  return IsPackedForWarps(reader) ? reader.components[from].offset : from;
}

// Sets the launch's slots and background too. Null if the kernels for bytes do not apply.
const void* ChooseForBytes(WarpLaunch& launch) {
  const auto& [reader, interpolation, background, writer] = launch.stages;
  const int taps = TapsOf(interpolation);
  const bool packed = IsPackedForWarps(reader);
  if (reader.source_type != DataType::kU8 || taps > 4 || (!packed && reader.inputs != 3))
    return nullptr;
  for (int c = writer.channels - 1; c >= 0; --c) {
    launch.slots[ResultFor(reader, c)] = writer.planar ? c * kTileColumns : c;
    launch.background.channel[ResultFor(reader, c)] = writer.fill[c];
  }
  for (int k = writer.channels; k < kMaxChannels; ++k) launch.slots[k] = launch.slots[0];
  return packed ? PackedWarpKernel(reader.components[0].step, taps) : ConvertingWarpKernel(taps);
}

bool IsWide(const WarpStages& stages) {
  const auto& [reader, interpolation, background, writer] = stages;
  const int step = reader.components[0].step;
  bool wide = reader.depth != DataType::kU8 && TapsOf(interpolation) <= 2 &&
              IsPackedForWarps(reader) && writer.channels == step && writer.step == step &&
              !writer.normalizes && writer.type == reader.depth;
  for (int c = 0; c < writer.channels; ++c) wide = wide && ResultFor(reader, c) == c;
  return wide;
}

// Sets the launch's background too.
const void* ChooseForValues(WarpLaunch& launch) {
  const auto& [reader, interpolation, background, writer] = launch.stages;
  Writer planes = writer;
  planes.planar = true;
  const Target bits = {
      reinterpret_cast<uint8_t*>(launch.background.channel), 0, sizeof(int32_t), {}};
  for (int c = 0; c < writer.channels; ++c) {
    WriteValue(planes, bits, c, 0, 0,
               RoundToDepth(reader.depth, background.channel[reader.output_channel_from[c]]));
  }

  return IsWide(launch.stages)
             ? WideWarpKernel(BytesOf(reader.depth), writer.channels, TapsOf(interpolation))
             : DirectWarpKernel(TapsOf(interpolation));
}

bool IsSteep(const Locator& locator) {
  const float* m = locator.matrix;
  return locator.kind <= Locating::kPerspective &&
         std::fabs(m[3]) > kSteepSlope * (locator.kind == Locating::kAffine ? 1 : std::fabs(m[8]));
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

// Whether the source under a square will fit. This affects only speed.
bool SquareFits(float width, float height, int taps) {
  return width * (kSquareSide - 1) < static_cast<float>(kStagedColumns - 3 - taps) &&
         height * (kSquareSide - 1) < static_cast<float>(kStagedRows - taps);
}

bool SuitsSquares(const WarpJob& job, int taps) {
  const Locator& locator = job.locator;
  if (job.border == Border::kTransparent || locator.kind == Locating::kDenseMap ||
      IsExtreme(locator) || !HasShortOffsets(job, 0))
    return false;
  const auto width = static_cast<float>(job.target.size.width);
  const auto height = static_cast<float>(job.target.size.height);
  if (locator.kind == Locating::kStretchedMap) {
    // A tile's rows must have no more than two entries. The map's values are unknown here.
    return IsAligned(locator.map) &&
           locator.map.axes[1].span <= job.target.size.height / kSquareSide &&
           SquareFits(static_cast<float>(job.size.width) / width,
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

// Each tile is as high as a square.
cudaError_t LaunchSquares(WarpLaunch& launch, Size size, int32_t count, int multiprocessors,
                          cudaStream_t stream) {
  launch.grid.tile_rows = kSquareSide;
  const int64_t down = int64_t{count} * DivideRoundingUp(size.height, kSquareSide);
  int32_t& columns = launch.tile_columns = kTileColumns;
  while (columns > kSquareSide && down * DivideRoundingUp(size.width, columns) <
                                      int64_t{multiprocessors} * kSquareTilesPerMultiprocessor)
    columns /= 2;
  return LaunchTiles(SquareWarpKernel(launch.stages.reader.components[0].step,
                                      TapsOf(launch.stages.interpolation)),
                     launch, DivideRoundingUp(size.width, columns), size.height, count,
                     kTileColumns, stream);
}

// What a launch's jobs are like.
struct Traits {
  bool any_is_steep;
  bool all_suit_squares;
};

cudaError_t Launch(WarpLaunch& launch, Traits traits, Size size, int32_t count, int multiprocessors,
                   cudaStream_t stream) {
  const void* kernel = ChooseForBytes(launch);
  if (kernel != nullptr && traits.all_suit_squares && IsPackedForWarps(launch.stages.reader))
    return LaunchSquares(launch, size, count, multiprocessors, stream);
  if (kernel == nullptr) kernel = ChooseForValues(launch);
  const int32_t across = DivideRoundingUp(size.width, kTileColumns);
  launch.patch_bits = traits.any_is_steep ? 3 : 5;
  // Each thread needs a whole group of rows.
  const bool wide = IsWide(launch.stages);
  const int32_t fewest = (wide ? kWideRowsAtOnce : kRowsAtOnce) * (kWarpSize >> launch.patch_bits);
  int32_t& rows = launch.grid.tile_rows =
      wide ? WideTileRows(launch.stages.writer.PixelBytes()) : kMaxTileRows;
  while (rows > fewest && int64_t{count} * across * DivideRoundingUp(size.height, rows) <
                              int64_t{multiprocessors} * kWindowTilesPerMultiprocessor)
    rows /= 2;
  return LaunchTiles(kernel, launch, across, size.height, count, kTileColumns, stream);
}

}  // namespace

void AppendWarpKernels(std::vector<const void*>& kernels) {
  kernels.push_back(DirectWarpKernel(kMaxFilterTaps));
  for (const int taps : {1, 2, 4}) {
    kernels.insert(kernels.end(), {ConvertingWarpKernel(taps), DirectWarpKernel(taps)});
    for (const int step : {1, 3, 4})
      kernels.insert(kernels.end(), {PackedWarpKernel(step, taps), SquareWarpKernel(step, taps),
                                     WideWarpKernel(2, step, Min(taps, 2)),
                                     WideWarpKernel(4, step, Min(taps, 2))});
  }
}

cudaError_t LaunchWarp(const WarpCall& call, int multiprocessors, cudaStream_t stream) {
  WarpLaunch launch = {};
  launch.stages = call.stages;
  const auto size_of = [](const WarpJob& job) { return job.target.size; };
  const auto alike = [](const WarpJob&, const WarpJob&) { return true; };
  return ForEachRun(
      call.jobs, launch.grid, size_of, alike, [&](const WarpJob* jobs, int32_t count, Size size) {
        Traits traits = {false, true};
        for (int32_t i = 0; i < (call.jobs.strided ? 1 : count); ++i) {
          launch.jobs[i] = jobs[i];
          traits.any_is_steep |= IsSteep(jobs[i].locator);
          traits.all_suit_squares &= SuitsSquares(jobs[i], TapsOf(call.stages.interpolation));
        }
        return Launch(launch, traits, size, count, multiprocessors, stream);
      });
}

cudaError_t LaunchAffineCrops(const CropCall& call, int multiprocessors, cudaStream_t stream) {
  WarpLaunch launch = {};
  launch.is_crops = true;
  launch.stages = call.stages;
  launch.crops = {};
  launch.crops.first.target = call.first;
  const auto run = [&](int32_t count) {
    return Launch(launch, {true, false}, call.first.size, count, multiprocessors, stream);
  };
  return ForEachCropRun(call, launch.crops.table, launch.grid, std::ref(run));
}

}  // namespace twincv::internal::cuda
