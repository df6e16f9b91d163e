// An unchanged 8-bit image. A warp fills a row of a tile, four pixels to a thread, in whole words.

#include <cstdint>

#include "cuda/route.cuh"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {
namespace {

constexpr int kWarps = kTileColumns / kWarpSize;

struct Quad {
  uint32_t words[4];

  __device__ uint32_t operator[](const QuadPlan::Shuffle& shuffle) const {
    const auto permute = [](uint32_t a, uint32_t b, uint32_t selector) {
      asm("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(selector));
      return a;
    };
    return permute(permute(words[0], words[1], shuffle.low),
                   permute(words[2], words[3], shuffle.high), shuffle.both);
  }
};

__device__ int32_t ByteOf(uint32_t word, int index) { return __byte_perm(word, 0, 0x4440 + index); }

// Saturates each to a byte.
__device__ uint32_t Pack(const int32_t* values) {
  uint32_t word;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(values[3]), "r"(values[2]));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(values[1]), "r"(values[0]));
  return word;
}

template <Conversion kConversion>
__device__ Quad ConvertQuad(const ResizeLaunch& launch, const Quad& loaded) {
  if (kConversion == Conversion::kNone) return loaded;
  const QuadPlan::Shuffle* inputs = launch.quads.inputs;
  const uint32_t in[3] = {loaded[inputs[0]], loaded[inputs[1]], loaded[inputs[2]]};
  int32_t values[3][4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (kConversion == Conversion::kRgbToGray) {
      values[0][i] = RgbToGray({ByteOf(in[0], i), ByteOf(in[1], i), ByteOf(in[2], i)});
      continue;
    }
    const int32_t luma = LumaTerm(ByteOf(in[0], i), launch.reader.yuv) + kYuvBias;
    const Rgb chroma = ChromaTerms(ByteOf(in[1], i & 2), ByteOf(in[1], i | 1), launch.reader.yuv);
    values[0][i] = (luma + chroma.r) >> kYuvBits;
    values[1][i] = (luma + chroma.g) >> kYuvBits;
    values[2][i] = (luma + chroma.b) >> kYuvBits;
  }
  if (kConversion == Conversion::kRgbToGray) return {{Pack(values[0])}};
  return {{Pack(values[0]), Pack(values[1]), Pack(values[2])}};
}

// Where a thread finds its kWords words in each row.
template <int kWords>
class QuadReader {
 public:
  __device__ QuadReader(const ResizeLaunch& launch, int32_t x) {
    const Source& source = ListedRoute(launch).source;
    uint32_t misfits = 0;
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
      const QuadPlan::Word word = launch.quads.words[w];
      const int32_t offset = x * word.quad_bytes / 4 + word.offset;
      const int32_t size = Min<int32_t>(word.quad_bytes, 4);
      tops_[w] =
          source.planes[word.plane] + ImageIndex(launch.grid) * launch.grid.source_stride + offset;
      pitches_[w] = source.pitches[word.plane];
      left_[w] = Min(source.row_bytes[word.plane] - offset, size);
      misfits |= (static_cast<uint32_t>(reinterpret_cast<uintptr_t>(tops_[w]) | pitches_[w]) &
                  (size - 1)) |
                 (size - left_[w]);
    }
    whole_ = misfits == 0;
  }

  __device__ bool whole() const { return whole_; }

  template <bool kWhole>
  __device__ Quad Load(const QuadPlan& plan, int32_t y) const {
    Quad quad = {};
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
      const uint8_t* at = tops_[w] + (y >> plan.words[w].shift_y) * pitches_[w];
      if constexpr (kWhole) {
        quad.words[w] = w > 0 && plan.words[w].quad_bytes == 2
                            ? __ldg(reinterpret_cast<const uint16_t*>(at))
                            : __ldg(reinterpret_cast<const uint32_t*>(at));
      } else {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (i < left_[w]) quad.words[w] |= uint32_t{__ldg(at + i)} << (8 * i);
        }
      }
    }
    return quad;
  }

 private:
  const uint8_t* tops_[kWords];
  int64_t pitches_[kWords];
  int32_t left_[kWords];  // How many of a word's bytes are inside the view.
  bool whole_;
};

template <Conversion kConversion, int kWords, bool kWhole, int kRows>
__device__ __forceinline__ void FillRows(const ResizeLaunch& launch,
                                         const QuadReader<kWords>& reader, const TileBounds& bounds,
                                         TileRow<kMaxChannels>* tile) {
  const Writer& writer = launch.writer;
  const int lane = threadIdx.x % kWarpSize;
  const int32_t top = ListedRoute(launch).rows.SourceOf(bounds.y);
  const int first_word = writer.planar ? lane : lane * writer.channels;
  const int word_step = writer.planar ? kWarpSize : 1;
#pragma unroll 1
  for (int first = threadIdx.x / kWarpSize * kRows; first < bounds.rows; first += kWarps * kRows) {
    Quad loaded[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      loaded[r] = reader.template Load<kWhole>(launch.quads, top + Min(first + r, bounds.rows - 1));
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Quad quad = ConvertQuad<kConversion>(launch, loaded[r]);
      auto* words = reinterpret_cast<uint32_t*>(tile[first + r].values) + first_word;
#pragma unroll
      for (int w = 0; w < kMaxChannels; ++w) {
        if (w < writer.channels)
          words[w * word_step] = quad[launch.quads.outputs[w]] | launch.quads.outputs[w].opaque;
      }
    }
  }
}

template <Conversion kConversion, int kWords>
__device__ __forceinline__ void FillTile(const ResizeLaunch& launch, const TileBounds& bounds,
                                         TileRow<kMaxChannels>* tile) {
  const int32_t column = 4 * (threadIdx.x % kWarpSize);
  if (column >= bounds.columns) return;
  const QuadReader<kWords> reader(launch, ListedRoute(launch).columns.SourceOf(bounds.x + column));
  if (!reader.whole()) return FillRows<kConversion, kWords, false, 1>(launch, reader, bounds, tile);
  if (bounds.rows > 2 * kWarps)
    return FillRows<kConversion, kWords, true, 4>(launch, reader, bounds, tile);
  FillRows<kConversion, kWords, true, 2>(launch, reader, bounds, tile);
}

template <Conversion kConversion>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    CopyQuads(const __grid_constant__ ResizeLaunch launch) {
  __shared__ TileRow<kMaxChannels> tile[kMaxTileRows];
  const TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  const int words = launch.quads.word_count;
  if (kConversion == Conversion::kNone && words == 1)
    FillTile<kConversion, 1>(launch, bounds, tile);
  if (kConversion != Conversion::kRgbToGray && words == 2)
    FillTile<kConversion, 2>(launch, bounds, tile);
  if (words == 3) FillTile<kConversion, 3>(launch, bounds, tile);
  if (kConversion != Conversion::kYuvToRgb && words == 4)
    FillTile<kConversion, 4>(launch, bounds, tile);
  __syncthreads();
  WriteTile(launch.writer, TargetOf(launch), bounds, tile);
}

}  // namespace

const void* QuadKernel(Conversion conversion) {
  using enum Conversion;
  return reinterpret_cast<const void*>(conversion == kNone       ? CopyQuads<kNone>
                                       : conversion == kYuvToRgb ? CopyQuads<kYuvToRgb>
                                                                 : CopyQuads<kRgbToGray>);
}

}  // namespace twincv::internal::cuda
