// Converts the colour, type or layout of an 8-bit image that keeps its size.
//
// A thread loads four neighbouring pixels as whole words, and byte permutes put them in the
// output's order in a shared-memory tile. A warp fills one row of the tile.

#include <cstdint>

#include "cuda/convert/quad.cuh"
#include "cuda/resize/job.cuh"
#include "cuda/write/write.cuh"

namespace twincv::internal::cuda {
namespace {

constexpr int kWarps = kTileColumns / kWarpSize;

template <Conversion kConversion>
__device__ Quad ConvertQuad(const ResizeLaunch& launch, const Quad& loaded) {
  if constexpr (kConversion == Conversion::kNone) {
    return loaded;
  } else {
    const QuadPlan::Shuffle* inputs = launch.quads.inputs;
    const uint32_t in[3] = {loaded[inputs[0]], loaded[inputs[1]], loaded[inputs[2]]};
    return ConvertWords<kConversion>(launch.reader.yuv, in);
  }
}

template <Conversion kConversion, int kWords, bool kWhole, int kRows>
__device__ __forceinline__ void FillRows(const ResizeLaunch& launch,
                                         const QuadReader<kWords>& reader, const TileBounds& bounds,
                                         TileRow<kMaxChannels>* tile) {
  const Writer& writer = launch.writer;
  const int lane = threadIdx.x % kWarpSize;
  const int32_t top = ListedJob(launch).rows.SourceOf(bounds.y);
  const int first_word = writer.planar ? lane : lane * writer.channels;
  const int word_step = writer.planar ? kWarpSize : 1;
#pragma unroll 1
  for (int first = threadIdx.x / kWarpSize * kRows; first < bounds.rows; first += kWarps * kRows) {
    Quad loaded[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      loaded[r] = reader.template Load<kWhole>(launch.quads, top + Min(first + r, bounds.rows - 1));
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Quad quad = ConvertQuad<kConversion>(launch, loaded[r]);
      auto* words = reinterpret_cast<uint32_t*>(tile[first + r].values) + first_word;
#pragma unroll
      for (int w = 0; w < kMaxChannels; ++w) {
        if (w < writer.channels)
          words[w * word_step] = quad[launch.quads.outputs[w]] | launch.quads.outputs[w].opaque;
      }
    }
  }
}

template <Conversion kConversion, int kWords>
__device__ __forceinline__ void FillTile(const ResizeLaunch& launch, const TileBounds& bounds,
                                         TileRow<kMaxChannels>* tile) {
  const int32_t column = 4 * (threadIdx.x % kWarpSize);
  if (column >= bounds.columns) return;
  const QuadReader<kWords> reader(launch.quads, ListedJob(launch).source,
                                  ImageIndex(launch.grid) * launch.grid.source_stride,
                                  ListedJob(launch).columns.SourceOf(bounds.x + column));
  if (!reader.whole()) return FillRows<kConversion, kWords, false, 1>(launch, reader, bounds, tile);
  if (bounds.rows > 2 * kWarps)
    return FillRows<kConversion, kWords, true, 4>(launch, reader, bounds, tile);
  FillRows<kConversion, kWords, true, 2>(launch, reader, bounds, tile);
}

template <Conversion kConversion>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    CopyQuads(const __grid_constant__ ResizeLaunch launch) {
  __shared__ TileRow<kMaxChannels> tile[kMaxTileRows];
  const TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  const int words = launch.quads.word_count;
  if (kConversion == Conversion::kNone && words == 1)
    FillTile<kConversion, 1>(launch, bounds, tile);
  if (kConversion != Conversion::kRgbToGray && words == 2)
    FillTile<kConversion, 2>(launch, bounds, tile);
  if (words == 3) FillTile<kConversion, 3>(launch, bounds, tile);
  if ((kConversion == Conversion::kNone || kConversion == Conversion::kRgbToGray) && words == 4)
    FillTile<kConversion, 4>(launch, bounds, tile);
  __syncthreads();
  WriteTile(launch.writer, TargetOf(launch), bounds, tile);
}

constexpr Function<ResizeLaunch> kFunctions[] = {
    CopyQuads<Conversion::kNone>, CopyQuads<Conversion::kYuvToRgb>,
    CopyQuads<Conversion::kRgbToGray>, CopyQuads<Conversion::kMaskedYuvToRgb>};

int Variant(const ResizeCase& which) {
  const Conversion conversion = which.job.reader.conversion;
  return conversion == Conversion::kNone        ? 0
         : conversion == Conversion::kYuvToRgb  ? 1
         : conversion == Conversion::kRgbToGray ? 2
                                                : 3;
}

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  const bool splits_chroma =
      job.reader.ConvertsYuvBytes() &&
      (job.columns.SourceOf(0) % 2 != 0 || job.reader.components[1].shift_x == 0);
  return !which.indirect && job.IsUnchanged() && which.FitsByteTile() &&
         job.reader.source_type == DataType::kU8 && !which.HasPadding() && !splits_chroma;
}

Tiling Prepare(ResizeLaunch& launch, const LaunchSize& batch) {
  launch.quads = MakeQuadPlan(launch.reader, launch.writer);
  return ByteTiling(launch.writer, batch.size, kQuadTileBytesPerColumn);
}

}  // namespace

extern const ResizeKernel kCopyU8 = {.name = "cuda/convert/copy_u8",
                                     .can_run = CanRun,
                                     .functions = kFunctions,
                                     .variant = Variant,
                                     .prepare = Prepare};

}  // namespace twincv::internal::cuda
