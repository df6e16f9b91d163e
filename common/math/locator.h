// Where in its source each pixel of a warp's output is sampled.

#ifndef TWINCV_COMMON_MATH_LOCATOR_H_
#define TWINCV_COMMON_MATH_LOCATOR_H_

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/point_filter.h"
#include "common/type_traits.h"
#include "twincv/transforms.h"

namespace twincv::internal {

inline constexpr int kMaxMapTaps = 4;

// One direction of a map.
struct MapAxis {
  int32_t length;
  // Output index x reads the map at (x + shift) * span / outputs.
  int32_t span;
  int32_t outputs;
  float shift;
  float value_scale;
  float output_scale;
  float offset;

  // Here the nearest entry is floor(u + 0.5), as in CV-CUDA. Doubles keep ties exact.
  TWINCV_HD Position At(int32_t output, int taps) const {
    const double u = (output + static_cast<double>(shift)) * span / outputs;
    const double entry = std::floor(taps == 1 ? u + 0.5 : u);
    return {static_cast<int32_t>(entry), taps == 1 ? 0 : static_cast<float>(u - entry)};
  }

  TWINCV_HD int32_t Entry(int32_t pixel, int taps, int tap) const {
    return BorderIndex(Border::kReplicate, pixel + FirstTapOf(taps) + tap, length);
  }

  // The source position that a map's value stands for.
  TWINCV_HD float ToPosition(float value, int32_t output) const {
    return std::fma(value, value_scale, std::fma(static_cast<float>(output), output_scale, offset));
  }
};

TWINCV_HD MapAxis MakeMapAxis(MapKind kind, bool align_corners, int32_t length, int32_t outputs,
                              int32_t source_length) {
  const auto source = static_cast<float>(source_length);
  if (kind == MapKind::kAbsolute) return {length, length, outputs, 0, 1, 0, 0};
  if (kind == MapKind::kAbsoluteNormalized)
    return {length, length,          outputs, 0, (align_corners ? source - 1 : source) / 2,
            0,      (source - 1) / 2};
  const float ratio = source / static_cast<float>(outputs);
  return {length,
          length - 1,
          outputs,
          align_corners ? 0 : 0.5f,
          source - 1,
          ratio,
          align_corners ? 0 : 0.5f * ratio - 0.5f};
}

// Index 0 of each pair is for x, and 1 for y.
struct Map {
  const uint8_t* planes[2];
  int64_t pitches[2];
  int32_t step;  // Bytes from an entry to the next.
  Interpolation interpolation;
  bool is_absolute;  // Whether its values are already positions.
  MapAxis axes[2];

  TWINCV_HD const uint8_t* Address(int axis, int32_t column, int32_t row) const {
    return planes[axis] + row * pitches[axis] + column * step;
  }

  // Whether every output pixel takes the entry at its own place.
  TWINCV_HD bool IsDense() const {
    const bool centred = axes[0].shift != 0 && interpolation == Interpolation::kNearest;
    return axes[0].length == axes[0].outputs && axes[1].length == axes[1].outputs &&
           (centred || axes[0].span == axes[0].length);
  }

  // One row of the map, blended across for the output column that is at `pixel`.
  template <int kTaps>
  TWINCV_HD float Across(int axis, const PointFilter<kTaps>& filter, int32_t pixel,
                         int32_t row) const {
    float values[kTaps];
    for (int i = 0; i < kTaps; ++i)
      values[i] = Load<float>(Address(axis, axes[0].Entry(pixel, kTaps, i), row));
    return filter.Blend(values);
  }
};

// Calls `function` with an integral constant.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <typename Function>
TWINCV_HD void VisitMapTaps(const Map& map, const Function& function) {
  VisitTaps(TapsOf(map.interpolation), [&](auto taps) {
    if constexpr (taps <= kMaxMapTaps) function(taps);
  });
}

enum class Locating : uint8_t { kAffine, kPerspective, kDenseMap, kStretchedMap };

struct Locator {
  TWINCV_HD bool HasMatrix() const {
    return kind == Locating::kAffine || kind == Locating::kPerspective;
  }

  Locating kind;
  float matrix[9];  // From the output to the source.
  Map map;
};

// Each position is worked out afresh: added up along a row, it would depend on where a tile starts.
TWINCV_HD float RowTimes(const float* row, float x, float y) {
  return std::fma(row[0], x, y * row[1] + row[2]);
}

template <bool kPerspective>
TWINCV_HD Point Transform(const float* matrix, float x, float y) {
  const Point point = {RowTimes(matrix, x, y), RowTimes(matrix + 3, x, y)};
  if constexpr (!kPerspective) return point;
  const float w = RowTimes(matrix + 6, x, y);
  return {point.x / w, point.y / w};
}

// The definition. A dense map is no special case here.
TWINCV_HD_COLD Point Locate(const Locator& locator, int32_t x, int32_t y) {
  if (locator.kind == Locating::kAffine)
    return Transform<false>(locator.matrix, static_cast<float>(x), static_cast<float>(y));
  if (locator.kind == Locating::kPerspective)
    return Transform<true>(locator.matrix, static_cast<float>(x), static_cast<float>(y));
  const Map& map = locator.map;
  float values[2] = {};
  VisitMapTaps(map, [&](auto taps) {
    const Position column = map.axes[0].At(x, taps);
    const Position row = map.axes[1].At(y, taps);
    const PointFilter<taps> across(map.interpolation, column.t);
    for (int axis = 0; axis < 2; ++axis) {
      float rows[taps];
      for (int i = 0; i < taps; ++i)
        rows[i] = map.Across(axis, across, column.pixel, map.axes[1].Entry(row.pixel, taps, i));
      values[axis] = PointFilter<taps>(map.interpolation, row.t).Blend(rows);
    }
  });
  return {map.axes[0].ToPosition(values[0], x), map.axes[1].ToPosition(values[1], y)};
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_LOCATOR_H_
