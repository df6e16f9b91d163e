// EXIF's eight orientations.

#ifndef TWINCV_COMMON_MATH_ORIENTATION_H_
#define TWINCV_COMMON_MATH_ORIENTATION_H_

#include <cstdint>

#include "twincv/types.h"

namespace twincv::internal {

// `orientation` is 1 to 8.
constexpr Size UprightSize(Size stored, int orientation) {
  return orientation >= 5 ? Size{stored.height, stored.width} : stored;
}

// The stored pixel (x, y) goes to origin + x * across + y * down.
struct TurnedTarget {
  uint8_t* origin;
  int64_t across;
  int64_t down;
};

// For an upright image at `data`.
constexpr TurnedTarget TurnTarget(Size stored, int orientation, uint8_t* data, int64_t pitch,
                                  int64_t pixel_bytes) {
  TurnedTarget target = orientation >= 5 ? TurnedTarget{data, pitch, pixel_bytes}
                                         : TurnedTarget{data, pixel_bytes, pitch};
  if (orientation == 2 || orientation == 3 || orientation >= 7) {
    target.origin += (stored.width - 1) * target.across;
    target.across = -target.across;
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    target.origin += (stored.height - 1) * target.down;
    target.down = -target.down;
  }
  return target;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_ORIENTATION_H_
