// The Warper of 8-bit sources in global memory, which samples into a shared-memory tile.
//
// It takes a class that reads windows. Load(x, y) starts to read a window's row, and
// Unpack(row, take) calls take(tap, result, word, byte) for each of its values. Read gives one
// pixel as ReadPixel does.

#ifndef TWINCV_CUDA_WARP_BYTE_WARPER_CUH_
#define TWINCV_CUDA_WARP_BYTE_WARPER_CUH_

#include <cstdint>

#include "cuda/warp/byte_tile.cuh"
#include "cuda/warp/tiles.cuh"

namespace twincv::internal::cuda {

template <typename Windows>
class ByteWarper {
 public:
  static constexpr int kTaps = Windows::kTaps;
  static constexpr int kGroup = Windows::kGroup;
  static constexpr int kBlocks = kBlocksPerMultiprocessor;
  static constexpr bool kPrefetchesMap = false;
  static constexpr bool kWritesSkipped = true;  // That costs less than a branch.
  static constexpr int kResults = Windows::kResults;
  using Tile = ByteTile<kResults, 4>;

  __device__ ByteWarper(const WarpLaunch& launch, const WarpJob& job, const TileBounds& /*bounds*/,
                        Tile& tile)
      : launch_(launch), job_(job), windows_(launch.stages.reader, job.source), tile_(tile) {}

  __device__ Rect interior() const { return windows_.Interior(job_); }

  __device__ __forceinline__ void Sample(const Group<kGroup>& group) const {
    typename Windows::Loaded loaded[kGroup][kTaps];
#pragma unroll
    for (int i = 0; i < kGroup * kTaps; ++i) {
      const FirstTap& place = group.places[i / kTaps];
      loaded[i / kTaps][i % kTaps] = windows_.Load(place.x, place.y + i % kTaps);
    }
    Pixel pixels[kGroup];
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      pixels[i] = BlendBytes<kTaps, kResults>(
          launch_.stages.interpolation, group.places[i],
          [&](int r, const auto& take) { windows_.Unpack(loaded[i][r], take); });
    }
#pragma unroll
    for (int i = 0; i < kGroup; ++i) tile_.Put(launch_, group.column, group.Row(i), pixels + i);
  }

  __device__ __forceinline__ void PutBackground(int column, int row) const {
    tile_.Put(launch_, column, row, &launch_.background);
  }

  static __device__ __noinline__ void SampleEdge(const WarpLaunch& launch, const WarpJob& job,
                                                 int32_t left, int32_t top, int column, int row,
                                                 Tile& tile) {
    const WarpStages& stages = launch.stages;
    const PixelOf<float> pixel = SampleAnywhere<kTaps, kResults>(
        stages, job, left + column, top + row, [&](const Source& source, int32_t x, int32_t y) {
          return Windows::Read(stages.reader, source, x, y);
        });
    for (int c = 0; c < stages.writer.channels; ++c) {
      tile.rows[row].values[TileIndex(stages.writer, column, c)] =
          SaturateNumber<uint8_t>(pixel.channel[stages.reader.output_channel_from[c]]);
    }
  }

  // The block is in step after sharing out its edges.
  static __device__ __forceinline__ void Finish(const Writer& writer, const Target& target,
                                                const TileBounds& bounds, Tile& tile) {
    tile.Write(writer, target, bounds);
  }

 private:
  const WarpLaunch& launch_;
  const WarpJob& job_;
  Windows windows_;
  Tile& tile_;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_BYTE_WARPER_CUH_
