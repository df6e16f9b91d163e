#ifndef HWY_TARGET_INCLUDE
#include "cpu/detect/nms.h"

#include <algorithm>
#include <bit>

namespace twincv::internal::cpu {
namespace {

// Boxes that suppress others, as a list for each field. They may be overread.
struct Blockers {
  float* corners[4];
  int32_t* groups;
  int32_t count;
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/detect/nms.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Vectors find the few boxes of the group that meet this one, and the definition decides on those.
bool IsBlocked(const Blockers& blockers, const Box& box, int32_t group, float threshold) {
  const Floats d;
  const auto& [x1, y1, x2, y2] = blockers.corners;
  for (int32_t i = 0; i < blockers.count; i += kFloats) {
    auto meets =
        hn::RebindMask(d, hn::Eq(hn::LoadU(Ints(), blockers.groups + i), hn::Set(Ints(), group)));
    meets = hn::And(meets, hn::And(hn::Lt(hn::LoadU(d, x1 + i), hn::Set(d, box.x2)),
                                   hn::Gt(hn::LoadU(d, x2 + i), hn::Set(d, box.x1))));
    meets = hn::And(meets, hn::And(hn::Lt(hn::LoadU(d, y1 + i), hn::Set(d, box.y2)),
                                   hn::Gt(hn::LoadU(d, y2 + i), hn::Set(d, box.y1))));
    for (uint64_t bits = hn::BitsFromMask(d, meets); bits != 0; bits &= bits - 1) {
      const int32_t k = i + std::countr_zero(bits);
      if (k < blockers.count && Overlap({x1[k], y1[k], x2[k], y2[k]}, box, threshold)) return true;
    }
  }
  return false;
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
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

void DetectInImage(const CandidateKernel& candidates, const DetectCall& call, int64_t image,
                   Workspace& workspace) {
  const Simd& simd = workspace.simd;
  DetectScratch& scratch = workspace.Get<DetectScratch>();
  Key* const keys = scratch.keys.get();
  const int64_t found = candidates.run({call.head, simd}, image, keys) - keys;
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
    const bool stays = !TWINCV_DISPATCH(simd, IsBlocked)(
        blockers, candidate.box, call.GroupOf(candidate), call.iou_threshold);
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
#endif
