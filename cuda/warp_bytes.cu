// Warps of 8-bit sources, into a tile in shared memory.

#include <cstdint>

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
  // The spare words spread a patch's rows over the banks.
  struct Row : TileRow<Max(kResults, 3)> {
    uint32_t spare[8];
  };
  struct Tile {
    Row rows[kMaxTileRows];
  };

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
    for (int i = 0; i < kGroup; ++i) pixels[i] = Blend(loaded[i], group.places[i]);
#pragma unroll
    for (int i = 0; i < kGroup; ++i) Put(At(group.column, group.Row(i)), pixels[i]);
  }

  __device__ __forceinline__ void PutBackground(int column, int row) const {
    Put(At(column, row), launch_.background);
  }

  static __device__ __noinline__ void SampleEdge(const WarpLaunch& launch, const WarpJob& job,
                                                 int32_t left, int32_t top, int column, int row,
                                                 Tile& tile) {
    const WarpStages& stages = launch.stages;
    const PixelOf<float> pixel = SampleAnywhere<kTaps, kResults>(
        stages, job, left + column, top + row,
        [&](int32_t x, int32_t y) { return Windows::Read(stages.reader, job.source, x, y); });
    for (int c = 0; c < stages.writer.channels; ++c) {
      tile.rows[row].values[TileIndex(stages.writer, column, c)] =
          SaturateNumber<uint8_t>(pixel.channel[stages.reader.output_channel_from[c]]);
    }
  }

  // The block is in step after sharing out its edges.
  static __device__ __forceinline__ void Finish(const Writer& writer, const Target& target,
                                                const TileBounds& bounds, Tile& tile) {
    if (kResults == 1 && writer.channels == 3) {  // Grey is repeated.
      for (int r = 0; r < bounds.rows; ++r) {
        uint8_t* values = tile.rows[r].values + threadIdx.x * writer.step;
        values[TileIndex(writer, 0, 1)] = values[TileIndex(writer, 0, 2)] = values[0];
      }
      __syncthreads();
    }
    WriteTile(writer, Target(target), bounds, tile.rows);
  }

 private:
  __device__ __forceinline__ uint8_t* At(int column, int row) const {
    return tile_.rows[row].values + column * launch_.stages.writer.step;
  }

  __device__ __forceinline__ void Put(uint8_t* values, const Pixel& pixel) const {
#pragma unroll
    for (int k = kResults - 1; k >= 0; --k) values[launch_.slots[k]] = pixel.channel[k];
  }

  // Each result is in the low byte.
  __device__ __forceinline__ Pixel Blend(const typename Windows::Loaded* loaded,
                                         const Place& place) const {
    Pixel pixel = {};
    if constexpr (kTaps == 1) {
      windows_.Unpack(loaded[0],
                      [&](int, int k, uint32_t value, int) { pixel.channel[k] = value; });
    } else {
      PointFilter<kTaps> across(launch_.stages.interpolation, place.across);
      // With four taps a byte is taken as the subnormal float that it is, 2^-149 times its value.
      // Powers of two on the weights and the result make up for that, and change no rounding.
#pragma unroll
      for (int tap = 0; kTaps > 2 && tap < kTaps; ++tap) across.weights[tap] *= 0x1p120f;
      float rows[kResults][kTaps];
#pragma unroll
      for (int r = 0; r < kTaps; ++r) {
        float values[kResults][kTaps];
        windows_.Unpack(loaded[r], [&](int tap, int k, uint32_t word, int byte) {
          values[k][tap] = kTaps > 2 ? __uint_as_float(__byte_perm(word, 0, 0x4440 + byte))
                                     : BiasedByte(word, byte);
        });
#pragma unroll
        for (int k = 0; k < kResults; ++k) {
          // With two, the bias cancels in the difference.
          rows[k][r] =
              kTaps > 2 ? across.BlendFinite(values[k])
                        : Lerp(values[k][0] - kIntegerBase, values[k][1] - values[k][0], across.t);
        }
      }
      const PointFilter<kTaps> down(launch_.stages.interpolation, place.down);
#pragma unroll
      for (int k = 0; k < kResults; ++k) {
        const float value = down.BlendFinite(rows[k]);
        pixel.channel[k] = __float_as_int(
            (kTaps > 2 ? fminf(fmaxf(value * 0x1p29f, 0), 255) : value) + kIntegerBase);
      }
    }
    return pixel;
  }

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
