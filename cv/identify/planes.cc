#include "cv/identify/planes.h"

#include <algorithm>

#include "cv/refusal.h"
#include "twincv/convert_tensor.h"

namespace twincv::internal::identify {

Planes Planes::Of(Context& context, const ConstTensorView& tensor) {
  const TensorShape shape = {1, tensor.shape.channels, tensor.shape.size};
  Planes planes = {shape.channels, shape.size, std::vector<float>(shape.bytes() / sizeof(float))};
  RefuseUnless(ConvertTensor(context, tensor, {planes.values.data(), shape, {}}));
  return planes;
}

Planes Planes::Of(Context& context, const Preprocess& plan, const ImageView& image) {
  const TensorShape shape = RefuseUnless(plan.OutputShape(image));
  std::vector<uint8_t> bytes(shape.bytes());
  RefuseUnless(plan.Run(context, image, {bytes.data(), shape, {}}));
  return Of(context, {bytes.data(), shape, {}});
}

ChannelValues Planes::PixelAt(int32_t x, int32_t y) const {
  std::vector<float> pixel(channels);
  for (int c = 0; c < channels; ++c) pixel[c] = Row(c, y)[x];
  return ChannelValues(pixel);
}

Rect Planes::WithoutBorders() const {
  // Whether a part has only the colour of the pixel at (x, y).
  const auto is_plain = [&](const Rect& part, int32_t x, int32_t y) {
    for (int c = 0; c < channels; ++c) {
      for (int32_t row = part.y; row < part.y + part.height; ++row) {
        for (int32_t column = part.x; column < part.x + part.width; ++column) {
          if (Row(c, row)[column] != Row(c, y)[x]) return false;
        }
      }
    }
    return true;
  };
  const auto [width, height] = size;
  int32_t left = 0, top = 0, right = width, bottom = height;
  while (top + 1 < bottom && is_plain({0, bottom - 1, width, 1}, 0, height - 1)) --bottom;
  while (top + 1 < bottom && is_plain({0, top, width, 1}, 0, 0)) ++top;
  while (left + 1 < right && is_plain({right - 1, top, 1, bottom - top}, width - 1, top)) --right;
  while (left + 1 < right && is_plain({left, top, 1, bottom - top}, 0, top)) ++left;
  return {left, top, right - left, bottom - top};
}

std::optional<ChannelValues> Planes::PixelOutside(const Rect& rect) const {
  if (rect.x > 0 || rect.y > 0) return PixelAt(0, 0);
  if (rect.size() != size) return PixelAt(size.width - 1, size.height - 1);
  return std::nullopt;
}

std::vector<float> Planes::DistinctValues(int channel, const Rect& rect) const {
  std::vector<float> all;
  for (int32_t y = rect.y; y < rect.y + rect.height; ++y)
    all.insert(all.end(), Row(channel, y) + rect.x, Row(channel, y) + rect.x + rect.width);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace twincv::internal::identify
