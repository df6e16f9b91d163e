// The loops call the formulas of common/math/locator.h themselves, and the compiler vectorises them
// for each target.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/warp/positions.h"

#include <algorithm>
#include <utility>

#define HWY_TARGET_INCLUDE "cpu/warp/positions.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

template <bool kPerspective>
void TransformLoop(const float* HWY_RESTRICT matrix, int32_t x, int32_t y, int32_t count,
                   float* HWY_RESTRICT xs, float* HWY_RESTRICT ys) {
  for (int32_t i = 0; i < count; ++i) {
    const Point point =
        Transform<kPerspective>(matrix, static_cast<float>(x + i), static_cast<float>(y));
    xs[i] = point.x;
    ys[i] = point.y;
  }
}

template <bool kPaired>
void DenseMapLoop(const Map& map, int32_t x, int32_t y, int32_t count, float* HWY_RESTRICT xs,
                  float* HWY_RESTRICT ys) {
  const MapAxis columns = map.axes[0];
  const MapAxis rows = map.axes[1];
  const uint8_t* first = map.Address(0, x, y);
  const uint8_t* second = kPaired ? first + sizeof(float) : map.Address(1, x, y);
  constexpr ptrdiff_t kStep = (kPaired ? 2 : 1) * sizeof(float);
  for (int32_t i = 0; i < count; ++i) {
    xs[i] = columns.ToPosition(Load<float>(first + i * kStep), x + i);
    ys[i] = rows.ToPosition(Load<float>(second + i * kStep), y);
  }
}

void LocateRun(const Locator& locator, int32_t x, int32_t y, int32_t count, FloatPlane* positions) {
  if (locator.kind == Locating::kDenseMap) {
    (locator.map.step == sizeof(float)
         ? DenseMapLoop<false>
         : DenseMapLoop<true>)(locator.map, x, y, count, positions[0].at, positions[1].at);
  } else {
    (locator.kind == Locating::kAffine
         ? TransformLoop<false>
         : TransformLoop<true>)(locator.matrix, x, y, count, positions[0].at, positions[1].at);
  }
}

template <int kTaps>
void MapRowLoop(Map map, int axis, int32_t row, const int32_t* entries,
                const PointFilter<kTaps>* filters, int32_t count, float* HWY_RESTRICT values) {
  for (int32_t i = 0; i < count; ++i) values[i] = map.Across(axis, filters[i], entries[i], row);
}

// A stretched map takes two steps. This one blends a row of the map across, with `filters` that are
// PointFilters of the map's taps.
void BlendMapRow(const Map& map, int axis, int32_t row, const int32_t* entries, const void* filters,
                 int32_t count, float* values) {
  VisitMapTaps(map, [&](auto taps) {
    MapRowLoop(map, axis, row, entries, static_cast<const PointFilter<taps>*>(filters), count,
               values);
  });
}

// The output index is `first`, and rises by `slope` from pixel to pixel.
template <int kTaps>
void BetweenRowsLoop(PointFilter<kTaps> filter, MapAxis axis, const float* const* row_list,
                     int32_t first, int32_t slope, int32_t count, float* HWY_RESTRICT out) {
  const float* rows[kTaps];
  for (int r = 0; r < kTaps; ++r) rows[r] = row_list[r];
  for (int32_t i = 0; i < count; ++i) {
    float values[kTaps];
    for (int r = 0; r < kTaps; ++r) values[r] = rows[r][i];
    out[i] = axis.ToPosition(filter.Blend(values), first + i * slope);
  }
}

// The second step blends those rows down, for x and for y, at the fraction `t`.
void LocateBetweenRows(const Map& map, const float* const (*rows)[kMaxMapTaps], float t, int32_t x,
                       int32_t y, int32_t count, FloatPlane* positions) {
  VisitMapTaps(map, [&](auto taps) {
    const PointFilter<taps> filter(map.interpolation, t);
    BetweenRowsLoop(filter, map.axes[0], rows[0], x, 1, count, positions[0].at);
    BetweenRowsLoop(filter, map.axes[1], rows[1], y, 0, count, positions[1].at);
  });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

template <int kTaps>
PointFilter<kTaps>* FiltersOf(LocateScratch& scratch) {
  if constexpr (kTaps == 1) return scratch.one;
  if constexpr (kTaps == 2) return scratch.two;
  if constexpr (kTaps == kMaxMapTaps) return scratch.four;
}

}  // namespace

StripLocator::StripLocator(const Locator& locator, int32_t left, int32_t columns,
                           Workspace& workspace)
    : simd_(workspace.simd),
      locator_(locator),
      columns_(columns),
      scratch_(workspace.Get<LocateScratch>()) {
  LocateScratch& scratch = scratch_;
  if (locator.kind != Locating::kStretchedMap ||
      (scratch.image_serial == workspace.image_serial && scratch.left == left))
    return;
  scratch.image_serial = workspace.image_serial;
  scratch.left = left;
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
          TWINCV_DISPATCH(simd_, BlendMapRow)(map, axis, row, scratch_.entries,
                                              FiltersOf<taps>(scratch_), columns_, values);
        rows[axis][tap] = values + (x - scratch_.left);
      }
    }
    TWINCV_DISPATCH(simd_, LocateBetweenRows)(map, rows, down.t, x, y, count, positions);
  });
}

void StripLocator::Locate(int32_t x, int32_t y, int32_t count, FloatPlane* positions) {
  if (locator_.kind == Locating::kStretchedMap) {
    LocateInStretchedMap(x, y, count, positions);
  } else {
    TWINCV_DISPATCH(simd_, LocateRun)(locator_, x, y, count, positions);
  }
  for (int axis = 0; axis < 2 && count % kMaxLanes != 0; ++axis)
    std::fill_n(positions[axis].at + count, kMaxLanes, positions[axis].at[count - 1]);
}

}  // namespace twincv::internal::cpu
#endif
