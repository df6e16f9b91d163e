// The write stage: a block's tile of 8-bit values, from shared memory to the output.

#ifndef TWINCV_CUDA_WRITE_WRITE_CUH_
#define TWINCV_CUDA_WRITE_WRITE_CUH_

#include <cuda_fp16.h>

#include <cstdint>

#include "common/math/read.h"
#include "common/math/write.h"
#include "cuda/device/integer_floats.cuh"
#include "cuda/device/tile.cuh"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

// A tile's row holds its values in the order of the output, interleaved or plane after plane.
// Either way it is one segment of kTileColumns values per channel, each contiguous in the output.
template <int kChannels>
struct alignas(16) TileRow {
  uint8_t values[kChannels * kTileColumns];
};

__device__ inline int TileIndex(const Writer& writer, int column, int channel) {
  return writer.planar ? channel * kTileColumns + column : column * writer.channels + channel;
}

// Where the kResults values that a thread samples for its column go in a tile row.
template <int kResults>
class TileSlots {
 public:
  TileSlots() = default;

  // `result_for` says which result an output channel takes. One that none takes goes past them all.
  template <typename ResultFor>
  __device__ TileSlots(const Writer& writer, const ResultFor& result_for) {
    const int column = threadIdx.x;
#pragma unroll
    for (int k = 0; k < kResults; ++k) {
      slots_[k] = (kResults - 1) * kTileColumns + column;
#pragma unroll
      for (int c = 0; c < kResults; ++c) {
        if (c < writer.channels && result_for(c) == k) slots_[k] = TileIndex(writer, column, c);
      }
    }
  }

  template <typename Row>
  __device__ void Store(const Writer& writer, const Pixel& pixel, Row& row) const {
#pragma unroll
    for (int k = 0; k < kResults; ++k) row.values[slots_[k]] = pixel.channel[k];
    if (kResults == 1 && writer.channels == 3) {  // Grey is repeated.
      row.values[slots_[0] + TileIndex(writer, 0, 1)] = pixel.channel[0];
      row.values[slots_[0] + TileIndex(writer, 0, 2)] = pixel.channel[0];
    }
  }

 private:
  int32_t slots_[kResults];
};

struct Segment {
  uint8_t* data;  // In the tile's first row.
  int32_t values;
};

template <typename T>
__device__ Segment SegmentOf(const Writer& writer, const Target& target, const TileBounds& tile,
                             int index) {
  if (writer.planar) return {target.Row(index, tile.y) + tile.x * sizeof(T), tile.columns};
  return {target.Row(0, tile.y) + (tile.x * writer.channels + index * kTileColumns) * sizeof(T),
          tile.columns * writer.channels - index * kTileColumns};
}

// Four values that are not NaN, to an aligned place.
template <typename T>
__device__ __forceinline__ void StoreQuad(const float* values, uint8_t* out) {
  if constexpr (sizeof(T) == 4) {
    __stwb(reinterpret_cast<float4*>(out), {values[0], values[1], values[2], values[3]});
  } else {
    const auto pair = [&](int i) -> uint32_t {
      if constexpr (std::is_same_v<T, Float16>)
        return std::bit_cast<uint32_t>(
            static_cast<__half2_raw>(__floats2half2_rn(values[i], values[i + 1])));
      return SaturateNumber<T>(values[i]).bits | uint32_t{SaturateNumber<T>(values[i + 1]).bits}
                                                     << 16;
    };
    __stwb(reinterpret_cast<uint2*>(out), {pair(0), pair(2)});
  }
}

// A warp for each row, and four values in each store. They have one channel unless they are copied.
template <typename T, WriteMethod kMethod, typename Row>
__device__ void WriteQuads(const Writer& writer, const Target& target, const TileBounds& tile,
                           const Row* rows) {
  constexpr int kWarps = kTileColumns / kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
#pragma unroll 1
  for (int s = 0; s < writer.channels; ++s) {
    const Segment segment = SegmentOf<T>(writer, target, tile, s);
    if (4 * lane >= segment.values) return;
    const ChannelNormalizer normalizer = writer.normalizers[s];
    uint8_t* out = segment.data + warp * target.row_pitch + lane * 4 * sizeof(T);
#pragma unroll 2
    for (int r = warp; r < tile.rows; r += kWarps, out += kWarps * target.row_pitch) {
      const uint32_t word =
          reinterpret_cast<const uint32_t*>(rows[r].values + s * kTileColumns)[lane];
      if constexpr (kMethod == WriteMethod::kCopy) {
        __stwb(reinterpret_cast<uint32_t*>(out), word);
      } else {
        float values[4];
#pragma unroll
        for (int i = 0; i < 4; ++i)
          values[i] = NormalizeByFma(BiasedByte(word, i) - kIntegerBase, normalizer);
        StoreQuad<T>(values, out);
      }
    }
  }
}

