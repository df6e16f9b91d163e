// Seeded images, options and tensors, awkward in all the ways that real ones are.
#ifndef TWINCV_TESTS_SUPPORT_CASES_H_
#define TWINCV_TESTS_SUPPORT_CASES_H_

#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "common/pixel_format.h"
#include "tests/support/backends.h"

namespace twincv::test {

// The same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t stream) : engine_(GetFlags().seed * 1000003 + stream) {}
  // A fuzzer's bytes make every choice but those of noise, until they run out.
  explicit Random(std::span<const uint8_t> choices) : Random(0) { choices_ = choices; }

  int32_t Between(int32_t lowest, int32_t highest);
  bool OneIn(int32_t n) { return Between(1, n) == 1; }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, static_cast<int32_t>(choices.size()) - 1)];
  }
  Bytes Noise(size_t count);
  // Floats are mostly of a moderate size, and in some runs have any bits.
  Bytes Values(size_t count, DataType type);
  Interpolation AnyInterpolation() {
    return static_cast<Interpolation>(
        Between(0, static_cast<int>(Interpolation::kTorchFloatBicubicNoAntialias)));
  }
  PixelFormat AnyFormat() {
    return static_cast<PixelFormat>(Between(0, static_cast<int>(PixelFormat::kI410)));
  }
  DataType AnyType() { return static_cast<DataType>(Between(0, static_cast<int>(DataType::kF32))); }
  DataType TypeFor(PixelFormat format);  // Mostly 8 bits.
  YuvEncoding AnyEncoding() {
    return {static_cast<YuvMatrix>(Between(0, 2)), static_cast<YuvRange>(Between(0, 1)),
            static_cast<YuvConverter>(Between(0, 1))};
  }
  Normalization AnyNormalization(int channels);
  // Mostly small, at times a few tiles or vectors wide.
  int32_t Side();
  Size AnySize() { return {Side(), Side()}; }

 private:
  std::mt19937_64 engine_;
  std::span<const uint8_t> choices_;
};

// An image on the host, with each plane in a block that ends where its last row does.
struct TestImage {
  struct Plane {
    Bytes block;
    int64_t top = 0;  // Where the top row starts in the block.
    int64_t pitch = 0;

    uint8_t At(int64_t offset, int64_t row) const { return block[top + row * pitch + offset]; }
  };

  Size size;
  PixelFormat format = PixelFormat::kGray;
  std::vector<Plane> planes;
  DataType type = DataType::kU8;
  YuvEncoding yuv = {};

  static TestImage Dense(Size size, PixelFormat format, const Bytes& bytes,
                         DataType type = DataType::kU8);
  static TestImage Blank(Size size, PixelFormat format, DataType type = DataType::kU8);
  // Noise, with pitches of any alignment and either sign.
  static TestImage Noise(Random& random, Size size, PixelFormat format,
                         DataType type = DataType::kU8);
  MutableImageView Upload(Device& device) const;
  // The blocks of a view that Upload returned, one after another.
  Bytes Download(Device& device, const MutableImageView& view) const;
};

int PackedChannels(PixelFormat format);
bool IsYuv(PixelFormat format);

// Where a tensor lies in a block, whose other bytes must keep their values.
struct TestTensor {
  TensorShape shape;
  int64_t first = 0;
  int64_t row_pitch = 0;
  int64_t plane_pitch = 0;
  int64_t image_pitch = 0;
  Bytes block;

  static TestTensor Dense(const TensorShape& shape);
  static TestTensor Padded(Random& random, const TensorShape& shape);

  int64_t Offset(int64_t image, int channel, int32_t x, int32_t y) const;
  TensorView Upload(Device& device) const;
  Bytes Download(Device& device, const TensorView& view) const;
  // Names the first value that differs between two blocks.
  testing::AssertionResult Same(const Bytes& actual, const Bytes& expected) const;
};

struct PreprocessCase {
  PreprocessOptions options;
  Preprocess plan;
  std::vector<TestImage> images;
  TestTensor tensor;
  std::string description;  // With what repeats it.
};

// With `any_values`, it may have a table, a quantisation or resize_on, which suit only its own
// images and interpolation.
PreprocessCase RandomPreprocessCase(int index, bool any_values = false);
// For chosen options and images, with a dense tensor.
PreprocessCase MakeCase(const PreprocessOptions& options, std::vector<TestImage> images);

std::vector<ImageView> UploadAll(Device& device, const std::vector<TestImage>& images);

struct Outcome {
  Bytes block;
  std::vector<Placement> placements;
};

// Both throw if the call fails.
Outcome RunOn(Device& device, const PreprocessCase& test);
Outcome RunOnReference(const PreprocessCase& test);

// Runs an operation on pairs of images, and returns the destinations' blocks.
using PairOperation = std::function<Status(Context&, const ImageBatch&, const MutableImageBatch&)>;
std::vector<Bytes> RunPairs(Device& device, const std::vector<TestImage>& sources,
                            const std::vector<TestImage>& destinations,
                            const PairOperation& operation);

// These two make a dense image.
Bytes Converted(Device& device, const TestImage& source, PixelFormat format,
                DataType type = DataType::kU8, YuvEncoding yuv = {},
                const ColorOptions& options = {});
Bytes Resized(Device& device, const TestImage& source, Size size, Interpolation interpolation);

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_CASES_H_
