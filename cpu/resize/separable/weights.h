// The windows of a run of output indices, as a table of weights.

#ifndef TWINCV_CPU_RESIZE_SEPARABLE_WEIGHTS_H_
#define TWINCV_CPU_RESIZE_SEPARABLE_WEIGHTS_H_

#include <cstdint>

#include "common/math/window.h"
#include "cpu/resize/table_cache.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

struct WindowKey {
  Axis axis;  // With begin and end narrowed to the run.
  bool floats;
  // Whether zero weights make all windows equally long, so that loops over them never mispredict.
  // Not for floats that may be infinite.
  bool padded;

  friend bool operator==(const WindowKey&, const WindowKey&) = default;
};

struct WindowTable {
  const Reach* reaches;
  const uint32_t* weights;  // Bits of float or int32, `stride` for each window.
  int32_t stride;           // The longest window's count.
  int32_t count;

  Reach span() const { return {reaches[0].first, reaches[count - 1].end}; }
};

class WindowTables {
 public:
  // The most outputs that one table takes.
  static int32_t Capacity(const Axis& axis) {
    return Max(kTableWeights / Max(MaxTaps(axis), 4), 1);
  }

  // Valid until the next call.
  const WindowTable& Get(const WindowKey& key);

 private:
  TableCache<WindowKey, WindowTable, sizeof(uint32_t) * (kMaxSide + kTableWeights)> cache_;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_SEPARABLE_WEIGHTS_H_
