// Lists each image's keys. Atomics decide where a key goes, which the sort that follows makes
// irrelevant.

#include <cstdint>

#include "cuda/detect.h"
#include "cuda/instructions.cuh"
#include "cuda/lanes.cuh"

namespace twincv::internal::cuda {
namespace {

// The lanes that happen to call this together share one atomic.
__device__ void Emit(const DetectLaunch& launch, Key key) {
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
  const uint8_t* scores = head.Address(launch.first_image + blockIdx.y, row, head.FirstClass());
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

template <typename T, bool kWithinRows>
__global__ void __launch_bounds__(kDecodeThreads)
    FindKeys(const __grid_constant__ DetectLaunch launch) {
  const Head& head = launch.call.head;
  const int32_t image = launch.first_image + blockIdx.y;
  const int32_t row = blockIdx.x * kDecodeThreads + threadIdx.x;
  if (head.form >= Head::Form::kFinished) {
    if (row < head.rows) head.ForEachKey(image, row, [&](Key key) { Emit(launch, key); });
    return;
  }
  const bool has_objectness = head.form == Head::Form::kObjectness;
  const float factor = has_objectness && row < head.rows
                           ? ScoreAt<T>(head.Address(image, row, Head::kFirstScore))
                           : 1;
  const bool open = row < head.rows && (!has_objectness || factor > head.threshold);
  Key key = kNoKey;
  if constexpr (kWithinRows) {
    const int lane = threadIdx.x % kWarpSize;
    for (unsigned rows = __ballot_sync(kAllLanes, open); rows != 0; rows &= rows - 1) {
      const int owner = __ffs(rows) - 1;
      Key best = SearchRow<T, 3>(launch, row - lane + owner, __shfl_sync(kAllLanes, factor, owner),
                                 lane, kWarpSize);
      best = ReduceLanes(best, [](Key a, Key b) { return Min(a, b); });
      if (lane == owner) key = best;
    }
  } else if (open) {
    key = SearchRow<T, kScoresAtOnce>(launch, row, factor, 0, 1);
  }
  if (key != kNoKey && head.Allows(static_cast<int32_t>(key) - row * head.classes))
    Emit(launch, key);
}

template <typename T>
const void* KernelOf(bool within_rows) {
  return reinterpret_cast<const void*>(within_rows ? FindKeys<T, true> : FindKeys<T, false>);
}

}  // namespace

const void* DecodeKernel(bool within_rows, DataType type) {
  if (type == DataType::kBF16) return KernelOf<BFloat16>(within_rows);
  return type == DataType::kF16 ? KernelOf<Float16>(within_rows) : KernelOf<float>(within_rows);
}

}  // namespace twincv::internal::cuda
