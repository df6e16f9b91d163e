// Matrices that take points to their partners. `from` and `to` take an index,
// and give a PrecisePoint.

#ifndef TWINCV_COMMON_MATH_FIT_H_
#define TWINCV_COMMON_MATH_FIT_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/rotated_box.h"
#include "twincv/transforms.h"

namespace twincv::internal {

// Twice the signed area of a triangle; or 0 if its corners are in a line, or are not finite.
TWINCV_HD double TurnOf(PrecisePoint a, PrecisePoint b, PrecisePoint c) {
  const PrecisePoint u = {b.x - a.x, b.y - a.y};
  const PrecisePoint v = {c.x - a.x, c.y - a.y};
  const double turn = u.x * v.y - u.y * v.x;
  return std::fabs(turn) > 1e-9 * std::sqrt((u.x * u.x + u.y * u.y) * (v.x * v.x + v.y * v.y))
             ? turn
             : 0;
}

// For kCount of 3 or 4: how many neighbouring triples turn one way, and how many the other.
struct Turns {
  int left = 0;
  int right = 0;
};

template <int kCount, typename Points>
TWINCV_HD Turns CountTurns(const Points& points) {
  Turns turns;
  for (int i = 0; i < kCount; ++i) {
    const double turn = TurnOf(points(i), points((i + 1) % kCount), points((i + 2) % kCount));
    turns.left += turn < 0 ? 1 : 0;
    turns.right += turn > 0 ? 1 : 0;
  }
  return turns;
}

// Through three points, which gives an affine matrix, or four. A point is a sum of the first three
// with barycentric weights. The result sums their partners with those weights, each scaled so that
// a fourth point lands on its own partner. No three of either set may be in a line.
template <int kCount, typename From, typename To>
TWINCV_HD Homography FitThrough(const From& from, const To& to) {
  Homography fit = {{}};
  for (int i = 0; i < 3; ++i) {
    const PrecisePoint a = from((i + 1) % 3);
    const PrecisePoint b = from((i + 2) % 3);
    const double weight[3] = {a.y - b.y, b.x - a.x, a.x * b.y - a.y * b.x};
    const double partner[3] = {to(i).x, to(i).y, 1};
    const double scale = kCount == 3 ? 1
                                     : TurnOf(to((i + 1) % 3), to((i + 2) % 3), to(kCount - 1)) /
                                           TurnOf(a, b, from(kCount - 1));
    for (int k = 0; k < 9; ++k) fit.m[k] += scale * partner[k / 3] * weight[k % 3];
  }
  const double last = kCount == 3 ? TurnOf(from(0), from(1), from(2)) : fit.m[8];
  for (double& entry : fit.m) entry = last != 0 ? entry / last : entry;
  return fit;
}

// The turn, scale and shift with the least squared error. In the plane, the first two are one
// complex factor a + ib. That is 0 or not finite where either set's points coincide.
template <typename From, typename To>
TWINCV_HD Affine FitSimilarityTo(int32_t count, const From& from, const To& to) {
  const auto mean_of = [&](const auto& points) {
    PrecisePoint sum = {0, 0};
    for (int32_t i = 0; i < count; ++i) sum = {sum.x + points(i).x, sum.y + points(i).y};
    return PrecisePoint{sum.x / count, sum.y / count};
  };
  const PrecisePoint from_mean = mean_of(from);
  const PrecisePoint to_mean = mean_of(to);
  double a = 0;
  double b = 0;
  double squares = 0;
  for (int32_t i = 0; i < count; ++i) {
    const PrecisePoint u = {from(i).x - from_mean.x, from(i).y - from_mean.y};
    const PrecisePoint v = {to(i).x - to_mean.x, to(i).y - to_mean.y};
    a += u.x * v.x + u.y * v.y;
    b += u.x * v.y - u.y * v.x;
    squares += u.x * u.x + u.y * u.y;
  }
  a /= squares;
  b /= squares;
  return {{a, -b, to_mean.x - (a * from_mean.x - b * from_mean.y), b, a,
           to_mean.y - (b * from_mean.x + a * from_mean.y)}};
}

// Stretches a box over a crop. A box counts from the corner of the first pixel, and a matrix from
// its centre.
TWINCV_HD Affine FitRotatedBox(const RotatedBox& box, Size crop) {
  if (!(box.width > 0 && box.height > 0)) return {{}};
  const auto [cos, sin] = DirectionOf(box.angle);
  const double across = crop.width / static_cast<double>(box.width);
  const double down = crop.height / static_cast<double>(box.height);
  const double x = box.x - 0.5;
  const double y = box.y - 0.5;
  return {{across * cos, across * sin, (crop.width - 1) / 2.0 - across * (cos * x + sin * y),
           -down * sin, down * cos, (crop.height - 1) / 2.0 - down * (cos * y - sin * x)}};
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_FIT_H_
