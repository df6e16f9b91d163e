#ifndef HWY_TARGET_INCLUDE
#include "cpu/detect/blockers.h"

#include <algorithm>
#include <bit>
#include <tuple>

#define HWY_TARGET_INCLUDE "cpu/detect/blockers.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// A bit for each place that has the box's group and shares some of its area.
HWY_INLINE uint32_t Meeting(const BoxNode& node, const GroupedBox& own) {
  static_assert(BoxNode::kPlaces % kFloats == 0);
  const Floats d;
  const auto group = hn::Set(Ints(), own.group);
  uint32_t bits = 0;
  for (int i = 0; i < BoxNode::kPlaces; i += kFloats) {
    const auto other_group = hn::Or(hn::Gt(hn::Load(Ints(), node.lowest_group + i), group),
                                    hn::Lt(hn::Load(Ints(), node.highest_group + i), group));
    const auto across = hn::And(hn::Lt(hn::Load(d, node.x1 + i), hn::Set(d, own.box.x2)),
                                hn::Gt(hn::Load(d, node.x2 + i), hn::Set(d, own.box.x1)));
    const auto down = hn::And(hn::Lt(hn::Load(d, node.y1 + i), hn::Set(d, own.box.y2)),
                              hn::Gt(hn::Load(d, node.y2 + i), hn::Set(d, own.box.y1)));
    bits |= hn::BitsFromMask(d, hn::AndNot(hn::RebindMask(d, other_group), hn::And(across, down)))
            << i;
  }
  return bits;
}

// Vectors find the few boxes that meet this one, and the definition decides on those.
HWY_INLINE bool AnyOverlaps(const BoxNode& node, const GroupedBox& own, const OverlapTest& test) {
  for (uint32_t bits = Meeting(node, own); bits != 0; bits &= bits - 1) {
    const int k = std::countr_zero(bits);
    if (test.rotated != nullptr
            ? Overlap(test.rotated[node.ranks[k]], test.rotated[own.rank], test.rule)
            : Overlap(Box{node.x1[k], node.y1[k], node.x2[k], node.y2[k]}, own.box, test.rule))
      return true;
  }
  return false;
}

bool SearchList(const BoxNode* nodes, int32_t count, const GroupedBox& own,
                const OverlapTest& test) {
  for (; count > 0; count -= BoxNode::kPlaces) {
    if (AnyOverlaps(*nodes++, own, test)) return true;
  }
  return false;
}

bool SearchTree(const BoxNode* const* levels, int level, int32_t index, const GroupedBox& own,
                const OverlapTest& test) {
  if (level == 0) return AnyOverlaps(levels[0][index], own, test);
  for (uint32_t bits = Meeting(levels[level][index], own); bits != 0; bits &= bits - 1) {
    if (SearchTree(levels, level - 1, index * BoxNode::kPlaces + std::countr_zero(bits), own, test))
      return true;
  }
  return false;
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

constexpr int kPlaces = BoxNode::kPlaces;

void Empty(BoxNode& node) {
  for (int k = 0; k < kPlaces; ++k) {
    node.x1[k] = node.y1[k] = INFINITY;
    node.x2[k] = node.y2[k] = -INFINITY;
    node.lowest_group[k] = INT32_MAX;
    node.highest_group[k] = INT32_MIN;
  }
}

void Include(const GroupedBox& own, int32_t place, BoxNode* level) {
  BoxNode& node = level[place / kPlaces];
  const int k = place % kPlaces;
  node.x1[k] = Min(node.x1[k], own.box.x1);
  node.y1[k] = Min(node.y1[k], own.box.y1);
  node.x2[k] = Max(node.x2[k], own.box.x2);
  node.y2[k] = Max(node.y2[k], own.box.y2);
  node.lowest_group[k] = Min(node.lowest_group[k], own.group);
  node.highest_group[k] = Max(node.highest_group[k], own.group);
  node.ranks[k] = own.rank;
}

float Middle(float low, float high) { return std::isfinite(low + high) ? low + high : 0; }

}  // namespace

