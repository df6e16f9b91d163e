// Warps of 8-bit sources, into a tile in shared memory.

#include <cstdint>

#include "cuda/warp.cuh"

namespace twincv::internal::cuda {
namespace {

// The float kIntegerBase + byte.
__device__ __forceinline__ float BiasedByte(uint32_t word, int byte) {
  return __uint_as_float(__byte_perm(word, std::bit_cast<uint32_t>(kIntegerBase), 0x7640 + byte));
}

// A window reader's Row(x, y, take) calls take(tap, result, word, byte) for each value of a
// window's row.

// Interleaved pixels. A row is cut from aligned words.
template <int kStep, int kTapCount>
class PackedWindows {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kResults = kStep;
  static constexpr int kGroup = kTaps <= 2 ? kRowsAtOnce : 1;

  static __device__ int ResultFor(const Reader& reader, int output_channel) {
    return kStep == 1 ? 0 : reader.components[reader.output_channel_from[output_channel]].offset;
  }

  // The words must lie inside the view.
  static __device__ Rect Interior(const WarpJob& job) {
    const Source& source = job.source;
    const bool starts =
        kTaps == 1 || (reinterpret_cast<uintptr_t>(source.planes[0]) | source.pitches[0]) % 4 == 0;
    const bool ends = kTaps == 1 || (starts && source.row_bytes[0] % 4 == 0);
    constexpr int kMargin = DivideRoundingUp(3, kStep);
    return InteriorOf(job, kTaps, starts ? 0 : kMargin,
                      job.size.width - kTaps - (ends ? 0 : kMargin), true);
  }

  __device__ PackedWindows(const Reader& /*reader*/, const Source& source)
      : data_(source.planes[0]), pitch_(static_cast<int32_t>(source.pitches[0])) {}

  template <typename Take>
  __device__ __forceinline__ void Row(int32_t x, int32_t y, const Take& take) const {
    const uint8_t* first = data_ + int64_t{y} * pitch_ + static_cast<uint32_t>(x * kStep);
    if constexpr (kTaps == 1) {
#pragma unroll
      for (int k = 0; k < kStep; ++k) take(0, k, __ldg(first + k), 0);
    } else {
      constexpr int kBytes = kTaps * kStep;
      constexpr int kWords = DivideRoundingUp(kBytes, 4);
      const auto address = reinterpret_cast<uintptr_t>(first);
      const auto* aligned = reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3});
      uint32_t words[kWords + 1];
#pragma unroll
      for (int w = 0; w < kWords; ++w) words[w] = __ldg(aligned + w);
      words[kWords] =
          static_cast<uint32_t>(address) % 4 + kBytes > 4 * kWords ? __ldg(aligned + kWords) : 0;
#pragma unroll
      for (int i = 0; i < kBytes; ++i)
        take(i / kStep, i % kStep,
             __funnelshift_r(words[i / 4], words[i / 4 + 1], static_cast<uint32_t>(address) * 8),
             i % 4);
    }
  }

 private:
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

  static __device__ int ResultFor(const Reader& reader, int output_channel) {
    return reader.output_channel_from[output_channel];
  }

  static __device__ Rect Interior(const WarpJob& job) {
    return InteriorOf(job, kTaps, 0, job.size.width - kTaps, true);
  }

  __device__ ConvertedWindows(const Reader& reader, const Source& source) : reader_(reader) {
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      planes_[c] = source.planes[reader.components[c].plane];
      pitches_[c] = static_cast<int32_t>(source.pitches[reader.components[c].plane]);
    }
  }

  template <typename Take>
  __device__ __forceinline__ void Row(int32_t x, int32_t y, const Take& take) const {
    Pixel pixels[kTaps] = {};
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      const Component component = reader_.components[c];
      const uint8_t* row = planes_[c] + int64_t{y >> component.shift_y} * pitches_[c];
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap)
        pixels[tap].channel[c] = __ldg(row + static_cast<uint32_t>(component.Column(x + tap)));
    }
    const auto convert = [&](Conversion conversion) {
#pragma unroll
      for (Pixel& pixel : pixels) pixel = Convert(conversion, reader_.yuv, pixel);
    };
    if (reader_.conversion == Conversion::kYuvToRgb) convert(Conversion::kYuvToRgb);
    if (reader_.conversion == Conversion::kRgbToGray) convert(Conversion::kRgbToGray);
