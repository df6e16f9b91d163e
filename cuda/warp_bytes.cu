// Warps of 8-bit sources, into a tile in shared memory.

#include <cstdint>

#include "cuda/byte_tile.cuh"
#include "cuda/warp.cuh"

namespace twincv::internal::cuda {
namespace {

// A window reader's Load(x, y) starts to read a window's row, and Unpack(row, take) calls
// take(tap, result, word, byte) for each of its values. Read gives one pixel as ReadPixel does.

// Interleaved pixels. A row is cut from aligned words.
template <int kStep, int kTapCount>
class PackedWindows {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kResults = kStep;
  static constexpr int kGroup = kTaps <= 2 ? kRowsAtOnce : 1;
  static constexpr int kLoaded = kTaps == 1 ? kStep : DivideRoundingUp(kTaps * kStep, 4) + 1;
  struct Loaded {
    int32_t offset;
    uint32_t words[kLoaded];  // With one tap, a byte in each.
  };

  __device__ PackedWindows(const Reader& /*reader*/, const Source& source)
      : lead_(kTaps == 1 ? 0 : reinterpret_cast<uintptr_t>(source.planes[0]) % 4),
        data_(source.planes[0] - lead_),
        pitch_(static_cast<int32_t>(source.pitches[0])) {}

  // The words must lie inside the view.
  __device__ Rect Interior(const WarpJob& job) const {
    if constexpr (kTaps == 1) return InteriorOf(job, 1, 0, job.size.width - 1, true);
    return InteriorOf(job, kTaps, (lead_ | pitch_) % 4 == 0 ? 0 : DivideRoundingUp(3, kStep),
                      job.size.width - DivideRoundingUp(4 * kLoaded, kStep), true);
  }

  __device__ __forceinline__ Loaded Load(int32_t x, int32_t y) const {
    Loaded row = {y * pitch_ + (x * kStep + lead_), {}};
#pragma unroll
    for (int w = 0; w < kLoaded; ++w) {
      row.words[w] = kTaps == 1
                         ? __ldg(data_ + row.offset + w)
                         : __ldg(reinterpret_cast<const uint32_t*>(data_) + (row.offset >> 2) + w);
    }
    return row;
  }

  template <typename Take>
  __device__ __forceinline__ void Unpack(const Loaded& row, const Take& take) const {
#pragma unroll
    for (int i = 0; i < kTaps * kStep; ++i) {
      if constexpr (kTaps == 1) {
        take(0, i, row.words[i], 0);
      } else {
        take(i / kStep, i % kStep,
             __funnelshift_r(row.words[i / 4], row.words[i / 4 + 1], row.offset * 8u), i % 4);
      }
    }
  }

  static __device__ __forceinline__ PixelOf<float> Read(const Reader& reader, const Source& source,
                                                        int32_t x, int32_t y) {
    const uint8_t* first = source.planes[0] + y * source.pitches[0] + x * kStep;
    PixelOf<float> pixel = {};
#pragma unroll
    for (int c = 0; c < kStep; ++c) pixel.channel[c] = __ldg(first + reader.components[c].offset);
    return pixel;
  }

 private:
  int32_t lead_;
  const uint8_t* data_;
  int32_t pitch_;
};

// Three components, wherever they are, converted tap by tap.
template <int kTapCount>
class ConvertedWindows {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kResults = 3;
  static constexpr int kGroup = kTaps <= 2 ? kConvertedRowsAtOnce : 1;
  struct Loaded {
    Pixel pixels[kTaps];
  };

  __device__ ConvertedWindows(const Reader& reader, const Source& source) : reader_(reader) {
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      planes_[c] = source.planes[reader.components[c].plane] + reader.components[c].offset;
      pitches_[c] = static_cast<int32_t>(source.pitches[reader.components[c].plane]);
    }
  }

  __device__ Rect Interior(const WarpJob& job) const {
    return InteriorOf(job, kTaps, 0, job.size.width - kTaps, true, 3);
  }

