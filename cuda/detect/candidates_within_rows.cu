// Finds the candidates of a head whose classes are its last axis, as YOLOv5's are. A thread checks
// the objectness of one row, and the whole warp then searches each row that passes.

#include "cuda/detect/candidates.cuh"
#include "cuda/device/lanes.cuh"

namespace twincv::internal::cuda {
namespace {

template <typename T>
__global__ void __launch_bounds__(kCandidateThreads)
    SearchWithinRows(const __grid_constant__ DetectLaunch launch) {
  const HeadRow<T> row(launch);
  const int lane = threadIdx.x % kWarpSize;
  Key key = kNoKey;
  for (unsigned rows = __ballot_sync(kAllLanes, row.open); rows != 0; rows &= rows - 1) {
    const int owner = __ffs(rows) - 1;
    Key best = SearchRow<T, 3>(launch, row.index - lane + owner,
                               __shfl_sync(kAllLanes, row.factor, owner), lane, kWarpSize);
    best = ReduceLanes(best, [](Key a, Key b) { return Min(a, b); });
    if (lane == owner) key = best;
  }
  row.EmitBest(launch, key);
}

constexpr Function<DetectLaunch> kFunctions[] = {SearchWithinRows<float>, SearchWithinRows<Float16>,
                                                 SearchWithinRows<BFloat16>};

bool CanRun(const Head& head) { return head.HasClassScores(); }

bool IsFaster(const Head& head) {
  return head.field_stride == BytesOf(head.type) && head.classes >= kClassesForAWarp;
}

}  // namespace

extern const CandidateKernel kCandidatesWithinRows = {.name = "cuda/detect/candidates_within_rows",
                                                      .can_run = CanRun,
                                                      .is_faster = IsFaster,
                                                      .functions = kFunctions,
                                                      .variant = HeadTypeIndex,
                                                      .prepare = ThreadPerRow};

}  // namespace twincv::internal::cuda
