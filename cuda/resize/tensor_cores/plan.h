// How one image is cut up for tensor_cores_u8.cu, and where its weights and its shared memory lie.
//
// A pass takes *lines* of bytes: rows for a horizontal pass, and columns for a vertical one. Along
// the lines, its outputs come in *strips* of 8. A strip's weights are a matrix of 8 outputs by 32
// source pixels for each *step*, from the strip's first pixel rounded down to 16. Each weight is
// cut into byte-sized *limbs*, of which the highest is signed.

#ifndef TWINCV_CUDA_RESIZE_TENSOR_CORES_PLAN_H_
#define TWINCV_CUDA_RESIZE_TENSOR_CORES_PLAN_H_

#include <cmath>
#include <cstdint>

#include "common/jobs/resize.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

inline constexpr int kStripOutputs = 8;
inline constexpr int kStepPixels = 32;
inline constexpr int kLoadAlignment = 16;  // Of a row of a matrix in shared memory.
inline constexpr int kFragmentBytes = kStripOutputs * kStepPixels;  // One limb of one step.
inline constexpr int kBlockLines = 32;
inline constexpr int kPieceValues = kStripOutputs * kBlockLines;  // What a warp makes of one plane.

TWINCV_HD const Axis& PassAxis(const Sampler& job, int pass) {
  return (pass == 0) == job.rows_first ? job.rows : job.columns;
}

// The target's length along a pass, with its padding.
TWINCV_HD int32_t PassOutputs(const ImageJob& job, int pass) {
  return (pass == 0) == job.rows_first ? job.target.size.height : job.target.size.width;
}

// PyTorch's weights have 16 bits, and Pillow's 24.
TWINCV_HD int LimbsOf(const Sampler& job) {
  return Max(job.columns.weight_bits, job.rows.weight_bits) < kPillowBits ? 2 : 3;
}

// An upper bound on the source pixels under a run of outputs, from an aligned start.
TWINCV_HD int32_t SpanOf(const Axis& axis, int32_t outputs) {
  const double between =
      Min((outputs - 1) * axis.step + 0.01, static_cast<double>(axis.source_length));
  return static_cast<int32_t>(between) + 1 + MaxTaps(axis) + kLoadAlignment - 1;
}

// In shared memory, lines come in blocks of 32. A matrix load takes lines 4 apart, so those are
// stored next to each other, with an odd multiple of 16 bytes as their pitch. The four such groups
// are 32 bytes askew. Neither a load nor a pass's store then has a bank conflict, and a step may
// overread the last line.
TWINCV_HD constexpr int32_t LinePitch(int32_t pixels) {
  return (DivideRoundingUp(pixels, kLoadAlignment) | 1) * kLoadAlignment;
}
TWINCV_HD constexpr int32_t GroupBytes(int32_t pitch) { return 8 * pitch + 32; }
TWINCV_HD constexpr int32_t BlockBytes(int32_t pitch) { return 4 * GroupBytes(pitch); }

// What all images of a launch share.
struct TensorBudget {
  int limbs;
  int32_t shared_bytes;  // For a block's lines and weights.
  double slot_lines;  // About how many lines a first pass takes, for each block that the GPU holds.
};

// A tile is `width` outputs of the first pass by `band` outputs of the second.
struct TensorShape {
  TensorShape() = default;

  // The narrowest tiles, without a band.
  TWINCV_HD TensorShape(const ImageJob& job, int plane_count) : planes(plane_count) {
    for (int pass = 0; pass < 2; ++pass) {
      strips[pass] = DivideRoundingUp(PassOutputs(job, pass), kStripOutputs);
      steps[pass] = DivideRoundingUp(SpanOf(PassAxis(job, pass), kStripOutputs), kStepPixels);
    }
    SetWidth(job, kBlockLines);
  }

