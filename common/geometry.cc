#include "twincv/geometry.h"

#include "common/float_mode.h"
#include "common/framing.h"

namespace twincv {

Point Placement::ToSource(Point point) const {
  return internal::WithDefaultFloatMode([&] {
    return Point{internal::Unplace(point.x, resized.x, resized.width, source.x, source.width),
                 internal::Unplace(point.y, resized.y, resized.height, source.y, source.height)};
  });
}

Box Placement::ToSource(const Box& box) const {
  const Point first = ToSource(Point{box.x1, box.y1});
  const Point second = ToSource(Point{box.x2, box.y2});
  return {first.x, first.y, second.x, second.y};
}

}  // namespace twincv
