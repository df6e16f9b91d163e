// NMS with a block for each image and a thread for each of its next best candidates. Those are
// tested against the earlier boxes that suppress, and then decided a warp at a time, so no table of
// pairs exists.

#include <cstdint>

#include "cuda/detect/kernels.h"
#include "cuda/detect/staying.cuh"
#include "cuda/detect/top_k.cuh"

namespace twincv::internal::cuda {
namespace {

constexpr int kWarps = kSortedKeys / kWarpSize;

struct NmsMemory {
  float4 boxes[kSortedKeys];
  int32_t groups[kSortedKeys];
  unsigned blocking[kWarps];  // For each warp, its lanes that suppress,
  unsigned staying[kWarps];   // and those that stay.

  __device__ void Put(int index, const Blocker& blocker) {
    boxes[index] = std::bit_cast<float4>(blocker.box);
    groups[index] = blocker.group;
  }

  __device__ bool Overlaps(int index, const Blocker& own, float threshold) const {
    return groups[index] == own.group &&
           Overlap(std::bit_cast<Box>(boxes[index]), own.box, {OverlapMetric::kIou, threshold, 0});
  }
};

// Whether a box that `stays` so far overlaps none of the earlier rounds' blockers.
__device__ bool ClearsEarlier(const Blocker* blockers, int32_t count, const Blocker& own,
                              bool stays, float threshold, NmsMemory& memory) {
  for (int32_t first = 0; first < count; first += kSortedKeys) {
    const int32_t piece = Min(count - first, kSortedKeys);
    if (static_cast<int32_t>(threadIdx.x) < piece)
      memory.Put(threadIdx.x, blockers[first + threadIdx.x]);
    __syncthreads();
#pragma unroll 4
    for (int32_t i = 0; stays && i < piece; ++i) stays = !memory.Overlaps(i, own, threshold);
    __syncthreads();
  }
  return stays;
}

// Fills the masks of the first `count` threads' warps, or of as many as give `room` boxes. Returns
// how many.
__device__ int DecideWarps(const DetectCall& call, const Blocker& own, bool stays, int32_t count,
                           int32_t room, NmsMemory& memory) {
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const bool greedy = call.suppression == Suppression::kGreedy;
  const unsigned present = __ballot_sync(kAllLanes, static_cast<int32_t>(threadIdx.x) < count);
  memory.Put(threadIdx.x, own);
  __syncwarp();
  // The better lanes of this warp that overlap this one.
  unsigned better = 0;
  const unsigned open = greedy ? __ballot_sync(kAllLanes, stays) : present;
  for (unsigned rest = __match_any_sync(kAllLanes, own.group) & open & ((1u << lane) - 1);
       stays && call.Blocks(true) && rest != 0; rest &= rest - 1) {
    if (memory.Overlaps(warp * kWarpSize + __ffs(rest) - 1, own, call.overlap.threshold))
      better |= rest & -rest;
  }

  int turn = 0;
  for (; turn * kWarpSize < count && room > 0; ++turn) {
    if (turn == warp) {
      const unsigned staying = Staying(stays, better, greedy);
      if (lane == 0) {
        memory.staying[turn] = staying;
        memory.blocking[turn] = call.suppression == Suppression::kNone ? 0
                                : greedy                               ? staying
                                                                       : present;
      }
    }
    __syncthreads();
    room -= __popc(memory.staying[turn]);
    for (unsigned rest = memory.blocking[turn]; stays && warp > turn && rest != 0;
         rest &= rest - 1) {
      stays = !memory.Overlaps(turn * kWarpSize + __ffs(rest) - 1, own, call.overlap.threshold);
    }
  }
  return turn;
}

// This thread's place among the set bits of `warps` masks, or -1. Adds their number to `total`.
__device__ int32_t RankIn(const unsigned* masks, int warps, int32_t& total) {
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  int32_t rank = -1;
  for (int w = 0; w < warps; ++w) {
    const unsigned mask = masks[w];
    if (w == warp && (mask >> lane & 1) != 0) rank = total + __popc(mask & ((1u << lane) - 1));
    total += __popc(mask);
  }
  return rank;
}

__global__ void __launch_bounds__(kSortedKeys)
    Suppress(const __grid_constant__ DetectLaunch launch) {
  __shared__ SelectMemory select_memory;
  __shared__ NmsMemory memory;

  const DetectCall& call = launch.call;
  const int32_t image = launch.first_image + blockIdx.x;
  const int32_t found = launch.found[blockIdx.x];
  const int32_t capacity = call.results.capacity;
  const Placement* placement = launch.PlacementOf(blockIdx.x);
  auto* blockers = reinterpret_cast<Blocker*>(launch.scratch + blockIdx.x * launch.scratch_pitch);
  KeySelector selector(launch.keys + blockIdx.x * call.head.MaxCandidates(), found, select_memory);
  int32_t kept = 0;
  int32_t blocker_count = 0;
  for (int32_t remaining = Min(found, call.max_candidates); remaining > 0 && kept < capacity;) {
    Key key;
    const int32_t count = Min(selector.Next(key), remaining);
    remaining -= count;
    const bool present = static_cast<int32_t>(threadIdx.x) < count;
    const Candidate candidate = present ? call.head.CandidateOf(image, key) : Candidate{};
    const Blocker own = {candidate.box, call.GroupOf(candidate)};
    const bool stays =
        ClearsEarlier(blockers, blocker_count, own, present, call.overlap.threshold, memory);
    const int warps = DecideWarps(call, own, stays, count, capacity - kept, memory);
    const int32_t entry = RankIn(memory.staying, warps, kept);
    if (entry >= 0 && entry < capacity)
      call.WriteEntry(image, entry, candidate, ScoreOf(key), placement);
    if (remaining == 0 || kept >= capacity) break;
    if (const int32_t index = RankIn(memory.blocking, warps, blocker_count); index >= 0)
      blockers[index] = own;
    __syncthreads();
  }
  call.Finish(image, Min(kept, capacity), found, threadIdx.x, kSortedKeys);
}

constexpr Function<DetectLaunch> kFunctions[] = {Suppress};
constexpr char kName[] = "cuda/detect/nms";

bool CanRun(const DetectCall& call) { return call.NeedsOnlyIou(); }

size_t ScratchBytes(const DetectCall& call) { return call.MaxBlockers() * sizeof(Blocker); }

cudaError_t LaunchNms(DetectLaunch& launch, int32_t images, Queue& queue) {
  return queue.Run(
      {kName, reinterpret_cast<const void*>(Suppress), dim3(images), kSortedKeys, &launch});
}

}  // namespace

extern const NmsKernel kNms = {.name = kName,
                               .can_run = CanRun,
                               .functions = kFunctions,
                               .scratch_bytes = ScratchBytes,
                               .launch = LaunchNms};

}  // namespace twincv::internal::cuda
