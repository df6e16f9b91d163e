#include "cpu/locate.h"

#include <algorithm>
#include <utility>

namespace twincv::internal::cpu {
namespace {

template <int kTaps>
PointFilter<kTaps>* FiltersOf(LocateScratch& scratch) {
  if constexpr (kTaps == 1) return scratch.one;
  if constexpr (kTaps == 2) return scratch.two;
  if constexpr (kTaps == kMaxMapTaps) return scratch.four;
}

}  // namespace

StripLocator::StripLocator(const RowKernels& kernels, const Locator& locator, int32_t left,
                           int32_t columns, LocateScratch& scratch)
    : kernels_(kernels), locator_(locator), columns_(columns), scratch_(scratch) {
  if (locator.kind != Locating::kStretchedMap || std::exchange(scratch.left, left) == left) return;
  std::ranges::fill(scratch.held, -1);
  VisitMapTaps(locator.map, [&](auto taps) {
    for (int32_t i = 0; i < columns; ++i) {
      const Position position = locator.map.axes[0].At(left + i, taps);
      scratch.entries[i] = position.pixel;
      FiltersOf<taps>(scratch)[i] = {locator.map.interpolation, position.t};
    }
  });
}

void StripLocator::LocateInStretchedMap(int32_t x, int32_t y, int32_t count,
                                        FloatPlane* positions) {
  const Map& map = locator_.map;
  VisitMapTaps(map, [&](auto taps) {
    const Position down = map.axes[1].At(y, taps);
    const float* rows[2][kMaxMapTaps] = {};
    for (int tap = 0; tap < taps; ++tap) {
      const int32_t row = map.axes[1].Entry(down.pixel, taps, tap);
      const bool is_new = std::exchange(scratch_.held[row % kMaxMapTaps], row) != row;
      for (int axis = 0; axis < 2; ++axis) {
        float* values = scratch_.rows[row % kMaxMapTaps][axis];
        if (is_new)
          kernels_.blend_map_row(map, axis, row, scratch_.entries, FiltersOf<taps>(scratch_),
                                 columns_, values);
        rows[axis][tap] = values + (x - scratch_.left);
      }
    }
    kernels_.locate_between(map, rows, down.t, x, y, count, positions);
  });
}

void StripLocator::Locate(int32_t x, int32_t y, int32_t count, FloatPlane* positions) {
  if (locator_.kind == Locating::kStretchedMap) {
    LocateInStretchedMap(x, y, count, positions);
  } else {
    kernels_.locate(locator_, x, y, count, positions);
  }
  for (int axis = 0; axis < 2 && count % kMaxLanes != 0; ++axis)
    std::fill_n(positions[axis].at + count, kMaxLanes, positions[axis].at[count - 1]);
}

}  // namespace twincv::internal::cpu
