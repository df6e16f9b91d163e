// Finds the candidates of any head or list of boxes, with a thread for each row. Where the rows are
// the last axis, as in YOLOv8's head, neighbouring threads load neighbouring scores.

#include "cuda/detect/candidates.cuh"

namespace twincv::internal::cuda {
namespace {

template <typename T>
__global__ void __launch_bounds__(kCandidateThreads)
    SearchEachRow(const __grid_constant__ DetectLaunch launch) {
  const Head& head = launch.call.head;
  if (!head.HasClassScores()) {
    if (const int32_t row = blockIdx.x * kCandidateThreads + threadIdx.x; row < head.rows)
      head.ForEachKey(launch.first_image + blockIdx.y, row, [&](Key key) { Emit(launch, key); });
    return;
  }
  const HeadRow<T> row(launch);
  if (row.open)
    row.EmitBest(launch, SearchRow<T, kScoresAtOnce>(launch, row.index, row.factor, 0, 1));
}

constexpr Function<DetectLaunch> kFunctions[] = {SearchEachRow<float>, SearchEachRow<Float16>,
                                                 SearchEachRow<BFloat16>};

}  // namespace

extern const CandidateKernel kGeneralCandidates = {.name = "cuda/detect/candidates_general",
                                                   .can_run = Always,
                                                   .functions = kFunctions,
                                                   .variant = HeadTypeIndex,
                                                   .prepare = ThreadPerRow};

}  // namespace twincv::internal::cuda
