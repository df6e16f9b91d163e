// Whether two boxes overlap enough for the better one to suppress the other.

#ifndef TWINCV_COMMON_MATH_OVERLAP_H_
#define TWINCV_COMMON_MATH_OVERLAP_H_

#include <cmath>

#include "common/host_device.h"
#include "common/math/exponential.h"
#include "common/math/rotated_box.h"
#include "twincv/detections.h"

namespace twincv::internal {

struct OverlapRule {
  OverlapMetric metric;  // For upright boxes.
  float threshold;       // For rotated ones, it is on the Bhattacharyya coefficient.
  float reach;           // Of a rotated box, in standard deviations.
};

TWINCV_HD float AreaOf(const Box& box) { return (box.x2 - box.x1) * (box.y2 - box.y1); }

TWINCV_HD bool Meet(const Box& a, const Box& b) {
  return a.x1 < b.x2 && a.x2 > b.x1 && a.y1 < b.y2 && a.y2 > b.y1;
}

// The roundings of torchvision.ops.nms on the CPU, for a threshold of 0 or more. A box that is
// empty, inverted or has a NaN overlaps nothing: the sum of the areas is then NaN, whatever Min and
// Max make of a NaN.
TWINCV_HD bool Overlap(const Box& a, const Box& b, const OverlapRule& rule) {
  const float width = Min(a.x2, b.x2) - Max(a.x1, b.x1);
  const float height = Min(a.y2, b.y2) - Max(a.y1, b.y1);
  if (!(width > 0 && height > 0)) return false;
  const float both = width * height;
  const float sum = AreaOf(a) + AreaOf(b);
  const bool over_smaller = rule.metric == OverlapMetric::kIos && sum > 0;
  return both / (over_smaller ? Min(AreaOf(a), AreaOf(b)) : sum - both) > rule.threshold;
}

// torchvision compares with a double. A float is above that just when it is above this rule's.
inline OverlapRule UprightRule(OverlapMetric metric, double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return {metric, nearest > threshold ? std::nextafter(nearest, -1.0f) : nearest, 0};
}

// Probabilistic IoU takes a rotated box for the normal distribution with its mean and covariance.
// It is 1 - sqrt(1 - B + epsilon) for the Bhattacharyya coefficient B of two of those.
struct Gaussian {
  float x, y, xx, yy, xy;

  TWINCV_HD float Determinant() const { return xx * yy - xy * xy; }
};

inline constexpr float kProbabilisticEpsilon = 1e-7f;  // Ultralytics'.

TWINCV_HD_COLD Gaussian GaussianOf(const RotatedBox& box) {
  const PrecisePoint turn = DirectionOf(box.angle);
  const auto cos = static_cast<float>(turn.x);
  const auto sin = static_cast<float>(turn.y);
  const float along = box.width > 0 ? box.width * box.width / 12 : NAN;
  const float across = box.height > 0 ? box.height * box.height / 12 : NAN;
  return {box.x, box.y, along * (cos * cos) + across * (sin * sin),
          along * (sin * sin) + across * (cos * cos), (along - across) * cos * sin};
}

// Two rotated boxes overlap only where their reaches meet. One without an area meets nothing.
TWINCV_HD Box ReachOf(const Gaussian& shape, const OverlapRule& rule) {
  const float across = rule.reach * std::sqrt(shape.xx);
  const float down = rule.reach * std::sqrt(shape.yy);
  const Box box = {shape.x - across, shape.y - down, shape.x + across, shape.y + down};
  return box.x1 < box.x2 && box.y1 < box.y2 ? box : Box{NAN, NAN, NAN, NAN};
}

// For two whose reaches meet.
TWINCV_HD bool Overlap(const Gaussian& a, const Gaussian& b, const OverlapRule& rule) {
  const Gaussian sum = {a.x - b.x, a.y - b.y, a.xx + b.xx, a.yy + b.yy, a.xy + b.xy};
  const auto [x, y, xx, yy, xy] = sum;
  const float distance = (xx * (y * y) + yy * (x * x) - 2 * xy * x * y) /
                         (4 * (sum.Determinant() + kProbabilisticEpsilon));
  const float own = 4 * std::sqrt(Max(a.Determinant(), 0.0f) * Max(b.Determinant(), 0.0f));
  const float spread = sum.Determinant() / (own + kProbabilisticEpsilon) + kProbabilisticEpsilon;
  return Min(Exp(-Max(distance, 0.0f)) / std::sqrt(spread), 1.0f) > rule.threshold;
}

// Boxes that are r times the sum of their deviations apart along an axis have a coefficient of at
// most exp(-r^2 / 4), which gives the reach.
inline OverlapRule RotatedRule(double threshold) {
  const double coefficient = 1 + double{kProbabilisticEpsilon} - (1 - threshold) * (1 - threshold);
  constexpr double kStep = 0.125;
  double reach = kStep;
  while (Exp(-reach * reach / 4) >= coefficient) reach += kStep;
  return {OverlapMetric::kIou, static_cast<float>(coefficient),
          static_cast<float>(reach + kStep / 4)};
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_OVERLAP_H_
