#include "cpu/reference/detect.h"

#include <algorithm>
#include <vector>

namespace twincv::internal::reference {

void DetectInImage(const DetectCall& call, int64_t image, Cancellation& cancellation) {
  std::vector<Key> keys;
  for (int32_t row = 0; row < call.head.rows; ++row)
    call.head.ForEachKey(image, row, [&](Key key) { keys.push_back(key); });
  std::ranges::sort(keys);

  std::vector<Candidate> blockers;
  int32_t count = 0;
  for (int64_t i = 0;
       i < Min<int64_t>(std::ssize(keys), call.max_candidates) && count < call.results.capacity;
       ++i) {
    if (cancellation.IsRequestedAt(i)) return;
    const Candidate candidate = call.head.CandidateOf(image, keys[i]);
    const bool stays = std::ranges::none_of(blockers, [&](const Candidate& better) {
      return call.GroupOf(better) == call.GroupOf(candidate) &&
             Overlap(better.box, candidate.box, call.iou_threshold);
    });
    if (stays)
      call.WriteEntry(image, count++, candidate, ScoreOf(keys[i]),
                      call.placements != nullptr ? &call.placements[image] : nullptr);
    if (call.Blocks(stays)) blockers.push_back(candidate);
  }
  call.Finish(image, count, std::ssize(keys));
}

}  // namespace twincv::internal::reference
