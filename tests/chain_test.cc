// The fused pass against its steps done one by one, with a whole image between each two.

#include <algorithm>
#include <cstring>

#include "common/saturate.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

// Written out again from the manual, so that a slip in common/ shows.
Bytes ConvertPixel(const TestImage& image, int32_t x, int32_t y, PixelFormat to) {
  const auto byte = [](int value) { return static_cast<uint8_t>(std::clamp(value, 0, 255)); };
  const TestImage::Plane& first = image.planes[0];
  Bytes rgb;
  if (image.format == kNv12 || image.format == kNv21) {
    if (to == kGray) return {first.At(x, y)};
    const int luma = std::max(first.At(x, y) - 16, 0) * 1220542 + (1 << 19);
    const int u = image.planes[1].At(x / 2 * 2 + (image.format == kNv21), y / 2) - 128;
    const int v = image.planes[1].At(x / 2 * 2 + (image.format == kNv12), y / 2) - 128;
    rgb = {byte((luma + 1673527 * v) >> 20), byte((luma - 852492 * v - 409993 * u) >> 20),
           byte((luma + 2116026 * u) >> 20)};
  } else {
    const int step = PackedChannels(image.format);
    for (int c = 0; c < 3; ++c) rgb.push_back(first.At(x * step + (step == 1 ? 0 : c), y));
    if (image.format == kBgr || image.format == kBgra) std::swap(rgb[0], rgb[2]);
  }
  if (to == kGray) return {byte((rgb[0] * 9798 + rgb[1] * 19235 + rgb[2] * 3735 + 16384) >> 15)};
  if (to == kBgr) std::swap(rgb[0], rgb[2]);
  return rgb;
}

TestImage ConvertAndCrop(const TestImage& image, const Rect& crop, PixelFormat to) {
  Bytes bytes;
  for (int32_t y = crop.y; y < crop.y + crop.height; ++y) {
    for (int32_t x = crop.x; x < crop.x + crop.width; ++x) {
      for (const uint8_t value : ConvertPixel(image, x, y, to)) bytes.push_back(value);
    }
  }
  return TestImage::Dense(crop.size(), to, bytes);
}

float Scale(float x, const Scaling& scaling, int channel) {
  const float by = scaling.values[channel];
  return scaling.operation == Scaling::Operation::kDivide ? x / by : x * by;
}

void Normalize(float x, const PreprocessOptions& options, int channel, uint8_t* out) {
  const auto& [before, mean, after] = options.normalization;
  const float y = Scale(Scale(x, before, channel) - mean[channel], after, channel);
  const auto store = [&](auto value) { std::memcpy(out, &value, sizeof(value)); };
  if (options.type == DataType::kF32) store(y);
  if (options.type == DataType::kF16) store(internal::Saturate<internal::Float16>(y));
  if (options.type == DataType::kBF16) store(internal::Saturate<internal::BFloat16>(y));
  if (options.type == DataType::kU8) store(internal::Saturate<uint8_t>(y));
}

using ChainTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(ChainTest, AllBackends());

TEST_P(ChainTest, FusedEqualsUnfused) {
  for (int index = 0, compared = 0; compared < 120; ++index) {
    const PreprocessCase test = RandomPreprocessCase(index);
    const Outcome fused = RunOn(device(), test);
    // The chain has to make the whole of a narrow image's long side.
    if (std::ranges::any_of(fused.placements, [](const Placement& placement) {
          return int64_t{placement.resized.width} * placement.resized.height > 1'000'000;
        })) {
      continue;
    }
    ++compared;
    const auto [batch, channels, size, type, layout] = test.tensor.shape;
    Bytes expected = test.tensor.block;
    for (int64_t i = 0; i < batch; ++i) {
      const auto& [source, resized, content] = fused.placements[i];
      const Bytes pixels =
          Resized(device(), ConvertAndCrop(test.images[i], source, test.options.channels),
                  resized.size(), test.options.interpolation);
      for (int32_t y = 0; y < size.height; ++y) {
        for (int32_t x = 0; x < size.width; ++x) {
          const bool inside = x >= content.x && x < content.x + content.width && y >= content.y &&
                              y < content.y + content.height;
          const int64_t pixel = int64_t{y - resized.y} * resized.width + x - resized.x;
          for (int c = 0; c < channels; ++c) {
            const float value =
                inside ? static_cast<float>(pixels.at(pixel * channels + c)) : test.options.fill[c];
            Normalize(value, test.options, c, &expected[test.tensor.Offset(i, c, x, y)]);
          }
        }
      }
    }
    ASSERT_TRUE(test.tensor.Same(fused.block, expected)) << test.description;
  }
}

}  // namespace
}  // namespace twincv::test