// A warp for each row, all planes at once, and 16 bytes in each store.
template <typename Row>
__device__ void CopyVectors(const Writer& writer, const Target& target, const TileBounds& tile,
                            const Row* rows) {
  constexpr int kWarps = kTileColumns / kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const int index = threadIdx.x % kWarpSize * sizeof(uint4);
  const int plane = writer.planar ? index / kTileColumns : 0;
  const int offset = index - plane * kTileColumns;
  if (offset >= tile.columns * writer.step || plane >= writer.channels) return;
  uint8_t* out = target.Row(plane, tile.y + warp) + (tile.x * writer.step + offset);
#pragma unroll
  for (int i = 0; i < kMaxTileRows; i += kWarps, out += kWarps * target.row_pitch) {
    if (warp + i < tile.rows)
      __stwb(reinterpret_cast<uint4*>(out),
             *reinterpret_cast<const uint4*>(rows[warp + i].values + index));
  }
}

// A warp for each row, which may start anywhere: aligned words, and the bytes at either end.
template <typename Row>
__device__ void CopyRows(int planes, int pixel_bytes, const Target& target, const TileBounds& tile,
                         const Row* rows) {
  const int lane = threadIdx.x % kWarpSize;
  const int bytes = tile.columns * pixel_bytes;
#pragma unroll 1
  for (int p = 0; p < planes; ++p) {
#pragma unroll 1
    for (int r = threadIdx.x / kWarpSize; r < tile.rows; r += kTileColumns / kWarpSize) {
      uint8_t* out = target.Row(p, tile.y + r) + tile.x * pixel_bytes;
      const uint8_t* values = rows[r].values + p * kTileColumns;
      const int head = Min<int>(-reinterpret_cast<uintptr_t>(out) % 4, bytes);
      const int words = (bytes - head) / 4;
      const auto* from = reinterpret_cast<const uint32_t*>(values) + lane;
#pragma unroll
      for (int i = 0; i < sizeof(Row::values) / 4; i += kWarpSize) {
        if (lane + i < words)
          __stwb(reinterpret_cast<uint32_t*>(out + head) + lane + i,
                 __funnelshift_r(from[i], from[i + (head != 0)], 8 * head));
      }
      if (const int at = lane < head ? lane : lane + 4 * words; at < bytes) out[at] = values[at];
    }
  }
}

// A thread for each value of a segment.
template <typename T, typename Row>
__device__ void WriteValues(const Writer& writer, const Target& target, const TileBounds& tile,
                            const Row* rows) {
#pragma unroll 1
  for (int s = 0; s < writer.channels; ++s) {
    const Segment segment = SegmentOf<T>(writer, target, tile, s);
    if (static_cast<int>(threadIdx.x) >= segment.values) return;
    const int index = s * kTileColumns + threadIdx.x;
    const int channel = writer.planar          ? s
                        : writer.channels == 3 ? index % 3
                                               : index & (writer.channels - 1);
    const ChannelNormalizer normalizer = writer.normalizers[channel];
    uint8_t* out = segment.data + threadIdx.x * sizeof(T);
#pragma unroll 4
    for (int r = 0; r < tile.rows; ++r, out += target.row_pitch) {
      *reinterpret_cast<T*>(out) =
          SaturateNumber<T>(NormalizeByFma(static_cast<float>(rows[r].values[index]), normalizer));
    }
  }
}

// The definition, for any type and alignment.
static __device__ __noinline__ void WriteColumn(const Writer& writer, Target target,
                                                TileBounds tile, const uint8_t* values, int pitch) {
  const int column = threadIdx.x;
  for (int r = 0; column < tile.columns && r < tile.rows; ++r) {
    for (int c = 0; c < writer.channels; ++c) {
      WriteValue<float>(writer, target, c, tile.x + column, tile.y + r,
                        values[r * pitch + TileIndex(writer, column, c)]);
    }
  }
}

template <typename Row>
__device__ void WriteTile(const Writer& writer, const Target& target, const TileBounds& tile,
                          const Row* rows) {
  using enum WriteMethod;
  const auto low_bits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(target.data) |
                                              target.row_pitch | target.plane_pitch);
  const bool whole_quads = tile.columns * writer.step % 4 == 0;
  const auto normalize = [&]<typename T>(T) {
    if (writer.planar && whole_quads && low_bits % (4 * sizeof(T)) == 0)
      return WriteQuads<T, kFma>(writer, target, tile, rows);
    WriteValues<T>(writer, target, tile, rows);
  };
  if (writer.method == kCopy) {
    if ((tile.columns * writer.step | low_bits) % sizeof(uint4) == 0)
      return CopyVectors(writer, target, tile, rows);
    if (whole_quads && low_bits % 4 == 0)
      return WriteQuads<uint8_t, kCopy>(writer, target, tile, rows);
    CopyRows(writer.Planes(), writer.step, target, tile, rows);
  } else if (writer.method == kFma && writer.type == DataType::kF32 && low_bits % 4 == 0) {
    normalize(float{});
  } else if (writer.method == kFma && writer.type == DataType::kF16 && low_bits % 2 == 0) {
    normalize(Float16{});
  } else if (writer.method == kFma && writer.type == DataType::kBF16 && low_bits % 2 == 0) {
    normalize(BFloat16{});
  } else if (writer.method == kFma && writer.type == DataType::kI8) {
    WriteValues<int8_t>(writer, target, tile, rows);
  } else {
    WriteColumn(writer, target, tile, rows[0].values, sizeof(Row));
  }
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WRITE_WRITE_CUH_
