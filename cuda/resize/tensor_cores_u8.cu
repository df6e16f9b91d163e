// Pillow's and PyTorch's antialiased resizes of 8-bit images, on the integer tensor cores.
//
// Each pass is the product of a matrix of bytes and a banded matrix of integer weights. With every
// weight cut into two or three bytes, int8 matrix instructions give that product exactly. A small
// kernel first writes the weights to scratch memory (tensor_cores/weights.cu).
//
// A block makes one tile, and streams through its source 32 lines at a time. A pass transposes what
// it takes, so both passes are the same code:
//
//   source --load.cuh--> 32 rows --first pass--> ring of columns --second pass--> store.cuh
//                        (shared)                (shared)
//
// Where Pillow filters vertically first, rows and columns change places. tensor_cores/plan.h has
// the terms and the layouts.

#include <cstdint>

#include "common/math/window_sum.h"
#include "cuda/device/matrices.cuh"
#include "cuda/resize/tensor_cores/launch.h"
#include "cuda/resize/tensor_cores/load.cuh"
#include "cuda/resize/tensor_cores/store.cuh"
#include "cuda/resize/tensor_cores/tile.cuh"

namespace twincv::internal::cuda {
namespace {

// The matrices of 32 lines under one strip, step by step.
struct StripLines {
  SharedAddress first;  // This lane's line in the first matrix.
  int32_t half;         // The bytes to its line in the second.
  int32_t at;           // Where in those lines this lane's 16 bytes of the first step lie.
  int32_t length;       // Of a ring, after which `at` wraps.
  int steps;
};

__device__ __forceinline__ int Lane() { return threadIdx.x % kWarpSize; }
__device__ __forceinline__ int Warp() { return threadIdx.x / kWarpSize; }

// The offset of the line that this lane names in a matrix load.
__device__ __forceinline__ int32_t LaneLine(int32_t pitch) {
  return threadIdx.x / 8 % 2 * GroupBytes(pitch) + threadIdx.x % 8 * pitch;
}

// This lane's part of a strip's weights. Every plane takes the same, so the first step's are kept.
template <int kLimbs, typename LoadFragment>
class StripWeights {
 public:
  __device__ __forceinline__ explicit StripWeights(const LoadFragment& load) : load_(load) {
#pragma unroll
    for (int limb = 0; limb < kLimbs; ++limb) first_[limb] = load(limb);
  }

  // One pass over 32 lines of one plane.
  template <bool kIsRing>
  __device__ __forceinline__ PieceWords Sum(StripLines lines, int shift) const {
    SumMatrix sums[2][kLimbs];
    const auto add_step = [&](int step, bool is_first) {
      if (kIsRing && !is_first && lines.at >= lines.length) lines.at -= lines.length;
      const ByteMatrix bytes[2] = {LoadMatrix(lines.first + lines.at),
                                   LoadMatrix(lines.first + lines.half + lines.at)};
      lines.at += kStepPixels;
#pragma unroll
      for (int limb = 0; limb < kLimbs; ++limb) {
        const uint2 weights = is_first ? first_[limb] : load_(step * kLimbs + limb);
        const int32_t bias = limb == kLimbs - 1 ? FixedBias(shift) : 0;
#pragma unroll
        for (int m = 0; m < 2; ++m) {
          const SumMatrix earlier = is_first ? SumMatrix{{bias, bias, bias, bias}} : sums[m][limb];
          sums[m][limb] = limb == 0 ? MultiplyAdd<true>(bytes[m], weights, earlier)
                                    : MultiplyAdd<false>(bytes[m], weights, earlier);
        }
      }
    };
    add_step(0, true);
#pragma unroll 1
    for (int step = 1; step < lines.steps; ++step) add_step(step, false);

    const auto rounded = [&](int m, int i) {
      int32_t sum = sums[m][0].values[i];
#pragma unroll
      for (int limb = 1; limb < kLimbs; ++limb) sum = sum * 256 + sums[m][limb].values[i];
      return sum >> shift;
    };
    PieceWords piece;
#pragma unroll
    for (int i = 0; i < 2; ++i)
      piece.outputs[i] =
          PackBytes(rounded(0, i), rounded(0, i + 2), PackBytes(rounded(1, i), rounded(1, i + 2)));
    return piece;
  }

