// NMS of thousands of boxes, with the whole GPU on each image and no table of pairs.
//
//   SortRuns   Each block sorts a run of the keys.
//   MergeRuns  A key's rank is the sum of its ranks in all runs. Its box is stored at that rank.
//   Suppress   Each warp takes 32 boxes, and compares them with all better ones. Only where two
//              overlap does it wait for the verdict of the warp that has the better box.
//   Write      Counts the boxes that stay, and writes them in order.
//
// A warp waits only for warps with better boxes. Blocks take their boxes by a counter when they
// start, so those warps are already running.

#include <cstdint>

#include "cuda/detect/kernels.h"
#include "cuda/detect/staying.cuh"
#include "cuda/detect/top_k.cuh"

namespace twincv::internal::cuda {
namespace {

// A warp's verdict has its lanes that stay, and this once they are known.
constexpr uint64_t kDecided = uint64_t{1} << kWarpSize;

// Up to whole blocks of Suppress.
TWINCV_HD int64_t RoomFor(const DetectCall& call) {
  const int64_t most = Clamp<int64_t>(call.head.MaxCandidates(), 1, Max(call.max_candidates, 1));
  return DivideRoundingUp<int64_t>(most, kSuppressThreads) * kSuppressThreads;
}

size_t ScratchBytes(const DetectCall& call) {
  const size_t room = RoomFor(call);
  return room * (sizeof(Box) + sizeof(Key) + sizeof(int32_t)) +
         room / kWarpSize * sizeof(uint64_t) + sizeof(int32_t) +
         (call.head.is_rotated ? room * sizeof(Gaussian) : 0);
}

// The lists of the image in the grid's row. All but `runs` are from the best candidate down.
struct Lists {
  __device__ explicit Lists(const DetectLaunch& launch)
      : image(launch.first_image + blockIdx.y),
        found(launch.found[blockIdx.y]),
        count(Min(found, launch.call.max_candidates)),
        runs(launch.keys + blockIdx.y * launch.call.head.MaxCandidates()) {
    const int64_t room = RoomFor(launch.call);
    boxes = reinterpret_cast<float4*>(launch.scratch + blockIdx.y * launch.scratch_pitch);
    keys = reinterpret_cast<Key*>(boxes + room);
    verdicts = reinterpret_cast<uint64_t*>(keys + room);
    groups = reinterpret_cast<int32_t*>(verdicts + room / kWarpSize);
    started_blocks = groups + room;
    rotated = reinterpret_cast<Gaussian*>(started_blocks + 1);
  }

