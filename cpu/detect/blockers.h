// The boxes that suppress worse ones in NMS, and the search among them.
//
// A few are a list, which is scanned a vector at a time. Many are the leaves of a tree. It has a
// leaf for every candidate from the start, with neighbours next to each other, and a node bounds
// only those of its leaves that have come to suppress. So a search visits few nodes, whatever the
// boxes' sizes.

#ifndef TWINCV_CPU_DETECT_BLOCKERS_H_
#define TWINCV_CPU_DETECT_BLOCKERS_H_

#include <cstdint>
#include <memory>

#include "common/jobs/detect.h"
#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// Boxes, or the bounds of nodes. An unused place meets nothing.
struct alignas(64) BoxNode {
  static constexpr int kBits = 4;
  static constexpr int kPlaces = 1 << kBits;

  float x1[kPlaces];
  float y1[kPlaces];
  float x2[kPlaces];
  float y2[kPlaces];
  int32_t lowest_group[kPlaces];
  int32_t highest_group[kPlaces];
  int32_t ranks[kPlaces];  // Of boxes.
};

struct GroupedBox {
  Box box;  // Of a rotated one, its reach.
  int32_t group;
  int32_t rank;  // Among the candidates.
};

struct OverlapTest {
  OverlapRule rule;
  const Gaussian* rotated;  // By rank. Null for upright boxes.
};

class Blockers {
 public:
  // Nothing else allocates. `candidates` is 0 if there will be no tree. Unused room touches no
  // page.
  void Reserve(int32_t listed, int32_t candidates);

  // An empty list.
  void Clear() { count_ = top_ = 0; }
  int32_t count() const { return count_; }
  bool is_tree() const { return top_ > 0; }

  // Turns the list into a tree, with room for the next candidates, of which there is at least one.
  template <typename BoxOf>
  void BecomeTree(int32_t candidates, const BoxOf& box_of) {
    for (int32_t i = 0; i < candidates; ++i) boxes_[count_ + i] = box_of(i);
    BuildTree(count_ + candidates);
  }

  // In a tree, `candidate` is the index that BecomeTree had for it.
  void Add(const GroupedBox& box, int32_t candidate);
  bool Suppress(const Simd& simd, const GroupedBox& box, const OverlapTest& test) const;

 private:
  struct Centre {
    float at[2];
    int32_t group;
    int32_t index;
  };

  static void Arrange(Centre* first, int32_t count);
  void BuildTree(int32_t leaves);
  void AddLeaf(const GroupedBox& box, int32_t place);

  std::unique_ptr<BoxNode[]> nodes_;
  std::unique_ptr<GroupedBox[]> boxes_;  // The list's, and then the candidates'.
  std::unique_ptr<Centre[]> centres_;
  std::unique_ptr<int32_t[]> places_;  // The leaf of each of boxes_.
  int32_t node_capacity_ = 0;
  int32_t leaf_capacity_ = 0;

  int32_t count_ = 0;  // In the list.
  int top_ = 0;        // The root's level.
  BoxNode* levels_[32 / BoxNode::kBits] = {};
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_DETECT_BLOCKERS_H_
