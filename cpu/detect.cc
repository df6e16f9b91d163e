#include "cpu/detect.h"

#include <algorithm>

#include "cpu/tuning.h"

namespace twincv::internal::cpu {

void DetectScratch::Reserve(const DetectCall& call) {
  if (call.head.MaxCandidates() > key_capacity) {
    keys = std::make_unique_for_overwrite<Key[]>(call.head.MaxCandidates());
    key_capacity = call.head.MaxCandidates();
  }
  const size_t blockers = Max<size_t>(call.MaxBlockers() + kMaxLanes, groups.size());
  for (std::vector<float>& list : corners) list.resize(blockers);
  groups.resize(blockers);
}

void DetectInImage(const RowKernels& kernels, const DetectCall& call, int64_t image,
                   DetectScratch& scratch) {
  Key* const keys = scratch.keys.get();
  const int64_t found = kernels.find_keys(call.head, image, keys) - keys;
  const int64_t taken = Min<int64_t>(found, call.max_candidates);
  Blockers blockers = {{}, scratch.groups.data(), 0};
  for (int k = 0; k < 4; ++k) blockers.corners[k] = scratch.corners[k].data();
  int32_t count = 0;
  for (int64_t i = 0, sorted = 0; i < taken && count < call.results.capacity; ++i) {
    if (i == sorted) {
      sorted = Min(taken, Max(4 * sorted, kFirstSorted));
      std::nth_element(keys + i, keys + sorted, keys + found);
      std::sort(keys + i, keys + sorted);
    }
    const Candidate candidate = call.head.CandidateOf(image, keys[i]);
    const bool stays =
        !kernels.is_blocked(blockers, candidate.box, call.GroupOf(candidate), call.iou_threshold);
    if (stays)
      call.WriteEntry(image, count++, candidate, ScoreOf(keys[i]),
                      call.placements != nullptr ? &call.placements[image] : nullptr);
    if (!call.Blocks(stays)) continue;
    const auto [x1, y1, x2, y2] = candidate.box;
    for (int k = 0; const float corner : {x1, y1, x2, y2})
      blockers.corners[k++][blockers.count] = corner;
    blockers.groups[blockers.count++] = call.GroupOf(candidate);
  }
  call.Finish(image, count, found);
}

}  // namespace twincv::internal::cpu
