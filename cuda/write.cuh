// The write stage: a block's tile of 8-bit values, from shared memory to the output.
#ifndef TWINCV_CUDA_WRITE_CUH_
#define TWINCV_CUDA_WRITE_CUH_

#include <cstdint>
#include <cstring>

#include "common/write.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

// A tile's row holds its values in the order of the output, interleaved or plane after plane.
// Either way it is one segment of kTileColumns values per channel, each contiguous in the output.
template <int kChannels>
struct alignas(4) TileRow {
  uint8_t values[kChannels * kTileColumns];
};

__device__ inline int TileIndex(const Writer& writer, int column, int channel) {
  return writer.planar ? channel * kTileColumns + column : column * writer.channels + channel;
}

// The output pixels of a tile.
struct TileBounds {
  int32_t x;
  int32_t y;
  int32_t columns;
  int32_t rows;
};

template <typename T, WriteMethod kMethod>
__device__ T Finish(const Writer& writer, const ChannelNormalizer& normalizer, uint32_t value) {
  if constexpr (kMethod == WriteMethod::kCopy) {
    return value;
  } else if constexpr (kMethod == WriteMethod::kFma) {
    return SaturateNumber<T>(NormalizeByFma(static_cast<float>(value), normalizer));
  } else {
    return SaturateNumber<T>(Normalize(static_cast<float>(value), normalizer, writer.divides));
  }
}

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

// A warp for each row, and four values in each store. They have one channel unless they are copied.
template <typename T, WriteMethod kMethod, typename Row>
__device__ void WriteQuads(const Writer& writer, const Target& target, const TileBounds& tile,
                           const Row* rows) {
  struct alignas(4 * sizeof(T)) Quad {
    T values[4];
  };
  constexpr int kWarps = kTileColumns / kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
#pragma unroll 1
  for (int s = 0; s < writer.channels; ++s) {
    const Segment segment = SegmentOf<T>(writer, target, tile, s);
    if (4 * lane >= segment.values) return;
    const ChannelNormalizer normalizer = writer.normalizers[s];
    uint8_t* out = segment.data + warp * target.row_pitch + lane * sizeof(Quad);
#pragma unroll 2
    for (int r = warp; r < tile.rows; r += kWarps, out += kWarps * target.row_pitch) {
      const uint32_t word =
          reinterpret_cast<const uint32_t*>(rows[r].values + s * kTileColumns)[lane];
      if constexpr (kMethod == WriteMethod::kCopy) {
        *reinterpret_cast<uint32_t*>(out) = word;
      } else {
        Quad quad;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          quad.values[i] = Finish<T, kMethod>(writer, normalizer, (word >> (8 * i)) & 0xFF);
        }
        *reinterpret_cast<Quad*>(out) = quad;
      }
    }
  }
}

// A thread for each value of a segment. Only the definition takes values that are not aligned.
template <typename T, WriteMethod kMethod, typename Row>
__device__ void WriteValues(const Writer& writer, const Target& target, const TileBounds& tile,
                            const Row* rows) {
  constexpr int kUnroll = kMethod == WriteMethod::kDefinition ? 1 : 4;
#pragma unroll 1
  for (int s = 0; s < writer.channels; ++s) {
    const Segment segment = SegmentOf<T>(writer, target, tile, s);
    if (static_cast<int>(threadIdx.x) >= segment.values) return;
    const int index = s * kTileColumns + threadIdx.x;
    // Only copies have four interleaved channels, and they use no normaliser.
    const ChannelNormalizer normalizer = writer.normalizers[writer.planar ? s : index % 3];
    uint8_t* out = segment.data + threadIdx.x * sizeof(T);
#pragma unroll kUnroll
    for (int r = 0; r < tile.rows; ++r, out += target.row_pitch) {
      const T value = Finish<T, kMethod>(writer, normalizer, rows[r].values[index]);
      if (kMethod != WriteMethod::kDefinition ||
          reinterpret_cast<uintptr_t>(out) % sizeof(T) == 0) {
        *reinterpret_cast<T*>(out) = value;
      } else {
        memcpy(out, &value, sizeof(T));
      }
    }
  }
}

template <typename Row>
__device__ void WriteTile(const Writer& writer, const Target& target, const TileBounds& tile,
                          const Row* rows) {
  using enum WriteMethod;
  const auto low_bits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(target.data) |
                                              target.row_pitch | target.plane_pitch);
  const bool whole_quads = tile.columns * (writer.planar ? 1 : writer.channels) % 4 == 0;
  if (writer.method == kCopy) {
    return whole_quads && low_bits % 4 == 0
               ? WriteQuads<uint8_t, kCopy>(writer, target, tile, rows)
               : WriteValues<uint8_t, kCopy>(writer, target, tile, rows);
  }
  VisitOutputType(writer.type, [&]<typename T>(T) {
    if (writer.method == kDefinition || low_bits % sizeof(T) != 0) {
      WriteValues<T, kDefinition>(writer, target, tile, rows);
    } else if (writer.planar && whole_quads && low_bits % (4 * sizeof(T)) == 0) {
      WriteQuads<T, kFma>(writer, target, tile, rows);
    } else {
      WriteValues<T, kFma>(writer, target, tile, rows);
    }
  });
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WRITE_CUH_
