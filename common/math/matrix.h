// From a caller's matrix to a locator: inverted in float64, then rounded to float32.

#ifndef TWINCV_COMMON_MATH_MATRIX_H_
#define TWINCV_COMMON_MATH_MATRIX_H_

#include <cfloat>
#include <cmath>

#include "common/host_device.h"
#include "common/math/locator.h"
#include "twincv/transforms.h"

namespace twincv::internal {

// Whether a determinant is more than the rounding of terms of this total magnitude. NaN is not.
TWINCV_HD bool IsRegular(double determinant, double magnitude) {
  return std::fabs(determinant) > 4 * DBL_EPSILON * magnitude;
}

// False if an entry is beyond float32, or NaN.
TWINCV_HD bool RoundMatrix(const double* entries, int count, Locator& locator) {
  bool finite = true;
  for (int i = 0; i < count; ++i) {
    finite = finite && std::fabs(entries[i]) <= FLT_MAX;
    locator.matrix[i] = finite ? static_cast<float>(entries[i]) : 0;
  }
  return finite;
}

// These two return false for a matrix that is singular or not finite. The order here is OpenCV's.
TWINCV_HD bool LowerMatrix(const Affine& affine, bool inverse, Locator& locator) {
  const double* m = affine.m;
  const double determinant = m[0] * m[4] - m[1] * m[3];
  if (!IsRegular(determinant, std::fabs(m[0] * m[4]) + std::fabs(m[1] * m[3]))) return false;
  locator.kind = Locating::kAffine;
  if (inverse) return RoundMatrix(m, 6, locator);
  const double scale = 1 / determinant;
  double back[6] = {m[4] * scale, -m[1] * scale, 0, -m[3] * scale, m[0] * scale, 0};
  back[2] = -back[0] * m[2] - back[1] * m[5];
  back[5] = -back[3] * m[2] - back[4] * m[5];
  return RoundMatrix(back, 6, locator);
}

TWINCV_HD_COLD bool LowerMatrix(const Homography& homography, bool inverse, Locator& locator) {
  // A homography has no scale of its own. A power of two brings it into range and moves no
  // position.
  double largest = 0;
  for (const double entry : homography.m) largest = Max(largest, std::fabs(entry));
  if (largest == 0 || !std::isfinite(largest)) return false;
  double m[9];
  for (int i = 0; i < 9; ++i) m[i] = std::ldexp(homography.m[i], -std::ilogb(largest));

  double back[9];
  double determinant = 0;
  double magnitude = 0;
  for (int i = 0; i < 9; ++i) {
    const auto at = [&](int down, int across) {
      return m[(i / 3 + down) % 3 * 3 + (i + across) % 3];
    };
    const double terms[2] = {at(1, 1) * at(2, 2), at(1, 2) * at(2, 1)};
    back[i % 3 * 3 + i / 3] = terms[0] - terms[1];
    if (i >= 3) continue;
    determinant += m[i] * (terms[0] - terms[1]);
    magnitude += std::fabs(m[i]) * (std::fabs(terms[0]) + std::fabs(terms[1]));
  }
  if (!IsRegular(determinant, magnitude)) return false;
  for (double& entry : back) entry /= determinant;
  locator.kind = Locating::kPerspective;
  return RoundMatrix(inverse ? m : back, 9, locator);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_MATRIX_H_