  int32_t image;
  int32_t found;
  int32_t count;  // Those that take part.
  Key* runs;
  float4* boxes;  // Of rotated ones, their reaches.
  Key* keys;
  uint64_t* verdicts;
  int32_t* groups;
  int32_t* started_blocks;
  Gaussian* rotated;
};

__global__ void __launch_bounds__(kSortedKeys)
    SortRuns(const __grid_constant__ DetectLaunch launch) {
  __shared__ Key exchange[2][kSortedKeys];
  const Lists lists(launch);
  const int64_t first = int64_t{blockIdx.x} * kSortedKeys;
  const int64_t index = first + threadIdx.x;
  if (index == 0) *lists.started_blocks = 0;
  if (first >= lists.found) return;
  if (index < lists.count && index % kWarpSize == 0) lists.verdicts[index / kWarpSize] = 0;
  Key key = index < lists.found ? lists.runs[index] : kNoKey;
  SortKeys(key, static_cast<int32_t>(Min<int64_t>(lists.found - first, kSortedKeys)), exchange);
  if (index < lists.found) lists.runs[index] = key;
}

__global__ void __launch_bounds__(kSortedKeys)
    MergeRuns(const __grid_constant__ DetectLaunch launch) {
  __shared__ Key run[kSortedKeys];
  const Lists lists(launch);
  if (int64_t{blockIdx.x} * kSortedKeys >= lists.found) return;
  const auto key_in = [&](int64_t first) {
    return first + threadIdx.x < lists.found ? lists.runs[first + threadIdx.x] : kNoKey;
  };
  const Key key = key_in(int64_t{blockIdx.x} * kSortedKeys);
  int32_t rank = 0;
  Key next = key_in(0);
  for (int64_t first = 0; first < lists.found; first += kSortedKeys) {
    run[threadIdx.x] = next;
    __syncthreads();
    next = key_in(first + kSortedKeys);
    if (rank < lists.count) {
      int below = 0;
#pragma unroll
      for (int step = kSortedKeys / 2; step > 0; step /= 2)
        below += run[below + step - 1] < key ? step : 0;
      rank += below + (run[below] < key ? 1 : 0);
    }
    __syncthreads();
  }
  if (key == kNoKey || rank >= lists.count) return;
  Candidate candidate = launch.call.head.CandidateOf(lists.image, key);
  if (launch.call.head.is_rotated) {
    const Gaussian shape = GaussianOf(launch.call.head.RotatedBoxOf(lists.image, candidate.row));
    lists.rotated[rank] = shape;
    candidate.box = ReachOf(shape, launch.call.overlap);
  }
  lists.keys[rank] = key;
  lists.boxes[rank] = std::bit_cast<float4>(candidate.box);
  lists.groups[rank] = launch.call.GroupOf(candidate);
}

// A warp's copy of 32 boxes.
struct BoxTile {
  // A bit for each of them that meets this box in its group, and whose index passes the test.
  template <typename Test>
  __device__ unsigned Overlapping(const Blocker& own, const Test& overlaps) const {
    unsigned meeting = 0;
#pragma unroll
    for (int i = 0; i < kWarpSize; ++i) {
      const auto [x1, y1, x2, y2] = boxes[i];
      if ((x1 < own.box.x2) & (x2 > own.box.x1) & (y1 < own.box.y2) & (y2 > own.box.y1))
        meeting |= 1u << i;
    }
    unsigned overlapping = 0;
    for (; meeting != 0; meeting &= meeting - 1) {
      const int i = __ffs(meeting) - 1;
      if (groups[i] == own.group && overlaps(i)) overlapping |= 1u << i;
    }
    return overlapping;
  }