#pragma unroll
    for (int i = 0; i < 3 * kTaps; ++i) take(i / 3, i % 3, pixels[i / 3].channel[i % 3], 0);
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
  static constexpr int kBlocks = kTaps <= 2 ? kBlocksPerMultiprocessor : 6;
  static constexpr int kResults = Windows::kResults;
  // The spare words spread a patch's rows over the banks.
  struct Row : TileRow<Max(kResults, 3)> {
    uint32_t spare[8];
  };
  struct Tile {
    Row rows[kMaxTileRows];
  };

  static __device__ Rect Interior(const Reader& /*reader*/, const WarpJob& job) {
    return Windows::Interior(job);
  }

  __device__ TileSampler(const WarpStages& stages, const WarpJob& job, const TileBounds& /*bounds*/,
                         int column, Tile& tile)
      : stages_(stages),
        windows_(stages.reader, job.source),
        slots_(
            stages.writer, [&](int channel) { return Windows::ResultFor(stages.reader, channel); },
            column),
        column_(column),
        tile_(tile) {}

  // Tiles are whole groups high, and what is not inside is written over.
  __device__ __forceinline__ void Sample(const Spot* spots) const {
    Pixel pixels[kGroup];
#pragma unroll
    for (int i = 0; i < kGroup; ++i) pixels[i] = At(spots[i].place);
#pragma unroll
    for (int i = 0; i < kGroup; ++i)
      slots_.Store(stages_.writer, pixels[i], tile_.rows[spots[i].row]);
  }

  __device__ __forceinline__ void PutBackground(int row) const {
    const Writer& writer = stages_.writer;
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c < writer.channels)
        tile_.rows[row].values[TileIndex(writer, column_, c)] = writer.fill[c];
    }
  }

  __device__ __forceinline__ void Put(int row, const PixelOf<float>& pixel) const {
    PutInRow(stages_, pixel, column_, tile_.rows[row].values);
  }

  static __device__ __forceinline__ void Finish(const Writer& writer, const Target& target,
                                                const TileBounds& bounds, Tile& tile) {
    __syncthreads();
    WriteTile(writer, Target(target), bounds, tile.rows);
  }

 private:
  static __device__ __noinline__ void PutInRow(const WarpStages& stages, PixelOf<float> pixel,
                                               int column, uint8_t* row) {
    for (int c = 0; c < stages.writer.channels; ++c)
      row[TileIndex(stages.writer, column, c)] =
          SaturateNumber<uint8_t>(pixel.channel[stages.reader.output_channel_from[c]]);
  }

  // Each result is in the low byte.
  __device__ __forceinline__ Pixel At(const Place& place) const {
    Pixel pixel = {};
    if constexpr (kTaps == 1) {
      windows_.Row(place.x, place.y,
                   [&](int, int k, uint32_t value, int) { pixel.channel[k] = value; });
    } else {
      const PointFilter<kTaps> across(stages_.interpolation, place.across);
      float rows[kResults][kTaps];
#pragma unroll
      for (int r = 0; r < kTaps; ++r) {
        float values[kResults][kTaps];
        windows_.Row(place.x, place.y + r, [&](int tap, int k, uint32_t word, int byte) {
          values[k][tap] = BiasedByte(word, byte);
        });
#pragma unroll
        for (int k = 0; k < kResults; ++k) {
          if constexpr (kTaps == 2) {  // The bias cancels in the difference.
            rows[k][r] = Lerp(values[k][0] - kIntegerBase, values[k][1] - values[k][0], across.t);
          } else {
#pragma unroll
            for (float& value : values[k]) value -= kIntegerBase;
            rows[k][r] = across.BlendFinite(values[k]);
          }
        }
      }
      const PointFilter<kTaps> down(stages_.interpolation, place.down);
#pragma unroll
      for (int k = 0; k < kResults; ++k) {
        const float value = down.BlendFinite(rows[k]);
        pixel.channel[k] =
            __float_as_int((kTaps == 2 ? value : fminf(fmaxf(value, 0), 255)) + kIntegerBase);
      }
    }
    return pixel;
  }

  const WarpStages& stages_;
  Windows windows_;
  TileSlots<kResults> slots_;
  int column_;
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
