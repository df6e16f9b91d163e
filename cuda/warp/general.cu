// Any warp or remap. A thread samples one channel at a time, and stores it straight to the output.

#include <cstdint>

#include "cuda/device/instructions.cuh"
#include "cuda/warp/tiles.cuh"

namespace twincv::internal::cuda {
namespace {

template <int kTapCount>
class GeneralWarper {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kGroup = kTaps > 2 ? 1 : kRowsAtOnce;
  static constexpr int kBlocks = kTaps <= 2 ? kBlocksPerMultiprocessor : 6;
  static constexpr bool kPrefetchesMap = false;
  static constexpr bool kWritesSkipped = false;
  struct Tile {};

  __device__ GeneralWarper(const WarpLaunch& launch, const WarpJob& job, const TileBounds& bounds,
                           Tile& /*tile*/)
      : stages_(launch.stages), background_(launch.background), job_(job), bounds_(bounds) {}

  // Only aligned values that need no conversion.
  __device__ Rect interior() const {
    const Reader& reader = stages_.reader;
    uint32_t low_bits = 0;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      const int plane = reader.components[c].plane;
      low_bits |=
          reinterpret_cast<uintptr_t>(job_.source.planes[plane]) | job_.source.pitches[plane];
    }
    return InteriorOf(
        job_, kTaps, 0, job_.size.width - kTaps,
        reader.conversion == Conversion::kNone && (low_bits & (BytesOf(reader.depth) - 1)) == 0, 3);
  }

  __device__ __forceinline__ void Sample(const Group<kGroup>& group) const {
    const DataType depth = stages_.reader.depth;
    const int32_t x = bounds_.x + group.column;
    if (depth == DataType::kF32) return SampleAs<float>(x, group);
    if (depth == DataType::kF16) return SampleAs<Float16>(x, group);
    if (depth == DataType::kU16) return SampleAs<uint16_t>(x, group);
    depth == DataType::kI16 ? SampleAs<int16_t>(x, group) : SampleAs<uint8_t>(x, group);
  }

  __device__ __forceinline__ void PutBackground(int column, int row) const {
    const Writer& writer = stages_.writer;
    const int bytes = BytesOf(writer.type);
#pragma unroll 1
    for (int c = 0; c < writer.channels; ++c) {
      uint8_t* out = writer.At(job_.target, bytes, c, bounds_.x + column, bounds_.y + row);
      const int32_t bits = background_.channel[c];
      bytes == 1   ? Store<uint8_t>(bits, out)
      : bytes == 2 ? Store<uint16_t>(bits, out)
                   : Store(bits, out);
    }
  }

  static __device__ __noinline__ void SampleEdge(const WarpLaunch& launch, const WarpJob& job,
                                                 int32_t left, int32_t top, int column, int row,
                                                 Tile& /*tile*/) {
    const WarpStages& stages = launch.stages;
    const PixelOf<float> pixel = SampleAnywhere<kTaps, kMaxChannels>(
        stages, job, left + column, top + row, [&](const Source& source, int32_t x, int32_t y) {
          return ReadPixel(source, stages.reader, x, y);
        });
    for (int c = 0; c < stages.writer.channels; ++c) {
      WriteValue(
          stages.writer, job.target, c, left + column, top + row,
          RoundToDepth(stages.reader.depth, pixel.channel[stages.reader.output_channel_from[c]]));
    }
  }

  static __device__ void Finish(const Writer&, const Target&, const TileBounds&, Tile&) {}

 private:
  __device__ uint32_t LowBitsOfTarget() const {
    return reinterpret_cast<uintptr_t>(job_.target.data) | job_.target.row_pitch |
           job_.target.plane_pitch;
  }

  template <typename T>
  __device__ __forceinline__ void SampleAs(int32_t x, const Group<kGroup>& group) const {
    const Writer& writer = stages_.writer;
    const Target& target = job_.target;
    const bool plain = !writer.normalizes && writer.type == TypeTraits<T>::kType &&
                       LowBitsOfTarget() % sizeof(T) == 0;
    PointFilter<kTaps> filters[kGroup][2];
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      filters[i][0] = {stages_.interpolation, group.places[i].across};
      filters[i][1] = {stages_.interpolation, group.places[i].down};
    }
#pragma unroll 1
    for (int c = 0; c < writer.channels; ++c) {
      const Component component = stages_.reader.components[stages_.reader.output_channel_from[c]];
      const uint8_t* plane = job_.source.planes[component.plane] + component.offset * sizeof(T);
      const auto pitch = static_cast<int32_t>(job_.source.pitches[component.plane]);
      const uint32_t step = component.step * sizeof(T);
      T results[kGroup];
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        const uint8_t* first =
            plane + int64_t{group.places[i].y} * pitch + group.places[i].x * step;
        float rows[kTaps];
#pragma unroll
        for (int r = 0; r < kTaps; ++r, first += pitch) {
          float values[kTaps];
#pragma unroll
          for (int tap = 0; tap < kTaps; ++tap)
            values[tap] = ToWork(LoadReadOnly<T>(first + tap * step));
          rows[r] = BlendValues<T>(filters[i][0], values);
        }
        results[i] = Saturate<T>(BlendValues<T>(filters[i][1], rows));
      }
      uint8_t* out = writer.At(target, sizeof(T), c, x, bounds_.y);
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        if (group.Skips(i)) continue;
        if (plain) {
          *reinterpret_cast<T*>(out + group.Row(i) * target.row_pitch) = results[i];
        } else {
          WriteValue<float>(writer, target, c, x, bounds_.y + group.Row(i), ToWork(results[i]));
        }
      }
    }
  }

  const WarpStages& stages_;
  const Pixel& background_;
  const WarpJob& job_;
  const TileBounds& bounds_;
};

constexpr Function<WarpLaunch> kFunctions[] = {
    WarpTiles<GeneralWarper<1>>, WarpTiles<GeneralWarper<2>>, WarpTiles<GeneralWarper<4>>,
    WarpTiles<GeneralWarper<8>>};

int Variant(const WarpCase& which) { return TapsIndex(which.taps()); }

Tiling Prepare(WarpLaunch& launch, const LaunchSize& batch) {
  PrepareValues(launch);
  return PatchTiling(launch, batch.size, kMaxTileRows, kRowsAtOnce);
}

}  // namespace

extern const WarpKernel kGeneralWarp = {.name = "cuda/warp/general",
                                        .can_run = Always,
                                        .functions = kFunctions,
                                        .variant = Variant,
                                        .prepare = Prepare};

}  // namespace twincv::internal::cuda