  float4 boxes[kWarpSize];
  int32_t groups[kWarpSize];
};

__global__ void __launch_bounds__(kSuppressThreads)
    Suppress(const __grid_constant__ DetectLaunch launch) {
  __shared__ BoxTile tiles[kSuppressThreads / kWarpSize];
  __shared__ int32_t block;
  const Lists lists(launch);
  if (threadIdx.x == 0) block = atomicAdd(lists.started_blocks, 1);
  __syncthreads();
  const int32_t index = block * kSuppressThreads + threadIdx.x;
  const int32_t own_warp = index / kWarpSize;
  const int lane = index % kWarpSize;
  if (own_warp * kWarpSize >= lists.count) return;

  BoxTile& tile = tiles[threadIdx.x / kWarpSize];
  volatile uint64_t* const verdicts = lists.verdicts;
  const bool greedy = launch.call.suppression == Suppression::kGreedy;
  const auto load = [&](int32_t warp) -> Blocker {
    const int32_t at = Min(warp * kWarpSize + lane, lists.count - 1);
    return {std::bit_cast<Box>(lists.boxes[at]), lists.groups[at]};
  };
  const Blocker own = load(own_warp);
  bool stays = index < lists.count;
  unsigned better = 0;
  Blocker next = load(0);
  for (int32_t warp = 0; warp <= own_warp && __any_sync(kAllLanes, stays); ++warp) {
    tile.boxes[lane] = std::bit_cast<float4>(next.box);
    tile.groups[lane] = next.group;
    __syncwarp();
    next = load(warp + 1);
    const auto overlaps = [&](int i) {
      const OverlapRule& rule = launch.call.overlap;
      if (!launch.call.head.is_rotated)
        return Overlap(std::bit_cast<Box>(tile.boxes[i]), own.box, rule);
      const int32_t other = warp * kWarpSize + i;
      return other < index && Overlap(lists.rotated[other], lists.rotated[index], rule);
    };
    const unsigned overlapping = stays ? tile.Overlapping(own, overlaps) : 0;
    __syncwarp();
    if (warp == own_warp) {
      better = overlapping & ((1u << lane) - 1);
    } else if (__any_sync(kAllLanes, overlapping != 0)) {
      uint64_t verdict = greedy ? verdicts[warp] : kDecided | kAllLanes;
      while (verdict < kDecided) verdict = verdicts[warp];
      stays = stays && (overlapping & verdict) == 0;
    }
  }
  const unsigned staying = Staying(stays, better, greedy);
  if (lane == 0) verdicts[own_warp] = kDecided | staying;
}

__global__ void __launch_bounds__(kSortedKeys) Write(const __grid_constant__ DetectLaunch launch) {
  __shared__ int32_t before;  // The boxes that stay: in earlier blocks, and in all.
  __shared__ int32_t total;
  __shared__ BinScan::TempStorage scan;
  const DetectCall& call = launch.call;
  const Lists lists(launch);
  const int32_t first = blockIdx.x * kSortedKeys;
  const int32_t index = first + threadIdx.x;
  if (threadIdx.x == 0) before = total = 0;
  __syncthreads();
  for (int32_t box = threadIdx.x * kWarpSize; box < lists.count; box += kSortedKeys * kWarpSize) {
    const int staying = __popc(static_cast<unsigned>(lists.verdicts[box / kWarpSize]));
    atomicAdd(&total, staying);
    if (box < first) atomicAdd(&before, staying);
  }
  const int32_t stays =
      index < lists.count ? lists.verdicts[index / kWarpSize] >> index % kWarpSize & 1 : 0;
  int32_t entry = 0;
  BinScan(scan).ExclusiveSum(stays, entry);
  __syncthreads();
  entry += before;
  if (stays != 0 && entry < call.results.capacity) {
    const Key key = lists.keys[index];
    call.WriteEntry(lists.image, entry, call.head.CandidateOf(lists.image, key), ScoreOf(key),
                    launch.PlacementOf(blockIdx.y));
  }
  call.Finish(lists.image, Min(total, call.results.capacity), lists.found, index,
              gridDim.x * kSortedKeys);
}

constexpr Function<DetectLaunch> kFunctions[] = {SortRuns, MergeRuns, Suppress, Write};
constexpr char kName[] = "cuda/detect/nms_many";

bool CanRun(const DetectCall& call) { return call.suppression != Suppression::kNone; }

// Otherwise one block soon has all the boxes that the results take, but it knows only plain IoU.
bool IsFaster(const DetectCall& call) {
  return call.MaxBlockers() > kSortedKeys || !call.NeedsOnlyIou();
}

cudaError_t LaunchNms(DetectLaunch& launch, int32_t images, Queue& queue) {
  const int64_t keys = Max<int64_t>(launch.call.head.MaxCandidates(), 1);
  for (const Function<DetectLaunch> function : kFunctions) {
    const int64_t count =
        function == SortRuns || function == MergeRuns ? keys : RoomFor(launch.call);
    const int threads = function == Suppress ? kSuppressThreads : kSortedKeys;
    const dim3 blocks(static_cast<unsigned>(DivideRoundingUp<int64_t>(count, threads)), images);
    if (const cudaError_t error =
            queue.Run({kName, reinterpret_cast<const void*>(function), blocks, threads, &launch}))
      return error;
  }
  return cudaSuccess;
}

}  // namespace

extern const NmsKernel kNmsOfMany = {.name = kName,
                                     .can_run = CanRun,
                                     .is_faster = IsFaster,
                                     .functions = kFunctions,
                                     .scratch_bytes = ScratchBytes,
                                     .launch = LaunchNms};

}  // namespace twincv::internal::cuda
