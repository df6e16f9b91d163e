#include "cpu/reference/detect.h"

#include <algorithm>
#include <vector>

namespace twincv::internal::reference {

void DetectInImage(const DetectCall& call, int64_t image, Cancellation& cancellation) {
  std::vector<Key> keys;
  for (int32_t row = 0; row < call.head.rows; ++row)
    call.head.ForEachKey(image, row, [&](Key key) { keys.push_back(key); });
  std::ranges::sort(keys);

  struct Compared {
    Candidate candidate;
    Gaussian rotated;
  };
  const auto overlap = [&](const Compared& a, const Compared& b) {
    const OverlapRule& rule = call.overlap;
    if (call.GroupOf(a.candidate) != call.GroupOf(b.candidate)) return false;
    if (!call.head.is_rotated) return Overlap(a.candidate.box, b.candidate.box, rule);
    return Meet(ReachOf(a.rotated, rule), ReachOf(b.rotated, rule)) &&
           Overlap(a.rotated, b.rotated, rule);
  };
  std::vector<Compared> blockers;
  int32_t count = 0;
  for (int64_t i = 0;
       i < Min<int64_t>(std::ssize(keys), call.max_candidates) && count < call.results.capacity;
       ++i) {
    if (cancellation.IsRequestedAt(i)) return;
    const Candidate candidate = call.head.CandidateOf(image, keys[i]);
    const Compared own = {candidate, call.head.is_rotated
                                         ? GaussianOf(call.head.RotatedBoxOf(image, candidate.row))
                                         : Gaussian()};
    const bool stays = std::ranges::none_of(
        blockers, [&](const Compared& better) { return overlap(better, own); });
    if (stays)
      call.WriteEntry(image, count++, candidate, ScoreOf(keys[i]),
                      call.placements != nullptr ? &call.placements[image] : nullptr);
    if (call.Blocks(stays)) blockers.push_back(own);
  }
  call.Finish(image, count, std::ssize(keys));
}

}  // namespace twincv::internal::reference
