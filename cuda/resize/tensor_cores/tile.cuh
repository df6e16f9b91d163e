// What a block of tensor_cores_u8.cu works out once for its tile, and keeps in shared memory.

#ifndef TWINCV_CUDA_RESIZE_TENSOR_CORES_TILE_CUH_
#define TWINCV_CUDA_RESIZE_TENSOR_CORES_TILE_CUH_

#include <cstdint>

#include "cuda/resize/tensor_cores/load.cuh"
#include "cuda/resize/tensor_cores/store.cuh"

namespace twincv::internal::cuda {

class TileState {
 public:
  struct alignas(16) Layout {
    int32_t source_pitch;
    int32_t ring_pitch;
    int32_t ring_plane_bytes;
    int32_t ring_length;
    int planes;
    int first_strips;
    int shifts[2];
    int second_strips;
    int blocks;  // Of the ring's lines, in one plane.
  };

  struct alignas(16) Output {
    const uint8_t* weights;  // Of the tile's first strip of the second pass.
    int32_t strip_bytes;
    SharedAddress ring;
    int32_t first_line;  // The tile's corner: along the first pass, and along the second.
    int32_t first_output;
    uint32_t padded_blocks;  // A bit for each.
    bool takes_vectors;
  };

  // The addresses are those of the first plane.
  struct alignas(16) FirstStrip {
    SharedAddress lines;
    SharedAddress weights;
    SharedAddress results;
    int steps;
  };

  struct alignas(8) SecondStrip {
    int32_t end;  // Of its reach.
    int16_t at;   // Of its first step, in the ring.
    uint8_t steps;
    bool has_padding;
  };

  // Every thread calls this, and then waits for the others. Only thread 0 reads the job's pointers.
  __device__ __forceinline__ void Prepare(const Writer& writer, int limbs, int32_t index,
                                          SharedAddress memory) {
    const TensorShape& shape = plan.shape;
    const int32_t down = index / shape.across;
    const int32_t first[2] = {(index - down * shape.across) * (shape.width / kStripOutputs),
                              down * shape.band_strips};
    const int32_t counts[2] = {Min(shape.width / kStripOutputs, shape.strips[0] - first[0]),
                               Min(shape.band_strips, shape.strips[1] - first[1])};
    const auto* all = reinterpret_cast<const Reach*>(plan.table + shape.PassOffset(2, limbs));
    const Reach* reaches[2] = {all + first[0], all + shape.strips[0] + first[1]};
    const SharedAddress weights = memory + static_cast<int32_t>(shape.WeightOffset());
    const int32_t strip_bytes = shape.StripBytes(0, limbs);

    static_assert(kMaxTensorTileWidth / kStripOutputs <= kWarpSize &&
                  2 * kWarpSize + kMaxTensorBandStrips <= kTensorWarps * kWarpSize);
    if (threadIdx.x == 0) {
      along = {reaches[0][0].first, reaches[0][counts[0] - 1].end};
      lines = {reaches[1][0].first, reaches[1][counts[1] - 1].end};
      Describe(writer, limbs, first, counts, memory);
    } else if (const uint32_t i = threadIdx.x - kWarpSize; i < static_cast<uint32_t>(counts[0])) {
      const Reach reach = reaches[0][i];
      first_strips[i] = {memory + StartOf(reach) - StartOf(reaches[0][0]),
                         weights + i * strip_bytes,
                         memory + shape.RingOffset() + i / 4 * BlockBytes(shape.RingPitch()) +
                             i % 4 * 2 * shape.RingPitch(),
                         StepsOf(reach)};
    } else if (const int k = i - kWarpSize; k >= 0 && k < kMaxTensorBandStrips) {
      const Reach reach = reaches[1][Min(k, counts[1] - 1)];
      second_strips[k] = {
          k < counts[1] ? reach.end : INT32_MAX,
          static_cast<int16_t>((StartOf(reach) - StartOf(reaches[1][0])) % shape.RingLength()),
          static_cast<uint8_t>(StepsOf(reach)),
          HasPadding(1, (first[1] + k) * kStripOutputs, kStripOutputs)};
    }
    const auto* from = reinterpret_cast<const uint4*>(plan.table + int64_t{first[0]} * strip_bytes);
#pragma unroll 2
    for (int i = kTensorWarps * kWarpSize - 1 - threadIdx.x; i < counts[0] * strip_bytes / 16;
         i += kTensorWarps * kWarpSize)
      SharedAt<uint4>(weights + 16 * i) = __ldg(from + i);
  }

  // How many strips of the second pass take no line from `line` on. Every lane calls this.
  __device__ __forceinline__ int StripsEndingBy(int32_t line) const {
    int count = 0;
#pragma unroll
    for (int i = 0; i < kMaxTensorBandStrips; i += kWarpSize)
      count +=
          __popc(__ballot_sync(kAllLanes, second_strips[i + threadIdx.x % kWarpSize].end <= line));
    return count;
  }

  TensorPlan plan;
  SourceFormat format;
  Reach along;  // The source pixels that the tile takes of each line,
  Reach lines;  // and its lines.
  SourcePart part;
  Layout layout;
  Output output;
  FirstStrip first_strips[kMaxTensorTileWidth / kStripOutputs];
  SecondStrip second_strips[kMaxTensorBandStrips];

 private:
  static __device__ int32_t StartOf(Reach reach) { return reach.first & -kLoadAlignment; }
  static __device__ int StepsOf(Reach reach) {
    return DivideRoundingUp<uint32_t>(reach.end - StartOf(reach), kStepPixels);
  }

  __device__ bool HasPadding(int pass, int32_t first, int32_t count) const {
    const Axis& axis = PassAxis(plan.job, pass);
    return first < axis.begin || Min(first + count, PassOutputs(plan.job, pass)) > axis.end;
  }

  __device__ __forceinline__ void Describe(const Writer& writer, int limbs, const int32_t* first,
                                           const int32_t* counts, SharedAddress memory) {
    const ResizeJob& job = plan.job;
    const TensorShape& shape = plan.shape;
    format = SourceFormat(job);
    part.turned = job.rows_first;
    part.first_line = memory;
    part.pitch = shape.source_pitch;
    part.Set(format, along, lines, StartOf(lines));
    layout = {shape.source_pitch,
              shape.RingPitch(),
              shape.width / kBlockLines * BlockBytes(shape.RingPitch()),
              shape.RingLength(),
              shape.planes,
              counts[0],
              {PassAxis(job, 0).weight_bits, PassAxis(job, 1).weight_bits},
              counts[1],
              DivideRoundingUp(counts[0] * kStripOutputs, kBlockLines)};
    const int32_t strip_bytes = shape.StripBytes(1, limbs);
    output = {plan.table + shape.PassOffset(1, limbs) + int64_t{first[1]} * strip_bytes,
              strip_bytes,
              memory + shape.RingOffset(),
              first[0] * kStripOutputs,
              first[1] * kStripOutputs,
              0,
              TakesVectors(writer, job)};
#pragma unroll 1
    for (int block = 0; block < layout.blocks; ++block)
      output.padded_blocks |= HasPadding(0, output.first_line + block * kBlockLines, kBlockLines)
                              << block;
  }
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_TENSOR_CORES_TILE_CUH_
