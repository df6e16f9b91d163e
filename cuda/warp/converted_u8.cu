// Any warp or remap of 8-bit YUV or planar RGB with up to four taps. Each tap's three components
// are loaded from global memory and converted.

#include <cstdint>

#include "cuda/warp/byte_warper.cuh"

namespace twincv::internal::cuda {
namespace {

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
    if (reader_.conversion == Conversion::kMaskedYuvToRgb) convert(Conversion::kMaskedYuvToRgb);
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
      whole =
          Convert(reader.ConvertsYuvBytes() ? Conversion::kMaskedYuvToRgb : Conversion::kRgbToGray,
                  reader.yuv, whole);
    return {{static_cast<float>(whole.channel[0]), static_cast<float>(whole.channel[1]),
             static_cast<float>(whole.channel[2])}};
  }

 private:
  const Reader& reader_;
  const uint8_t* planes_[3];
  int32_t pitches_[3];
};

constexpr Function<WarpLaunch> kFunctions[] = {
    WarpTiles<ByteWarper<ConvertedWindows<1>>>,
    WarpTiles<ByteWarper<ConvertedWindows<2>>>,
    WarpTiles<ByteWarper<ConvertedWindows<4>>>,
};

int Variant(const WarpCase& which) { return TapsIndex(which.taps()); }

bool CanRun(const WarpCase& which) {
  const Reader& reader = which.stages.reader;
  return reader.source_type == DataType::kU8 && which.taps() <= 4 && !which.IsPacked() &&
         reader.inputs == 3;
}

Tiling Prepare(WarpLaunch& launch, const LaunchSize& batch) {
  PrepareBytes(launch);
  return PatchTiling(launch, batch.size, kMaxTileRows, kRowsAtOnce);
}

}  // namespace

extern const WarpKernel kConvertedU8Warp = {.name = "cuda/warp/converted_u8",
                                            .can_run = CanRun,
                                            .functions = kFunctions,
                                            .variant = Variant,
                                            .prepare = Prepare};

}  // namespace twincv::internal::cuda
