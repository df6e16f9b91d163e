// Nearest and linear warps of packed 16-bit or float pixels to the same format. Results go through
// a shared-memory tile: storing a pixel's values one at a time would fill only part of each sector.

#include <bit>
#include <cstdint>

#include "cuda/device/instructions.cuh"
#include "cuda/warp/tiles.cuh"

namespace twincv::internal::cuda {
namespace {

TWINCV_HD constexpr int WideTileRows(unsigned pixel_bytes) {
  return Min(static_cast<int>(std::bit_floor(kWideTileBytesPerColumn / pixel_bytes)),
             kMaxWideTileRows);
}

// A pixel is kValues values of the size of Bits.
template <int kTapCount, int kValues, typename Bits>
class PackedWarper {
 public:
  static constexpr int kTaps = kTapCount;
  static constexpr int kPixelBytes = kValues * sizeof(Bits);
  static constexpr int kGroup =
      kPixelBytes > 8 || kValues* kTaps > 4 ? kWideRowsAtOnce : kRowsAtOnce;
  static constexpr int kBlocks = kBlocksPerMultiprocessor;
  static constexpr bool kWritesSkipped = true;
  static constexpr bool kPrefetchesMap = kPixelBytes >= 8;
  struct Tile {
    // The spare words spread a patch's rows over the banks.
    struct Row : TileRow<kPixelBytes> {
      uint32_t spare[8];
    };

    __device__ Bits* At(int column, int row) {
      return reinterpret_cast<Bits*>(rows[row].values) + column * kValues;
    }

    Row rows[WideTileRows(kPixelBytes)];
  };

  __device__ PackedWarper(const WarpLaunch& launch, const WarpJob& job,
                          const TileBounds& /*bounds*/, Tile& tile)
      : launch_(launch),
        job_(job),
        tile_(tile),
        source_(reinterpret_cast<const Bits*>(job.source.planes[0])),
        pitch_(static_cast<int32_t>(job.source.pitches[0]) / static_cast<int32_t>(sizeof(Bits))) {}

  __device__ Rect interior() const {
    const bool aligned =
        (reinterpret_cast<uintptr_t>(source_) | job_.source.pitches[0]) % sizeof(Bits) == 0;
    return InteriorOf(job_, kTaps, 0, job_.size.width - kTaps, aligned);
  }

  __device__ __forceinline__ void Sample(const Group<kGroup>& group) const {
    Bits windows[kGroup][kValues][kTaps][kTaps];
#pragma unroll
    for (int i = 0; i < kGroup * kTaps; ++i) {
      const FirstTap& place = group.places[i / kTaps];
      const Bits* row = source_ + ((place.y + i % kTaps) * pitch_ + place.x * kValues);
#pragma unroll
      for (int v = 0; v < kTaps * kValues; ++v)
        windows[i / kTaps][v % kValues][i % kTaps][v / kValues] = __ldg(row + v);
    }
    // Neighbouring threads share cache lines, so each prefetches a different one of the next rows.
    const FirstTap& last = group.places[kGroup - 1];
    PrefetchLine(
        source_ +
        (Min<int32_t>(last.y + kTaps + threadIdx.x % kGroup, job_.size.height - 1) * pitch_ +
         last.x * kValues));
    Bits results[kGroup][kValues];
    VisitDepth(launch_.stages.reader.depth, [&]<typename T>(T) {
#pragma unroll
      for (int i = 0; i < kGroup * kValues; ++i)
        results[i / kValues][i % kValues] =
            Blend<T>(windows[i / kValues][i % kValues], group.places[i / kValues]);
    });
#pragma unroll
    for (int i = 0; i < kGroup * kValues; ++i)
      tile_.At(group.column, group.Row(i / kValues))[i % kValues] =
          results[i / kValues][i % kValues];
  }

  __device__ __forceinline__ void PutBackground(int column, int row) const {
#pragma unroll
    for (int c = 0; c < kValues; ++c)
      tile_.At(column, row)[c] = static_cast<Bits>(launch_.background.channel[c]);
  }

  static __device__ __noinline__ void SampleEdge(const WarpLaunch& launch, const WarpJob& job,
                                                 int32_t left, int32_t top, int column, int row,
                                                 Tile& tile) {
    const Reader& reader = launch.stages.reader;
    const PixelOf<float> pixel = SampleAnywhere<kTaps, kValues>(
        launch.stages, job, left + column, top + row,
        [&](const Source& source, int32_t x, int32_t y) {
          PixelOf<float> values = {};
#pragma unroll
          for (int c = 0; c < kValues; ++c) {
            const auto bits = source.At<Bits>(reader.components[c], x, y);
            VisitDepth(reader.depth,
                       [&]<typename T>(T) { values.channel[c] = ToWork(std::bit_cast<T>(bits)); });
          }
          return values;
        });
#pragma unroll
    for (int c = 0; c < kValues; ++c) {
      const float value = pixel.channel[reader.output_channel_from[c]];
      VisitDepth(reader.depth, [&]<typename T>(T) {
        tile.At(column, row)[c] = std::bit_cast<Bits>(Saturate<T>(value));
      });
    }
  }

