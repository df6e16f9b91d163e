// The write stage of tensor_cores_u8.cu. A warp holds a piece of 32 lines by 8 outputs of one
// channel: lane (g, t) has lines 4g to 4g + 3 of the outputs t and t + 4, a word for each.
//
// Where lines are the columns of aligned planes, each word is normalised and stored as one vector.
// Any other piece goes through shared memory, from which neighbouring lanes take neighbouring
// values.

#ifndef TWINCV_CUDA_RESIZE_TENSOR_CORES_STORE_CUH_
#define TWINCV_CUDA_RESIZE_TENSOR_CORES_STORE_CUH_

#include <cstdint>

#include "cuda/resize/tensor_cores/plan.h"
#include "cuda/write/write.cuh"

namespace twincv::internal::cuda {

struct PieceWords {
  uint32_t outputs[2];
};

// Whether StoreVectors serves the pieces of an image that have no padding.
__device__ inline bool TakesVectors(const Writer& writer, const ResizeJob& job) {
  const Target& target = job.target;
  const auto low_bits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(target.data) |
                                              target.row_pitch | target.plane_pitch);
  return writer.planar && !job.rows_first && target.size.width % 4 == 0 &&
         low_bits % (4 * BytesOf(writer.type)) == 0 &&
         (writer.method == WriteMethod::kCopy ||
          (writer.method == WriteMethod::kFma && IsFloat(writer.type)));
}

// `out` is the lane's first pixel, and `rows` how many of its two rows lie in the target.
template <typename T>
__device__ __forceinline__ void StoreVectors(const PieceWords& piece,
                                             const ChannelNormalizer& normalizer, uint8_t* out,
                                             int64_t row_pitch, int rows) {
#pragma unroll
  for (int r = 0; r < 2; ++r, out += 4 * row_pitch) {
    if constexpr (sizeof(T) == 1) {
      if (r < rows) __stwb(reinterpret_cast<uint32_t*>(out), piece.outputs[r]);
    } else {
      float values[4];
#pragma unroll
      for (int i = 0; i < 4; ++i)
        values[i] = NormalizeByFma(BiasedByte(piece.outputs[r], i) - kIntegerBase, normalizer);
      if (r < rows) StoreQuad<T>(values, out);
    }
  }
}

// Puts one channel of a piece in the warp's shared memory, in the order of the output: 8 rows of 32
// pixels or, if lines are rows, 32 rows of 8.
__device__ __forceinline__ void SharePiece(const PieceWords& piece, const Writer& writer,
                                           bool turned, int channel, uint8_t* values) {
  const int lane = threadIdx.x % kWarpSize;
  const int line_step = (turned ? kStripOutputs : 1) * writer.step;
  const int output_step = (turned ? 1 : kBlockLines) * writer.step;
  values += lane / 4 * 4 * line_step + lane % 4 * output_step + (writer.planar ? 0 : channel);
#pragma unroll
  for (int i = 0; i < 8; ++i)
    values[i / 4 * 4 * output_step + i % 4 * line_step] = piece.outputs[i / 4] >> 8 * (i % 4);
}

// Writes what SharePiece has put, from pixel (left, top) on: one plane, or whole pixels.
static __device__ __noinline__ void WriteSharedPiece(const Writer& writer, const ResizeJob& job,
                                                     int32_t left, int32_t top, int plane,
                                                     bool has_padding, const uint8_t* values) {
  const int lane = threadIdx.x % kWarpSize;
  const Target target = job.target;
  const int step = writer.step;
  const int columns = job.rows_first ? kStripOutputs : kBlockLines;
  const bool copies = writer.method == WriteMethod::kCopy && !has_padding;
  const auto low_bits =
      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(target.data) | target.row_pitch |
                            target.plane_pitch | target.size.width * step);
  // A lane's unit is a word or a value. Each store takes 32 of them, which may span several rows.
  const int unit = copies && low_bits % 4 == 0 ? 4 : 1;
  const int rows_at_once = unit * kBlockLines / columns;
#pragma unroll 1
  for (int segment = 0; segment < step; ++segment) {
    const uint32_t index = (segment * kWarpSize + lane) * unit;
    const uint32_t pixel = step == 3 ? index / 3 : index >> step / 2;
    const int channel = writer.planar ? plane : index - pixel * step;
    const int32_t x = left + (pixel & (columns - 1));
    const int32_t first = top + (job.rows_first ? pixel / kStripOutputs : pixel / kBlockLines);
    const int32_t end =
        x < target.size.width ? Min(top + kPieceValues / columns, target.size.height) : 0;
    const auto for_each_row = [&](int value_bytes, const auto& store) {
      const uint8_t* from = values + index;
      uint8_t* out = writer.At(target, value_bytes, channel, x, first);
#pragma unroll 2
      for (int32_t y = first; y < end; y += rows_at_once) {
        store(from, y, out);
        from += unit * kWarpSize * step;
        out += rows_at_once * target.row_pitch;
      }
    };
    if (unit == 4) {
      for_each_row(1, [](const uint8_t* from, int32_t, uint8_t* out) {
        *reinterpret_cast<uint32_t*>(out) = *reinterpret_cast<const uint32_t*>(from);
      });
      continue;
    }
    if (copies) {
      for_each_row(1, [](const uint8_t* from, int32_t, uint8_t* out) { *out = *from; });
      continue;
    }
    const ChannelNormalizer normalizer = writer.normalizers[channel];
    const float padding = writer.padding[channel];
    const Axis rows = job.rows.Within(0, job.columns.Samples(x) ? kMaxSide : 0);
    VisitType(writer.type, [&]<typename T>(T) {
      for_each_row(sizeof(T), [&](const uint8_t* from, int32_t y, uint8_t* out) {
        float value = BiasedByte(*from, 0) - kIntegerBase;
        if (writer.normalizes)
          value = writer.method == WriteMethod::kFma ? NormalizeByFma(value, normalizer)
                                                     : writer.ValueOf(value, channel, normalizer);
        Store(Saturate<T>(rows.Samples(y) ? value : padding), out);
      });
    });
  }
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_TENSOR_CORES_STORE_CUH_
