#include "cpu/detect/nms.h"

#include <algorithm>

#include "cpu/tuning.h"

namespace twincv::internal::cpu {
namespace {

// A tree pays only where far more boxes than this may come to suppress.
constexpr int32_t kMostListed = 1024;

bool MayNeedTree(const DetectCall& call) { return call.MaxBlockers() > 3 * kMostListed; }

}  // namespace

void DetectScratch::Reserve(const DetectCall& call) {
  if (call.head.MaxCandidates() > key_capacity) {
    keys = std::make_unique_for_overwrite<Key[]>(call.head.MaxCandidates());
    key_capacity = call.head.MaxCandidates();
  }
  const auto candidates =
      static_cast<int32_t>(Min<int64_t>(call.head.MaxCandidates(), call.max_candidates));
  if (call.ComparesRotated() && std::ssize(rotated) < candidates) rotated.resize(candidates);
  blockers.Reserve(call.MaxBlockers(), MayNeedTree(call) ? candidates : 0);
}

void DetectInImage(const CandidateKernel& candidates, const DetectCall& call, int64_t image,
                   Cancellation& cancellation, Workspace& workspace) {
  const Simd& simd = workspace.simd;
  DetectScratch& scratch = workspace.Get<DetectScratch>();
  Key* const keys = scratch.keys.get();
  const int64_t found = candidates.run({call.head, simd}, image, keys) - keys;
  const auto taken = static_cast<int32_t>(Min<int64_t>(found, call.max_candidates));
  int32_t sorted = 0;
  const auto sort_up_to = [&](int64_t end) {
    end = Min<int64_t>(end, taken);
    std::nth_element(keys + sorted, keys + end, keys + found);
    std::sort(keys + sorted, keys + end);
    sorted = static_cast<int32_t>(end);
  };
  Blockers& blockers = scratch.blockers;
  blockers.Clear();
  Gaussian* const rotated = call.ComparesRotated() ? scratch.rotated.data() : nullptr;
  const auto grouped = [&](const Candidate& candidate, int32_t rank) -> GroupedBox {
    if (rotated == nullptr) return {candidate.box, call.GroupOf(candidate), rank};
    rotated[rank] = GaussianOf(call.head.RotatedBoxOf(image, candidate.row));
    return {ReachOf(rotated[rank], call.overlap), call.GroupOf(candidate), rank};
  };
  int32_t first_in_tree = 0;
  int32_t count = 0;
  for (int32_t i = 0; i < taken && count < call.results.capacity; ++i) {
    if (cancellation.IsRequestedAt(i)) return;
    if (blockers.count() == kMostListed && !blockers.is_tree() && MayNeedTree(call)) {
      sort_up_to(taken);
      first_in_tree = i;
      blockers.BecomeTree(taken - i, [&](int32_t k) {
        return grouped(call.head.CandidateOf(image, keys[i + k]), i + k);
      });
    }
    if (i == sorted) sort_up_to(Max(int64_t{4} * sorted, kFirstSorted));
    const Candidate candidate = call.head.CandidateOf(image, keys[i]);
    const GroupedBox own = grouped(candidate, i);
    const bool stays = !blockers.Suppress(simd, own, {call.overlap, rotated});
    if (stays)
      call.WriteEntry(image, count++, candidate, ScoreOf(keys[i]),
                      call.placements != nullptr ? &call.placements[image] : nullptr);
    if (call.Blocks(stays)) blockers.Add(own, i - first_in_tree);
  }
  call.Finish(image, count, found);
}

}  // namespace twincv::internal::cpu