  // Takes the widest tiles that fit, and makes all tiles about the same size.
  TWINCV_HD void Fit(const ImageJob& job, const TensorBudget& budget) {
    const int32_t outputs = PassOutputs(job, 0);
    for (SetWidth(job, kMaxTensorTileWidth);
         width > kBlockLines && SharedBytes(budget.limbs) > budget.shared_bytes;)
      SetWidth(job, width - kBlockLines);
    across = DivideRoundingUp(outputs, width);
    SetWidth(job, DivideRoundingUp(outputs, across * kBlockLines) * kBlockLines);
    // A tall tile repeats less of its neighbours' work, but leaves more of the GPU idle at the end.
    const Axis& axis = PassAxis(job, 1);
    const double lines = std::sqrt(kTensorBandStretch * (kTensorTileOverheadLines + MaxTaps(axis)) *
                                   budget.slot_lines);
    const double wanted =
        Clamp<double>(lines / (kStripOutputs * Max(axis.step, 1.0)) + 0.5, 1, kMaxTensorBandStrips);
    band_strips =
        DivideRoundingUp(strips[1], DivideRoundingUp(strips[1], static_cast<int32_t>(wanted)));
    tiles = across * DivideRoundingUp(strips[1], band_strips);
  }

  // Shared memory holds the source's lines, then the ring of first results, then the first weights.
  TWINCV_HD int32_t RingLength() const { return (steps[1] + 1) * kStepPixels; }
  TWINCV_HD int32_t RingPitch() const { return LinePitch(RingLength()); }
  TWINCV_HD int32_t RingOffset() const { return planes * BlockBytes(source_pitch); }
  TWINCV_HD int64_t WeightOffset() const {
    return RingOffset() + int64_t{planes} * (width / kBlockLines) * BlockBytes(RingPitch());
  }
  TWINCV_HD int64_t SharedBytes(int limbs) const {
    return WeightOffset() + int64_t{width} / kStripOutputs * StripBytes(0, limbs);
  }

  // A table holds the first pass's weights, the second's, and then the Reach of every strip.
  TWINCV_HD int32_t StripBytes(int pass, int limbs) const {
    return steps[pass] * limbs * kFragmentBytes;
  }
  TWINCV_HD int64_t PassOffset(int pass, int limbs) const {
    return (pass > 0 ? int64_t{strips[0]} * StripBytes(0, limbs) : 0) +
           (pass > 1 ? int64_t{strips[1]} * StripBytes(1, limbs) : 0);
  }
  TWINCV_HD int64_t TableBytes(int limbs) const {
    return PassOffset(2, limbs) +
           DivideRoundingUp<int64_t>((strips[0] + strips[1]) * sizeof(Reach), kFragmentBytes) *
               kFragmentBytes;
  }

  int32_t planes;
  int32_t strips[2];
  int32_t steps[2];  // The most that a strip has.
  int32_t width;
  int32_t source_pitch;
  int32_t across;
  int32_t band_strips;
  int32_t tiles;

 private:
  TWINCV_HD void SetWidth(const ImageJob& job, int32_t outputs) {
    width = outputs;
    source_pitch = LinePitch(SpanOf(PassAxis(job, 0), outputs));
  }
};

// Whether a job's offsets have 32 bits, and its count of tiles too.
TWINCV_HD bool HasTensorOffsets(const ImageJob& job) {
  bool fits = int64_t{job.target.size.width} * job.target.size.height <= int64_t{1} << 34;
  for (const int64_t pitch : job.source.pitches) fits = fits && Magnitude(pitch) <= INT32_MAX;
  return fits;
}

struct alignas(8) TensorPlan {
  ResizeJob job;
  TensorShape shape;
  uint8_t* table;
  int32_t first_tile;  // Among those of a list.
};

#ifdef __CUDACC__
// Every thread of a block calls this, and takes a word.
__device__ inline void CopyPlan(const TensorPlan& from, TensorPlan& to) {
  static_assert(sizeof(TensorPlan) / 8 <= kTensorWarps * kWarpSize);
  if (threadIdx.x < sizeof(TensorPlan) / 8)
    memcpy(reinterpret_cast<uint64_t*>(&to) + threadIdx.x,
           reinterpret_cast<const uint64_t*>(&from) + threadIdx.x, 8);
}
#endif

// The parameters of the kernel.
struct TensorLaunch {
  Writer writer;
  int32_t piece_offset;  // In shared memory: where warps put the pieces that they cannot store
                         // directly.
  const TensorPlan* plans;
  // For a list, the plan of each block. Otherwise each image has `blocks_per_image` blocks.
  const int32_t* owners;
  int32_t blocks_per_image;
  bool strided;  // If so, there is one plan.
  int64_t first_image;
  int64_t source_stride;
  int64_t target_stride;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_TENSOR_CORES_PLAN_H_