  __device__ __forceinline__ Loaded Load(int32_t x, int32_t y) const {
    Loaded row = {};
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      // The last two components are subsampled alike, and the first is not.
      const Component component = reader_.components[Min(c, 1)];
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) {
        row.pixels[tap].channel[c] = __ldg(
            planes_[c] + ((c == 0 ? y : y >> component.shift_y) * pitches_[c] +
                          (c == 0 ? x + tap : (x + tap) >> component.shift_x) * component.step));
      }
    }
    return row;
  }

  template <typename Take>
  __device__ __forceinline__ void Unpack(Loaded row, const Take& take) const {
    const auto convert = [&](Conversion conversion) {
#pragma unroll
      for (Pixel& pixel : row.pixels) pixel = Convert(conversion, reader_.yuv, pixel);
    };
    if (reader_.conversion == Conversion::kYuvToRgb) convert(Conversion::kYuvToRgb);
    if (reader_.conversion == Conversion::kRgbToGray) convert(Conversion::kRgbToGray);
#pragma unroll
    for (int i = 0; i < 3 * kTaps; ++i) take(i / 3, i % 3, row.pixels[i / 3].channel[i % 3], 0);
  }

  static __device__ __forceinline__ PixelOf<float> Read(const Reader& reader, const Source& source,
                                                        int32_t x, int32_t y) {
    Pixel whole = {};
#pragma unroll
    for (int c = 0; c < 3; ++c) whole.channel[c] = source.At<uint8_t>(reader.components[c], x, y);
    if (reader.conversion != Conversion::kNone)
      whole = Convert(reader.conversion == Conversion::kYuvToRgb ? Conversion::kYuvToRgb
                                                                 : Conversion::kRgbToGray,
                      reader.yuv, whole);
    return {{static_cast<float>(whole.channel[0]), static_cast<float>(whole.channel[1]),
             static_cast<float>(whole.channel[2])}};
  }

 private:
  const Reader& reader_;
  const uint8_t* planes_[3];
  int32_t pitches_[3];
};

template <typename Windows>
class TileSampler {
 public:
  static constexpr int kTaps = Windows::kTaps;
  static constexpr int kGroup = Windows::kGroup;
  static constexpr int kBlocks = kBlocksPerMultiprocessor;
  static constexpr bool kWritesSkipped = true;  // That costs less than a branch.
  static constexpr int kResults = Windows::kResults;
  using Tile = ByteTile<kResults, 4>;

  __device__ TileSampler(const WarpLaunch& launch, const WarpJob& job, const TileBounds& /*bounds*/,
                         Tile& tile)
      : launch_(launch), job_(job), windows_(launch.stages.reader, job.source), tile_(tile) {}

  __device__ Rect interior() const { return windows_.Interior(job_); }

  __device__ __forceinline__ void Sample(const Group<kGroup>& group) const {
    typename Windows::Loaded loaded[kGroup][kTaps];
#pragma unroll
    for (int i = 0; i < kGroup * kTaps; ++i) {
      const Place& place = group.places[i / kTaps];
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

template <int kStep>
const void* PackedKernel(int taps) {
  return taps == 1   ? WarpKernelOf<TileSampler<PackedWindows<kStep, 1>>>()
         : taps == 2 ? WarpKernelOf<TileSampler<PackedWindows<kStep, 2>>>()
                     : WarpKernelOf<TileSampler<PackedWindows<kStep, 4>>>();
}

}  // namespace

const void* PackedWarpKernel(int step, int taps) {
  return step == 1   ? PackedKernel<1>(taps)
         : step == 3 ? PackedKernel<3>(taps)
                     : PackedKernel<4>(taps);
}

const void* ConvertingWarpKernel(int taps) {
  return taps == 1   ? WarpKernelOf<TileSampler<ConvertedWindows<1>>>()
         : taps == 2 ? WarpKernelOf<TileSampler<ConvertedWindows<2>>>()
                     : WarpKernelOf<TileSampler<ConvertedWindows<4>>>();
}

}  // namespace twincv::internal::cuda
