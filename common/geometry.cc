#include "twincv/geometry.h"

#include "common/float_mode.h"
#include "common/math/framing.h"
#include "twincv/transforms.h"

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

Affine LetterboxMatrix(Size image, Size canvas) {
  return internal::WithDefaultFloatMode([&] {
    const double scale = internal::Min(static_cast<double>(canvas.width) / image.width,
                                       static_cast<double>(canvas.height) / image.height);
    // The centre of the image goes to that of the canvas.
    const auto shift = [&](int32_t from, int32_t to) {
      return ((to - 1.0) - scale * (from - 1.0)) / 2;
    };
    return Affine{
        {scale, 0, shift(image.width, canvas.width), 0, scale, shift(image.height, canvas.height)}};
  });
}

}  // namespace twincv
