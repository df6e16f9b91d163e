// Takes an image's keys in order, a block's worth at a time. Every thread of the block makes every
// call.

#ifndef TWINCV_CUDA_DETECT_TOP_K_CUH_
#define TWINCV_CUDA_DETECT_TOP_K_CUH_

#include <cstdint>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "common/math/head.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

using BinScan = cub::BlockScan<int32_t, kSortedKeys, cub::BLOCK_SCAN_WARP_SCANS>;
using KeyReduce = cub::BlockReduce<Key, kSortedKeys>;

struct SelectMemory {
  Key keys[2][kSortedKeys];
  int32_t bins[kSortedKeys];
  BinScan::TempStorage scan;
  KeyReduce::TempStorage reduce;
  Key highest;
  int32_t collected;
};

// Sorts the keys of the first `count` threads; the others have kNoKey. It is a bitonic network,
// with shuffles between the lanes of a warp.
__device__ inline void SortKeys(Key& key, int32_t count, Key (&exchange)[2][kSortedKeys]) {
  const int thread = threadIdx.x;
  int side = 0;
  for (int run = 2; run < 2 * count; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      Key other;
      if (distance < kWarpSize) {
        other = __shfl_xor_sync(kAllLanes, key, distance);
      } else {
        exchange[side][thread] = key;
        __syncthreads();
        other = exchange[side][thread ^ distance];
        side ^= 1;
      }
      if ((other < key) == (((thread & run) == 0) == ((thread & distance) == 0))) key = other;
    }
  }
}

class KeySelector {
 public:
  __device__ KeySelector(const Key* keys, int32_t count, SelectMemory& memory)
      : keys_(keys), count_(count), memory_(memory) {
    if (count <= kSortedKeys) return;
    // The range is narrowed to the keys' own, so that the first histogram already tells them apart.
    Key lowest = kNoKey;
    Key highest = 0;
    for (int32_t i = threadIdx.x; i < count; i += kSortedKeys) {
      lowest = Min(lowest, keys[i]);
      highest = Max(highest, keys[i]);
    }
    next_ = ~Highest(~lowest);
    last_ = Highest(highest);
  }

  // Gives each thread the next key, or kNoKey, and returns how many there are.
  __device__ int32_t Next(Key& key) {
    int32_t count = count_;
    if (count_ <= kSortedKeys) {
      key = static_cast<int32_t>(threadIdx.x) < count ? keys_[threadIdx.x] : kNoKey;
    } else {
      const Key bound = count_ - taken_ <= kSortedKeys ? last_ : FindBound();
      if (threadIdx.x == 0) memory_.collected = 0;
      __syncthreads();
      ForEachKey(next_, bound,
                 [&](Key each) { memory_.keys[0][atomicAdd(&memory_.collected, 1)] = each; });
      __syncthreads();
      count = memory_.collected;
      key = static_cast<int32_t>(threadIdx.x) < count ? memory_.keys[0][threadIdx.x] : kNoKey;
      next_ = bound + 1;
      taken_ += count;
      __syncthreads();
    }
    SortKeys(key, count, memory_.keys);
    return count;
  }

 private:
  template <typename Function>
  __device__ void ForEachKey(Key lowest, Key highest, const Function& function) const {
    constexpr int kAtOnce = 8;
    for (int32_t first = threadIdx.x; first < count_; first += kAtOnce * kSortedKeys) {
      Key loaded[kAtOnce];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i)
        loaded[i] = i * kSortedKeys < count_ - first ? keys_[first + i * kSortedKeys] : kNoKey;
#pragma unroll
      for (const Key each : loaded) {
        if (each >= lowest && each <= highest) function(each);
      }
    }
  }

  __device__ Key Highest(Key key) {
    key = KeyReduce(memory_.reduce).Reduce(key, [](Key a, Key b) { return Max(a, b); });
    if (threadIdx.x == 0) memory_.highest = key;
    __syncthreads();
    key = memory_.highest;
    __syncthreads();
    return key;
  }

  // A key such that those from next_ up to it fill at least half of the block, and at most all of
  // it. The bin of a histogram that overflows is split again until they do.
  __device__ Key FindBound() {
    const int thread = threadIdx.x;
    Key lowest = next_;
    Key highest = last_;
    for (int32_t room = kSortedKeys;;) {
      const int shift =
          Max(64 - __clzll(highest - lowest) - std::countr_zero(unsigned{kSortedKeys}), 0);
      memory_.bins[thread] = 0;
      __syncthreads();
      ForEachKey(lowest, highest,
                 [&](Key each) { atomicAdd(&memory_.bins[(each - lowest) >> shift], 1); });
      __syncthreads();
      int32_t sum = 0;
      BinScan(memory_.scan).InclusiveSum(memory_.bins[thread], sum);
      memory_.bins[thread] = sum;
      const int fitting = __syncthreads_count(sum <= room);
      if (fitting > 0) room -= memory_.bins[fitting - 1];
      __syncthreads();
      lowest += Key{static_cast<unsigned>(fitting)} << shift;
      if (room <= kSortedKeys / 2) return lowest - 1;
      highest = lowest + Min(highest - lowest, (Key{1} << shift) - 1);
    }
  }

  const Key* keys_;
  int32_t count_;
  SelectMemory& memory_;
  int32_t taken_ = 0;
  Key next_ = 0;  // No key below this remains,
  Key last_ = 0;  // and none is above this.
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_TOP_K_CUH_
