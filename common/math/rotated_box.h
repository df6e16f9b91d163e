// A rotated box's direction, its bounds, and its way back to the frame.

#ifndef TWINCV_COMMON_MATH_ROTATED_BOX_H_
#define TWINCV_COMMON_MATH_ROTATED_BOX_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/trigonometry.h"
#include "twincv/geometry.h"

namespace twincv::internal {

// NaN for an angle so large that a float no longer tells its direction.
TWINCV_HD PrecisePoint DirectionOf(double angle) {
  if (!(std::fabs(angle) < 0x1p20)) return {NAN, NAN};
  return {Cos(angle), Sin(angle)};
}

TWINCV_HD Box BoundsOf(const RotatedBox& box) {
  const auto [cos, sin] = DirectionOf(box.angle);
  const auto across =
      static_cast<float>(std::fabs(box.width * cos) + std::fabs(box.height * sin)) / 2;
  const auto down =
      static_cast<float>(std::fabs(box.width * sin) + std::fabs(box.height * cos)) / 2;
  return {box.x - across, box.y - down, box.x + across, box.y + down};
}

// As Ultralytics, which does not clip. A placement that changes the aspect ratio by more than its
// rounding makes a parallelogram of the box, and the result has its first side and its area.
TWINCV_HD RotatedBox UnplaceRotated(const RotatedBox& box, const Placement& placement) {
  const auto& [source, resized, content] = placement;
  const auto gain_x = static_cast<float>(static_cast<double>(resized.width) / Max(source.width, 1));
  const auto gain_y =
      static_cast<float>(static_cast<double>(resized.height) / Max(source.height, 1));
  RotatedBox back = {
      static_cast<float>(source.x) + (box.x - static_cast<float>(resized.x)) / gain_x,
      static_cast<float>(source.y) + (box.y - static_cast<float>(resized.y)) / gain_y,
      box.width / gain_x, box.height / gain_y, box.angle};
  const double skew = static_cast<double>(resized.width) * source.height -
                      static_cast<double>(resized.height) * source.width;
  if (std::fabs(skew) <= static_cast<double>(source.width) + source.height) return back;

  const PrecisePoint given = DirectionOf(box.angle);
  const PrecisePoint side = {given.x / gain_x, given.y / gain_y};
  const double length = std::sqrt(side.x * side.x + side.y * side.y);
  // Each step adds the sine of what is missing, which cubes the error.
  double angle = box.angle;
  for (int step = 0; step < 5; ++step) {
    const PrecisePoint now = DirectionOf(angle);
    angle += (now.x * side.y - now.y * side.x) / length;
  }
  back.width = static_cast<float>(box.width * length);
  back.height = static_cast<float>(box.height / (length * gain_x * gain_y));
  back.angle = static_cast<float>(angle);
  return back;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_ROTATED_BOX_H_
