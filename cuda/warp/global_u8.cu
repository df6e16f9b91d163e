// Any warp or remap of packed 8-bit pixels with up to four taps. Each row of a window is cut from
// aligned words in global memory.

#include <cstdint>

#include "cuda/warp/byte_warper.cuh"

namespace twincv::internal::cuda {
namespace {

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

constexpr Function<WarpLaunch> kFunctions[] = {
    WarpTiles<ByteWarper<PackedWindows<1, 1>>>, WarpTiles<ByteWarper<PackedWindows<1, 2>>>,
    WarpTiles<ByteWarper<PackedWindows<1, 4>>>, WarpTiles<ByteWarper<PackedWindows<3, 1>>>,
    WarpTiles<ByteWarper<PackedWindows<3, 2>>>, WarpTiles<ByteWarper<PackedWindows<3, 4>>>,
    WarpTiles<ByteWarper<PackedWindows<4, 1>>>, WarpTiles<ByteWarper<PackedWindows<4, 2>>>,
    WarpTiles<ByteWarper<PackedWindows<4, 4>>>,
};

int Variant(const WarpCase& which) {
  return 3 * PixelSizeIndex(which.step()) + TapsIndex(which.taps());
}

bool CanRun(const WarpCase& which) {
  return which.stages.reader.source_type == DataType::kU8 && which.taps() <= 4 && which.IsPacked();
}

Tiling Prepare(WarpLaunch& launch, const LaunchSize& batch) {
  PrepareBytes(launch);
  return PatchTiling(launch, batch.size, kMaxTileRows, kRowsAtOnce);
}

}  // namespace

extern const WarpKernel kGlobalU8Warp = {.name = "cuda/warp/global_u8",
                                         .can_run = CanRun,
                                         .functions = kFunctions,
                                         .variant = Variant,
                                         .prepare = Prepare};

}  // namespace twincv::internal::cuda