  // The block is in step after sharing out its edges.
  static __device__ __forceinline__ void Finish(const Writer& /*writer*/, Target target,
                                                const TileBounds& bounds, Tile& tile) {
    const int bytes = bounds.columns * kPixelBytes;
    if ((reinterpret_cast<uintptr_t>(target.data) | target.row_pitch | bytes) % sizeof(uint4) != 0)
      return CopyRows(1, kPixelBytes, target, bounds, tile.rows);
    const int lane = threadIdx.x % kWarpSize;
#pragma unroll 2
    for (int r = threadIdx.x / kWarpSize; r < bounds.rows; r += kTileColumns / kWarpSize) {
      auto* out =
          reinterpret_cast<uint4*>(target.Row(0, bounds.y + r) + bounds.x * kPixelBytes) + lane;
      const auto* from = reinterpret_cast<const uint4*>(tile.rows[r].values) + lane;
#pragma unroll
      for (int i = 0; i < kTileColumns * kPixelBytes / sizeof(uint4); i += kWarpSize) {
        if ((lane + i) * static_cast<int>(sizeof(uint4)) < bytes) __stwb(out + i, from[i]);
      }
    }
  }

 private:
  // Calls `function` with a value of the type that Bits holds.
  template <typename Function>
  static __device__ __forceinline__ void VisitDepth(DataType depth, const Function& function) {
    if constexpr (sizeof(Bits) == 4) {
      function(float());
    } else {
      if (depth == DataType::kF16) return function(Float16());
      depth == DataType::kU16 ? function(uint16_t()) : function(int16_t());
    }
  }

  template <typename T>
  static __device__ __forceinline__ Bits Blend(const Bits (&window)[kTaps][kTaps],
                                               const FirstTap& place) {
    if constexpr (kTaps == 1 && !TypeTraits<T>::kIsFloat) {
      return window[0][0];
    } else {
      float rows[kTaps];
#pragma unroll
      for (int r = 0; r < kTaps; ++r) {
        float taps[kTaps];
#pragma unroll
        for (int k = 0; k < kTaps; ++k) taps[k] = ToWork(std::bit_cast<T>(window[r][k]));
        rows[r] = BlendValues<T, kTaps>({{}, place.across}, taps);
      }
      return std::bit_cast<Bits>(Saturate<T>(BlendValues<T, kTaps>({{}, place.down}, rows)));
    }
  }

  const WarpLaunch& launch_;
  const WarpJob& job_;
  Tile& tile_;
  const Bits* source_;
  int32_t pitch_;
};

constexpr Function<WarpLaunch> kFunctions[] = {
    WarpTiles<PackedWarper<1, 1, uint16_t>>, WarpTiles<PackedWarper<2, 1, uint16_t>>,
    WarpTiles<PackedWarper<1, 3, uint16_t>>, WarpTiles<PackedWarper<2, 3, uint16_t>>,
    WarpTiles<PackedWarper<1, 4, uint16_t>>, WarpTiles<PackedWarper<2, 4, uint16_t>>,
    WarpTiles<PackedWarper<1, 1, uint32_t>>, WarpTiles<PackedWarper<2, 1, uint32_t>>,
    WarpTiles<PackedWarper<1, 3, uint32_t>>, WarpTiles<PackedWarper<2, 3, uint32_t>>,
    WarpTiles<PackedWarper<1, 4, uint32_t>>, WarpTiles<PackedWarper<2, 4, uint32_t>>,
};

int Variant(const WarpCase& which) {
  return (BytesOf(which.stages.reader.depth) == 2 ? 0 : 6) + 2 * PixelSizeIndex(which.step()) +
         TapsIndex(which.taps());
}

bool CanRun(const WarpCase& which) {
  const Reader& reader = which.stages.reader;
  const Writer& writer = which.stages.writer;
  bool same = reader.depth != DataType::kU8 && which.taps() <= 2 && which.IsPacked() &&
              writer.channels == which.step() && writer.step == which.step() &&
              !writer.normalizes && writer.type == reader.depth;
  for (int c = 0; c < writer.channels; ++c) same = same && which.SampledChannel(c) == c;
  return same;
}

Tiling Prepare(WarpLaunch& launch, const LaunchSize& batch) {
  PrepareValues(launch);
  return PatchTiling(launch, batch.size, WideTileRows(launch.stages.writer.PixelBytes()),
                     kWideRowsAtOnce);
}

}  // namespace

extern const WarpKernel kPacked16And32BitWarp = {.name = "cuda/warp/packed_16_32bit",
                                                 .can_run = CanRun,
                                                 .functions = kFunctions,
                                                 .variant = Variant,
                                                 .prepare = Prepare};

}  // namespace twincv::internal::cuda
