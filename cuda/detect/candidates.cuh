// What the kernels that list an image's keys share. Atomics decide where a key goes, which the sort
// that follows makes irrelevant.

#ifndef TWINCV_CUDA_DETECT_CANDIDATES_CUH_
#define TWINCV_CUDA_DETECT_CANDIDATES_CUH_

#include <cstdint>

#include "cuda/detect/kernels.h"
#include "cuda/device/instructions.cuh"

namespace twincv::internal::cuda {

// The lanes that happen to call this together share one atomic.
__device__ inline void Emit(const DetectLaunch& launch, Key key) {
  const unsigned lanes = __activemask();
  const int lane = threadIdx.x % kWarpSize;
  const int leader = __ffs(lanes) - 1;
  int32_t first = 0;
  if (lane == leader) first = atomicAdd(&launch.found[blockIdx.y], __popc(lanes));
  first = __shfl_sync(lanes, first, leader);
  launch.keys[blockIdx.y * launch.call.head.MaxCandidates() + first +
              __popc(lanes & ((1u << lane) - 1))] = key;
}

template <typename T>
__device__ float ScoreAt(const uint8_t* address) {
  return ToWork(LoadReadOnly<T>(address));
}

// Takes every `step`-th class of a row from `first` on, and returns the best's key unless all are
// emitted.
template <typename T, int kAtOnce>
__device__ __forceinline__ Key SearchRow(const DetectLaunch& launch, int32_t row, float factor,
                                         int32_t first, int32_t step) {
  const Head& head = launch.call.head;
  const uint8_t* scores = head.Address(launch.first_image + blockIdx.y, row, head.first_class);
  float best = head.threshold;
  int32_t label = -1;
  for (; first < head.classes; first += kAtOnce * step) {
    float loaded[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i)
      loaded[i] = ScoreAt<T>(scores + Min(first + i * step, head.classes - 1) * head.field_stride);
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      const int32_t c = first + i * step;
      const float score = loaded[i] * factor;
      if (!(score > best) || c >= head.classes) continue;
      if (!head.multi_label) {
        best = score;
        label = c;
      } else if (head.Allows(c)) {
        Emit(launch, KeyOf(score, row * head.classes + c));
      }
    }
  }
  return label < 0 ? kNoKey : KeyOf(best, row * head.classes + label);
}

// A thread's row of a head that has class scores.
template <typename T>
struct HeadRow {
  __device__ explicit HeadRow(const DetectLaunch& launch)
      : index(blockIdx.x * kCandidateThreads + threadIdx.x) {
    const Head& head = launch.call.head;
    const bool has_objectness = head.form == Head::Form::kObjectness;
    factor =
        has_objectness && index < head.rows
            ? ScoreAt<T>(head.Address(launch.first_image + blockIdx.y, index, Head::kFirstScore))
            : 1;
    open = index < head.rows && (!has_objectness || factor > head.threshold);
  }

  // Takes SearchRow's result for this row.
  __device__ void EmitBest(const DetectLaunch& launch, Key key) const {
    const Head& head = launch.call.head;
    if (key != kNoKey && head.Allows(static_cast<int32_t>(key) - index * head.classes))
      Emit(launch, key);
  }

  int32_t index;
  float factor;  // Its objectness, or 1.
  bool open;     // Whether any of its scores can pass.
};

// For instances that are listed for float, Float16 and BFloat16.
inline int HeadTypeIndex(const Head& head) {
  return head.type == DataType::kF16 ? 1 : head.type == DataType::kBF16 ? 2 : 0;
}

inline Tiling ThreadPerRow(DetectLaunch& /*launch*/, const LaunchSize& batch) {
  return {DivideRoundingUp(batch.size.width, kCandidateThreads), kCandidateThreads, 1};
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_CANDIDATES_CUH_
