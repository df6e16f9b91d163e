// An image or a tensor as planes of floats, which is how the search looks at both.
#ifndef TWINCV_CV_IDENTIFY_PLANES_H_
#define TWINCV_CV_IDENTIFY_PLANES_H_

#include <optional>
#include <vector>

#include "twincv/preprocess.h"

namespace twincv::internal::identify {

struct Planes {
  // These two throw a Refusal.
  static Planes Of(Context& context, const ConstTensorView& tensor);
  static Planes Of(Context& context, const Preprocess& plan, const ImageView& image);

  const float* Row(int channel, int32_t y) const {
    return &values[(static_cast<size_t>(channel) * size.height + y) * size.width];
  }
  ChannelValues PixelAt(int32_t x, int32_t y) const;

  // What is left without the borders of one colour. A picture's own plain edges go too.
  Rect WithoutBorders() const;
  // The colour of a pixel outside the rectangle, if there is one.
  std::optional<ChannelValues> PixelOutside(const Rect& rect) const;

  // The values that a channel has inside the rectangle, sorted.
  std::vector<float> DistinctValues(int channel, const Rect& rect) const;

  friend bool operator==(const Planes&, const Planes&) = default;

  int channels = 0;
  Size size;
  std::vector<float> values;
};

}  // namespace twincv::internal::identify

#endif  // TWINCV_CV_IDENTIFY_PLANES_H_