 private:
  LoadFragment load_;
  uint2 first_[kLimbs];
};

// A warp takes all planes of a strip. The block's first line goes to `ring_top` in the ring.
template <int kLimbs>
__device__ __forceinline__ void FirstPass(const TileState& tile, int32_t ring_top) {
  const TileState::Layout layout = tile.layout;
  const int32_t own_line = LaneLine(layout.source_pitch) + Lane() / 16 * 16;
  const int32_t own_results =
      Lane() % 4 * GroupBytes(layout.ring_pitch) + ring_top + Lane() / 4 * 4;
#pragma unroll 1
  for (int index = Warp(); index < layout.first_strips; index += kTensorWarps) {
    const TileState::FirstStrip strip = tile.first_strips[index];
    const auto load = [own = strip.weights + Lane() * sizeof(uint2)](int fragment) {
      return SharedAt<uint2>(own + fragment * kFragmentBytes);
    };
    const StripWeights<kLimbs, decltype(load)> weights(load);
    StripLines lines = {strip.lines + own_line, 2 * GroupBytes(layout.source_pitch), 0, 0,
                        strip.steps};
    SharedAddress out = strip.results + own_results;
    int planes = layout.planes;
#pragma unroll 1
    do {
      const PieceWords piece = weights.template Sum<false>(lines, layout.shifts[0]);
      SharedAt<uint32_t>(out) = piece.outputs[0];
      SharedAt<uint32_t>(out + layout.ring_pitch) = piece.outputs[1];
      lines.first += BlockBytes(layout.source_pitch);
      out += layout.ring_plane_bytes;
    } while (--planes > 0);
  }
}

// The second pass of all channels, for one of the tile's strips and one block of the ring's lines.
template <int kLimbs>
__device__ __forceinline__ void MakePiece(const TensorLaunch& launch, const TileState& tile,
                                          int index, int block) {
  const Writer& writer = launch.writer;
  const ResizeJob& job = tile.plan.job;
  const TileState::Layout layout = tile.layout;
  const TileState::Output output = tile.output;
  const auto load =
      [own = reinterpret_cast<const uint2*>(output.weights + index * output.strip_bytes) +
             Lane()](int fragment) { return __ldg(own + fragment * kWarpSize); };
  const StripWeights<kLimbs, decltype(load)> weights(load);
  const TileState::SecondStrip strip = tile.second_strips[index];
  const int32_t at = strip.at + Lane() / 16 * 16;
  const StripLines lines = {
      output.ring + block * BlockBytes(layout.ring_pitch) + LaneLine(layout.ring_pitch),
      2 * GroupBytes(layout.ring_pitch), at == layout.ring_length ? 0 : at, layout.ring_length,
      strip.steps};
  const auto sum = [&](int channel) {
    StripLines own = lines;
    own.first += job.reader.output_channel_from[channel] * layout.ring_plane_bytes;
    return weights.template Sum<true>(own, layout.shifts[1]);
  };
  const int32_t first_line = output.first_line + block * kBlockLines;
  const int32_t first_output = output.first_output + index * kStripOutputs;
  const bool has_padding = strip.has_padding || (output.padded_blocks >> block & 1) != 0;
  if (output.takes_vectors && !has_padding) {
    const Target target = job.target;
    const int32_t x = first_line + Lane() / 4 * 4;
    const int32_t y = first_output + Lane() % 4;
    const int rows = x < target.size.width ? (target.size.height - y + 3) >> 2 : 0;
    const auto store = [&]<typename T>(T) {
      uint8_t* out = target.data + y * target.row_pitch + x * sizeof(T);
#pragma unroll 1
      for (int c = 0; c < writer.channels; ++c, out += target.plane_pitch)
        StoreVectors<T>(sum(c), writer.normalizers[c], out, target.row_pitch, rows);
    };
    if (writer.type == DataType::kF16) return store(Float16());
    if (writer.type == DataType::kF32) return store(float());
    return writer.type == DataType::kU8 ? store(uint8_t()) : store(BFloat16());
  }
  const bool turned = job.rows_first;
  uint8_t* values = &SharedAt<uint8_t>(tile.part.first_line + launch.piece_offset +
                                       Warp() * kPieceValues * writer.step);
#pragma unroll 1
  for (int c = 0; c < writer.channels; ++c) {
    SharePiece(sum(c), writer, turned, c, values);
    if (!writer.planar && c + 1 < writer.channels) continue;
    __syncwarp();
    WriteSharedPiece(writer, job, turned ? first_output : first_line,
                     turned ? first_line : first_output, c, has_padding, values);
    __syncwarp();
  }
}

// Every thread calls this, once the tile is prepared.
template <int kLimbs>
__device__ __forceinline__ void ResizeTile(const TensorLaunch& launch, TileState& tile) {
  int32_t top = tile.lines.first & -kLoadAlignment;
  int32_t ring_top = 0;
#pragma unroll 1
  for (int done = 0; done < tile.layout.second_strips;) {
    LoadSource(tile.plan.job, tile.format, tile.part);
    __syncthreads();
    top += kBlockLines;
    if (threadIdx.x == kTensorWarps * kWarpSize - 1)
      tile.part.Set(tile.format, tile.along, tile.lines, top);
    FirstPass<kLimbs>(tile, ring_top);
    ring_top = ring_top + kBlockLines == tile.layout.ring_length ? 0 : ring_top + kBlockLines;
    const int ready = tile.StripsEndingBy(top);
    __syncthreads();
    const int blocks = tile.layout.blocks;
    static_assert(kMaxTensorTileWidth <= 4 * kBlockLines);
#pragma unroll 1
    for (int piece = Warp(); piece < (ready - done) * blocks; piece += kTensorWarps) {
      const int strip = blocks == 3 ? static_cast<uint32_t>(piece) / 3 : piece >> blocks / 2;
      MakePiece<kLimbs>(launch, tile, done + strip, piece - strip * blocks);
    }
    done = ready;
  }
}

template <int kLimbs>
__global__ void __launch_bounds__(kTensorWarps* kWarpSize, kTensorBlocks)
    ResizeOnTensorCores(const __grid_constant__ TensorLaunch launch) {
#pragma nv_diag_suppress static_var_with_dynamic_init  // All that is read is written first.
  __shared__ TileState state;
  extern __shared__ uint4 shared[];
  static_assert(sizeof(TileState) <= kTensorStaticBytes);

  const bool listed = launch.owners != nullptr;
  const int32_t image = listed ? launch.owners[blockIdx.x] : blockIdx.x / launch.blocks_per_image;
  CopyPlan(launch.plans[launch.strided ? 0 : image], state.plan);
  __syncthreads();
  int32_t tile = blockIdx.x - (listed ? state.plan.first_tile : image * launch.blocks_per_image);
  if (tile >= state.plan.shape.tiles) return;
  if (threadIdx.x == 0) {
    ResizeJob& job = state.plan.job;
    if (launch.strided)
      job.Advance((launch.first_image + image) * launch.source_stride,
                  (launch.first_image + image) * launch.target_stride);
  }
#pragma unroll 1
  while (true) {
    state.Prepare(launch.writer, kLimbs, tile, AddressOf(shared));
    __syncthreads();
    ResizeTile<kLimbs>(launch, state);
    if (listed || (tile += launch.blocks_per_image) >= state.plan.shape.tiles) return;
    __syncthreads();
  }
}

}  // namespace

const void* TensorFunction(int limbs) {
  return reinterpret_cast<const void*>(limbs == 2 ? ResizeOnTensorCores<2>
                                                  : ResizeOnTensorCores<3>);
}

extern const ResizeKernel kTensorCoresU8 = {.name = "cuda/resize/tensor_cores_u8",
                                            .needs = kByteMatrices,
                                            .can_run = FitsTensorCores,
                                            .is_faster = TensorCoresAreFaster,
                                            .functions = {},
                                            .prepare = nullptr,
                                            .batch = &kTensorBatches};

}  // namespace twincv::internal::cuda
