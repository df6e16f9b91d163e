// The fused pass against its steps done one by one, with a whole image between each two.

#include <algorithm>

#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/values.h"

namespace twincv::test {
namespace {

TestImage ConvertAndCrop(Device& device, const TestImage& image, const Rect& crop, PixelFormat to) {
  const DataType type = internal::HasTenBits(image.format) ? DataType::kU8 : image.type;
  const Bytes whole = Converted(device, image, to, type);
  const int64_t pixel = ImageBytes({1, 1}, to, type);
  Bytes bytes;
  for (int64_t y = crop.y; y < crop.y + crop.height; ++y) {
    const auto first = whole.begin() + (y * image.size.width + crop.x) * pixel;
    bytes.insert(bytes.end(), first, first + crop.width * pixel);
  }
  return TestImage::Dense(crop.size(), to, bytes, type);
}

using ChainTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(ChainTest, AllBackends());

TEST_P(ChainTest, FusedEqualsUnfused) {
  for (int index = 0, compared = 0; compared < Cases(200); ++index) {
    const PreprocessCase test = RandomPreprocessCase(index);
    const PreprocessOptions& options = test.options;
    const Outcome fused = RunOn(device(), test);
    // The chain has to make the whole of a narrow image's long side.
    if (std::ranges::any_of(fused.placements, [](const Placement& placement) {
          return int64_t{placement.resized.width} * placement.resized.height > 200'000;
        })) {
      continue;
    }
    ++compared;
    const auto [batch, channels, size, type, layout] = test.tensor.shape;
    Bytes expected = test.tensor.block;
    for (int64_t i = 0; i < batch; ++i) {
      const auto& [source, resized, content] = fused.placements[i];
      const TestImage cropped = ConvertAndCrop(device(), test.images[i], source, options.channels);
      const Bytes pixels = Resized(device(), cropped, resized.size(), options.interpolation);
      for (int32_t y = 0; y < size.height; ++y) {
        for (int32_t x = 0; x < size.width; ++x) {
          const bool inside = x >= content.x && x < content.x + content.width && y >= content.y &&
                              y < content.y + content.height;
          const int64_t pixel = int64_t{y - resized.y} * resized.width + x - resized.x;
          for (int c = 0; c < channels; ++c) {
            double value = inside
                               ? ValueAt(&pixels.at((pixel * channels + c) * SizeOf(cropped.type)),
                                         cropped.type)
                               : options.fill[c];
            if (inside || options.fill_mode == FillMode::kPixel) {
              value = Normalized(value, options.normalization, c, options.normalization.mean[c]);
            }
            SetValue(&expected[test.tensor.Offset(i, c, x, y)], type, value);
          }
        }
      }
    }
    ASSERT_TRUE(test.tensor.Same(fused.block, expected)) << test.description;
  }
}

}  // namespace
}  // namespace twincv::test
