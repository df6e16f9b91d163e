// The positions of a run of pixels. These are the formulas of common/locator.h themselves, in loops
// that the compiler vectorises for each target.

#if defined(TWINCV_CPU_LOCATE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_LOCATE_INL_H_
#undef TWINCV_CPU_LOCATE_INL_H_
#else
#define TWINCV_CPU_LOCATE_INL_H_
#endif

#include "common/locator.h"
#include "cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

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
void DecodeLoop(const Map& map, int32_t x, int32_t y, int32_t count, float* HWY_RESTRICT xs,
                float* HWY_RESTRICT ys) {
  const MapAxis columns = map.axes[0];
  const MapAxis rows = map.axes[1];
  const uint8_t* first = map.Address(0, x, y);
  const uint8_t* second = kPaired ? first + sizeof(float) : map.Address(1, x, y);
  constexpr ptrdiff_t kStep = (kPaired ? 2 : 1) * sizeof(float);
  for (int32_t i = 0; i < count; ++i) {
    xs[i] = columns.Decode(Load<float>(first + i * kStep), x + i);
    ys[i] = rows.Decode(Load<float>(second + i * kStep), y);
  }
}

inline void LocateRun(const Locator& locator, int32_t x, int32_t y, int32_t count,
                      FloatPlane* positions) {
  if (locator.kind == Locating::kDenseMap) {
    (locator.map.step == sizeof(float)
         ? DecodeLoop<false>
         : DecodeLoop<true>)(locator.map, x, y, count, positions[0].at, positions[1].at);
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

inline void BlendMapRow(const Map& map, int axis, int32_t row, const int32_t* entries,
                        const void* filters, int32_t count, float* values) {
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
    out[i] = axis.Decode(filter.Blend(values), first + i * slope);
  }
}

inline void LocateBetweenRows(const Map& map, const float* const (*rows)[kMaxMapTaps], float t,
                              int32_t x, int32_t y, int32_t count, FloatPlane* positions) {
  VisitMapTaps(map, [&](auto taps) {
    const PointFilter<taps> filter(map.interpolation, t);
    BetweenRowsLoop(filter, map.axes[0], rows[0], x, 1, count, positions[0].at);
    BetweenRowsLoop(filter, map.axes[1], rows[1], y, 0, count, positions[1].at);
  });
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
