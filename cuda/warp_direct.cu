// Warps of any source, a channel at a time and straight to the output.

#include <cstdint>

#include "cuda/warp.cuh"

namespace twincv::internal::cuda {
namespace {

__device__ __noinline__ void WritePixel(const WarpStages& stages, const Target& target, int32_t x,
                                        int32_t y, PixelOf<float> pixel) {
  for (int c = 0; c < stages.writer.channels; ++c) {
    WriteValue(
        stages.writer, target, c, x, y,
        RoundToDepth(stages.reader.depth, pixel.channel[stages.reader.output_channel_from[c]]));
  }
}

template <int kTapCount>
class DirectSampler {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kGroup = kTaps <= 2 ? kRowsAtOnce : 1;
  static constexpr int kBlocks = kTaps <= 2 ? kBlocksPerMultiprocessor : 6;
  struct Tile {};

  // Only aligned values that need no conversion.
  static __device__ Rect Interior(const Reader& reader, const WarpJob& job) {
    uint32_t low_bits = 0;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      const int plane = reader.components[c].plane;
      low_bits |= reinterpret_cast<uintptr_t>(job.source.planes[plane]) | job.source.pitches[plane];
    }
    return InteriorOf(
        job, kTaps, 0, job.size.width - kTaps,
        reader.conversion == Conversion::kNone && (low_bits & (BytesOf(reader.depth) - 1)) == 0);
  }

  __device__ DirectSampler(const WarpStages& stages, const WarpJob& job, const TileBounds& bounds,
                           int column, Tile& /*tile*/)
      : stages_(stages), job_(job), x_(bounds.x + column), top_(bounds.y), rows_(bounds.rows) {}

  __device__ __forceinline__ void Sample(const Spot* spots) const {
    const DataType depth = stages_.reader.depth;
    if (depth == DataType::kF32) return SampleAs<float>(spots);
    if (depth == DataType::kF16) return SampleAs<Float16>(spots);
    if (depth == DataType::kU16) return SampleAs<uint16_t>(spots);
    depth == DataType::kI16 ? SampleAs<int16_t>(spots) : SampleAs<uint8_t>(spots);
  }

  __device__ __forceinline__ void PutBackground(int row) const {
    const Writer& writer = stages_.writer;
    if (writer.normalizes || writer.type != DataType::kF32) return Put(row, stages_.background);
    for (int c = 0; c < writer.channels; ++c) {
      Store(stages_.background.channel[stages_.reader.output_channel_from[c]],
            writer.At(job_.target, sizeof(float), c, x_, top_ + row));
    }
  }

  __device__ __forceinline__ void Put(int row, const PixelOf<float>& pixel) const {
    WritePixel(stages_, job_.target, x_, top_ + row, pixel);
  }

  static __device__ void Finish(const Writer&, const Target&, const TileBounds&, Tile&) {}

 private:
  template <typename T>
  __device__ __forceinline__ void SampleAs(const Spot* spots) const {
    const Writer& writer = stages_.writer;
    const Target& target = job_.target;
    const auto low_bits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(target.data) |
                                                target.row_pitch | target.plane_pitch);
    const bool plain =
        !writer.normalizes && writer.type == TypeTraits<T>::kType && low_bits % sizeof(T) == 0;
    PointFilter<kTaps> filters[kGroup][2];
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      filters[i][0] = {stages_.interpolation, spots[i].place.across};
      filters[i][1] = {stages_.interpolation, spots[i].place.down};
    }
    const auto blend = [](const PointFilter<kTaps>& filter, const float* values) {
      return TypeTraits<T>::kIsFloat ? filter.Blend(values) : filter.BlendFinite(values);
    };
#pragma unroll 1
    for (int c = 0; c < writer.channels; ++c) {
      const Component component = stages_.reader.components[stages_.reader.output_channel_from[c]];
      const uint8_t* plane = job_.source.planes[component.plane] + component.offset * sizeof(T);
      const auto pitch = static_cast<int32_t>(job_.source.pitches[component.plane]);
      const uint32_t step = component.step * sizeof(T);
      T results[kGroup];
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        const uint8_t* first = plane + int64_t{spots[i].place.y} * pitch + spots[i].place.x * step;
        float rows[kTaps];
#pragma unroll
        for (int r = 0; r < kTaps; ++r, first += pitch) {
          float values[kTaps];
#pragma unroll
          for (int tap = 0; tap < kTaps; ++tap)
            values[tap] = ToWork(LoadReadOnly<T>(first + tap * step));
          rows[r] = blend(filters[i][0], values);
        }
        results[i] = Saturate<T>(blend(filters[i][1], rows));
      }
      uint8_t* out = writer.At(target, sizeof(T), c, x_, top_);
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        if (!spots[i].inside || spots[i].row >= rows_) continue;
        if (plain) {
          *reinterpret_cast<T*>(out + spots[i].row * target.row_pitch) = results[i];
        } else {
          WriteValue<float>(writer, target, c, x_, top_ + spots[i].row, ToWork(results[i]));
        }
      }
    }
  }

  template <typename T>
  static __device__ __forceinline__ T LoadReadOnly(const uint8_t* bytes) {
    using Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
                                    std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
    return std::bit_cast<T>(__ldg(reinterpret_cast<const Bits*>(bytes)));
  }

  const WarpStages& stages_;
  const WarpJob& job_;
  int32_t x_;
  int32_t top_;
  int32_t rows_;
};

}  // namespace

const void* DirectWarpKernel(int taps) {
  return VisitTaps(taps, [](auto count) { return WarpKernelOf<DirectSampler<count>>(); });
}

}  // namespace twincv::internal::cuda
