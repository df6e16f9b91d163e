// Warps of any source, a channel at a time and straight to the output.

#include <cstdint>

#include "cuda/instructions.cuh"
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

// With kFloats above 0, pixels have that many float32 channels, and the output has the same.
template <int kTapCount, int kFloats = 0>
class DirectSampler {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kGroup = kTaps > 2 ? 1 : kFloats* kTaps > 4 ? 2 : kRowsAtOnce;
  static constexpr int kBlocks = kFloats == 3 && kTaps == 2 ? kFloatWarpBlocks
                                 : kTaps <= 2               ? kBlocksPerMultiprocessor
                                                            : 6;
  static constexpr bool kWritesSkipped = false;
  struct Tile {};

  __device__ DirectSampler(const WarpLaunch& launch, const WarpJob& job, const TileBounds& bounds,
                           Tile& /*tile*/)
      : stages_(launch.stages), job_(job), bounds_(bounds) {}

  // Only aligned values that need no conversion.
  __device__ Rect interior() const {
    const Reader& reader = stages_.reader;
    uint32_t low_bits = kFloats > 0 ? LowBitsOfTarget() : 0;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      const int plane = reader.components[c].plane;
      low_bits |=
          reinterpret_cast<uintptr_t>(job_.source.planes[plane]) | job_.source.pitches[plane];
    }
    return InteriorOf(
        job_, kTaps, 0, job_.size.width - kTaps,
        reader.conversion == Conversion::kNone && (low_bits & (BytesOf(reader.depth) - 1)) == 0,
        kFloats > 0 ? 1 : 3);
  }

  __device__ __forceinline__ void Sample(const Group<kGroup>& group) const {
    const DataType depth = stages_.reader.depth;
    const int32_t x = bounds_.x + group.column;
    if constexpr (kFloats > 0) {
      SampleFloats(x, group);
    } else {
      if (depth == DataType::kF32) return SampleAs<float>(x, group);
      if (depth == DataType::kF16) return SampleAs<Float16>(x, group);
      if (depth == DataType::kU16) return SampleAs<uint16_t>(x, group);
      depth == DataType::kI16 ? SampleAs<int16_t>(x, group) : SampleAs<uint8_t>(x, group);
    }
  }

  __device__ __forceinline__ void PutBackground(int column, int row) const {
    Put(stages_, job_, bounds_.x + column, bounds_.y + row, stages_.background);
  }

  static __device__ __noinline__ void SampleEdge(const WarpLaunch& launch, const WarpJob& job,
                                                 int32_t left, int32_t top, int column, int row,
                                                 Tile& /*tile*/) {
    const WarpStages& stages = launch.stages;
    const PixelOf<float> pixel = SampleAnywhere<kTaps, (kFloats > 0 ? kFloats : kMaxChannels)>(
        stages, job, left + column, top + row, [&](int32_t x, int32_t y) {
          if constexpr (kFloats == 0) return ReadPixel(job.source, stages.reader, x, y);
          PixelOf<float> values = {};
#pragma unroll
          for (int c = 0; c < kFloats; ++c)
            values.channel[c] = job.source.At<float>(stages.reader.components[c], x, y);
          return values;
        });
    Put(stages, job, left + column, top + row, pixel);
  }

  static __device__ void Finish(const Writer&, const Target&, const TileBounds&, Tile&) {}

 private:
  __device__ uint32_t LowBitsOfTarget() const {
    return reinterpret_cast<uintptr_t>(job_.target.data) | job_.target.row_pitch |
           job_.target.plane_pitch;
  }

  static __device__ __forceinline__ void Put(const WarpStages& stages, const WarpJob& job,
                                             int32_t x, int32_t y, const PixelOf<float>& pixel) {
    if constexpr (kFloats == 0) WritePixel(stages, job.target, x, y, pixel);
#pragma unroll
    for (int c = 0; c < kFloats; ++c)
      Store(Saturate<float>(pixel.channel[stages.reader.output_channel_from[c]]),
            job.target.Row(0, y) + (x * kFloats + c) * sizeof(float));
  }

  __device__ __forceinline__ void SampleFloats(int32_t x, const Group<kGroup>& group) const {
    const auto* source = reinterpret_cast<const float*>(job_.source.planes[0]);
    const int32_t pitch = static_cast<int32_t>(job_.source.pitches[0]) >> 2;
    float values[kGroup][kFloats][kTaps][kTaps];
#pragma unroll
    for (int i = 0; i < kGroup * kTaps; ++i) {
      const Place& place = group.places[i / kTaps];
      const float* row = source + ((place.y + i % kTaps) * pitch + place.x * kFloats);
#pragma unroll
      for (int v = 0; v < kTaps * kFloats; ++v)
        values[i / kTaps][v % kFloats][i % kTaps][v / kFloats] = __ldg(row + v);
    }
    float results[kGroup][kFloats];
#pragma unroll
    for (int i = 0; i < kGroup * kFloats; ++i) {
      const Place& place = group.places[i / kFloats];
      float rows[kTaps];
#pragma unroll
      for (int r = 0; r < kTaps; ++r)
        rows[r] = PointFilter<kTaps>({}, place.across).Blend(values[i / kFloats][i % kFloats][r]);
      results[i / kFloats][i % kFloats] =
          Saturate<float>(PointFilter<kTaps>({}, place.down).Blend(rows));
    }
    uint8_t* out = job_.target.Row(0, bounds_.y + group.first) + x * kFloats * sizeof(float);
#pragma unroll
    for (int i = 0; i < kGroup; ++i, out += group.step * job_.target.row_pitch) {
#pragma unroll
      for (int c = 0; c < kFloats; ++c) {
        if (!group.Skips(i)) __stwb(reinterpret_cast<float*>(out) + c, results[i][c]);
      }
    }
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
        const uint8_t* first =
            plane + int64_t{group.places[i].y} * pitch + group.places[i].x * step;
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
  const WarpJob& job_;
  const TileBounds& bounds_;
};

}  // namespace

const void* FloatWarpKernel(int channels, int taps) {
  const auto of = [&]<int kFloats>() {
    return taps == 1 ? WarpKernelOf<DirectSampler<1, kFloats>>()
                     : WarpKernelOf<DirectSampler<2, kFloats>>();
  };
  return channels == 1   ? of.operator()<1>()
         : channels == 3 ? of.operator()<3>()
                         : of.operator()<4>();
}

const void* DirectWarpKernel(int taps) {
  return VisitTaps(taps, [](auto count) { return WarpKernelOf<DirectSampler<count>>(); });
}

}  // namespace twincv::internal::cuda
