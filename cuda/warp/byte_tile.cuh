// What the warps of 8-bit sources share: the blend of a window, and the tile that takes its
// results.

#ifndef TWINCV_CUDA_WARP_BYTE_TILE_CUH_
#define TWINCV_CUDA_WARP_BYTE_TILE_CUH_

#include <cstdint>

#include "cuda/device/instructions.cuh"
#include "cuda/warp/job.cuh"
#include "cuda/write/write.cuh"

namespace twincv::internal::cuda {

// unpack(row, take) calls take(tap, result, word, byte) for each value in a row of the window. With
// one tap, the value is the word's low byte. So is each result.
template <int kTaps, int kResults, typename Unpack>
__device__ __forceinline__ Pixel BlendBytes(Interpolation interpolation, const FirstTap& place,
                                            const Unpack& unpack) {
  Pixel pixel = {};
  if constexpr (kTaps == 1) {
    unpack(0, [&](int, int k, uint32_t value, int) { pixel.channel[k] = value; });
  } else {
    PointFilter<kTaps> across(interpolation, place.across);
    const PointFilter<kTaps> down(interpolation, place.down);
    // With four taps a byte is taken as the subnormal float that it is, 2^-149 times its value. A
    // power of two on the weights keeps the sums normal, and changes no rounding. Its inverse then
    // rounds the result to the integer in its bits.
    constexpr float kScale = 0x1p120f;
#pragma unroll
    for (int tap = 0; kTaps > 2 && tap < kTaps; ++tap) across.weights[tap] *= kScale;
    float rows[kResults][kTaps];
#pragma unroll
    for (int r = 0; r < kTaps; ++r) {
      float values[kResults][kTaps];
      unpack(r, [&](int tap, int k, uint32_t word, int byte) {
        values[k][tap] = kTaps > 2 ? __uint_as_float(__byte_perm(word, 0, 0x4440 + byte))
                                   : BiasedByte(word, byte);
      });
#pragma unroll
      for (int k = 0; k < kResults; ++k) {
        // With two, the bias cancels in the difference.
        rows[k][r] = kTaps > 2
                         ? across.BlendFinite(values[k])
                         : Lerp(values[k][0] - kIntegerBase, values[k][1] - values[k][0], across.t);
      }
    }
#pragma unroll
    for (int k = 0; k < kResults; ++k) {
      const float value = down.BlendFinite(rows[k]);
      pixel.channel[k] = kTaps > 2 ? PackBytes(__float_as_int(value * (1 / kScale)))
                                   : __float_as_int(value + kIntegerBase);
    }
  }
  return pixel;
}

// For a warp of threads that puts pixels in kPatchRows rows at once.
template <int kResults, int kPatchRows>
struct ByteTile {
  // The spare words spread those rows over the banks.
  struct Row : TileRow<Max(kResults, 3)> {
    uint32_t spare[kWarpSize / kPatchRows];
  };

  // kCount pixels of a row, kApart columns apart.
  template <int kCount = 1, int kApart = 0>
  __device__ __forceinline__ void Put(const WarpLaunch& launch, int column, int row,
                                      const Pixel* pixels) {
    const auto put = [&](int step) {
      uint8_t* values = rows[row].values + column * step;
#pragma unroll
      for (int i = 0; i < kCount * kResults; ++i) {
        const int k = kResults - 1 - i % kResults;
        values[launch.slots[k] + i / kResults * kApart * step] = pixels[i / kResults].channel[k];
      }
    };
    // A step that is a constant saves an addition for each value.
    const int step = launch.stages.writer.step;
    kCount > 2 && step == kResults ? put(kResults) : put(step);
  }

  // Every thread calls this, once the block is in step.
  __device__ __forceinline__ void Write(const Writer& writer, Target target,
                                        const TileBounds& bounds) {
    if (kResults == 1 && writer.channels == 3) {  // Grey is repeated.
      for (int r = 0; r < bounds.rows; ++r) {
        uint8_t* values = rows[r].values + threadIdx.x * writer.step;
        values[TileIndex(writer, 0, 1)] = values[TileIndex(writer, 0, 2)] = values[0];
      }
      __syncthreads();
    }
    WriteTile(writer, target, bounds, rows);
  }

  Row rows[kMaxTileRows];
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_BYTE_TILE_CUH_