void Blockers::Reserve(int32_t listed, int32_t candidates) {
  const int32_t nodes =
      Max(listed, candidates) / (kPlaces - 1) + static_cast<int32_t>(std::size(levels_));
  if (nodes > node_capacity_) {
    nodes_ = std::make_unique_for_overwrite<BoxNode[]>(nodes);
    node_capacity_ = nodes;
  }
  if (candidates <= leaf_capacity_) return;
  boxes_ = std::make_unique_for_overwrite<GroupedBox[]>(candidates);
  centres_ = std::make_unique_for_overwrite<Centre[]>(candidates);
  places_ = std::make_unique_for_overwrite<int32_t[]>(candidates);
  leaf_capacity_ = candidates;
}

void Blockers::Add(const GroupedBox& box, int32_t candidate) {
  if (!(box.box.x1 < box.box.x2 && box.box.y1 < box.box.y2)) return;  // It overlaps nothing.
  if (is_tree()) return AddLeaf(box, places_[count_ + candidate]);
  if (count_ % kPlaces == 0) Empty(nodes_[count_ / kPlaces]);
  Include(box, count_++, nodes_.get());
}

bool Blockers::Suppress(const Simd& simd, const GroupedBox& box, const OverlapTest& test) const {
  return is_tree() ? TWINCV_DISPATCH(simd, SearchTree)(levels_, top_, 0, box, test)
                   : TWINCV_DISPATCH(simd, SearchList)(nodes_.get(), count_, box, test);
}

// A k-d tree's order: by group, and then along the longer side. Every cut lies between nodes.
void Blockers::Arrange(Centre* first, int32_t count) {
  if (count <= kPlaces) return;
  float low[2] = {INFINITY, INFINITY};
  float high[2] = {-INFINITY, -INFINITY};
  for (int32_t i = 0; i < count; ++i) {
    for (int axis = 0; axis < 2; ++axis) {
      low[axis] = Min(low[axis], first[i].at[axis]);
      high[axis] = Max(high[axis], first[i].at[axis]);
    }
  }
  const int axis = high[1] - low[1] > high[0] - low[0] ? 1 : 0;
  const auto cut = static_cast<int32_t>(std::bit_floor(count - 1u));
  std::nth_element(first, first + cut, first + count, [axis](const Centre& a, const Centre& b) {
    return std::tie(a.group, a.at[axis]) < std::tie(b.group, b.at[axis]);
  });
  Arrange(first, cut);
  Arrange(first + cut, count - cut);
}

void Blockers::BuildTree(int32_t leaves) {
  for (int32_t i = 0; i < count_; ++i) {
    const BoxNode& node = nodes_[i / kPlaces];
    const int k = i % kPlaces;
    boxes_[i] = {
        {node.x1[k], node.y1[k], node.x2[k], node.y2[k]}, node.lowest_group[k], node.ranks[k]};
  }
  for (int32_t i = 0; i < leaves; ++i) {
    const auto& [box, group, rank] = boxes_[i];
    centres_[i] = {{Middle(box.x1, box.x2), Middle(box.y1, box.y2)}, group, i};
  }
  Arrange(centres_.get(), leaves);
  for (int32_t i = 0; i < leaves; ++i) places_[centres_[i].index] = i;

  BoxNode* next = nodes_.get();
  top_ = -1;
  for (int32_t nodes = leaves; nodes > 1 || top_ < 1; next += nodes) {
    nodes = DivideRoundingUp(nodes, kPlaces);
    levels_[++top_] = next;
    std::for_each_n(next, nodes, Empty);
  }
  for (int32_t i = 0; i < count_; ++i) AddLeaf(boxes_[i], places_[i]);
}

void Blockers::AddLeaf(const GroupedBox& box, int32_t place) {
  for (int level = 0; level <= top_; ++level, place /= kPlaces) Include(box, place, levels_[level]);
}

}  // namespace twincv::internal::cpu
#endif
