// What a backend is given to work out crops' matrices from their shapes. It is already validated.

#ifndef TWINCV_COMMON_JOBS_FIT_H_
#define TWINCV_COMMON_JOBS_FIT_H_

#include <cmath>
#include <cstdint>

#include "common/math/fit.h"

namespace twincv::internal {

struct FitCall {
  enum class Kind : uint8_t { kRotatedBoxes, kQuads, kLandmarks };

  TWINCV_HD void Fit(int64_t index) const {
    const float* shape = shapes + index * pitch;
    const auto from = [&](int32_t i) {
      return PrecisePoint{shape[int64_t{i} * point_values], shape[int64_t{i} * point_values + 1]};
    };
    const auto to = [&](int32_t i) { return PrecisePoint{places[i].x, places[i].y}; };
    if (kind == Kind::kRotatedBoxes) {
      Write(index, FitRotatedBox({shape[0], shape[1], shape[2], shape[3], shape[4]}, crop));
    } else if (kind == Kind::kLandmarks) {
      Write(index, FitSimilarityTo(points, from, to));
    } else {
      const Turns turns = CountTurns<4>(from);
      Write(index, Max(turns.left, turns.right) == 4 ? FitThrough<4>(from, to) : Homography{{}});
    }
  }

  // One that is not finite becomes zeros, which a crop takes for invalid.
  template <typename Matrix>
  TWINCV_HD void Write(int64_t index, const Matrix& matrix) const {
    bool is_finite = true;
    for (const double entry : matrix.m) is_finite = is_finite && std::isfinite(entry);
    static_cast<Matrix*>(matrices)[index] = is_finite ? matrix : Matrix{{}};
  }

  Kind kind;
  const float* shapes;
  int64_t count;         // At least 1.
  int32_t pitch;         // Floats from a shape to the next,
  int32_t point_values;  // and from a point to the next.
  int32_t points;
  Size crop;
  Point places[kMaxLandmarks];  // Where each point belongs.
  void* matrices;               // Homography for quads, and otherwise Affine.
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_FIT_H_
