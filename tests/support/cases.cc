#include "tests/support/cases.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "common/errors.h"
#include "common/math/saturate.h"
#include "common/pixel_format.h"

namespace twincv::test {
namespace {

using enum PixelFormat;
using internal::Concat;

constexpr uint8_t kCanary = 0xA5;

// The values of a row, and the rows, of each plane.
std::vector<Size> PlaneSizes(Size size, PixelFormat format) {
  const auto [width, height] = size;
  const Size half = {(width + 1) / 2, (height + 1) / 2};
  if (format == kRgbPlanar || format == kBgrPlanar) return {size, size, size};
  if (format == kI420 || format == kYv12 || format == kI010) return {size, half, half};
  if (format == kI422 || format == kI210) return {size, {half.width, height}, {half.width, height}};
  if (format == kI444 || format == kI410) return {size, size, size};
  if (format == kYuyv || format == kUyvy) return {{4 * half.width, height}};
  if (IsYuv(format)) return {size, {2 * half.width, half.height}};
  return {{width * PackedChannels(format), height}};
}

Fit RandomFit(Random& random, Size source) {
  switch (random.Between(0, 6)) {
    case 6:
      return ShortSide{random.Between(1, 90), random.Between(1, 200),
                       static_cast<SideRounding>(random.Between(0, 5))};
    case 0:
      return Stretch{random.AnySize()};
    case 1:
      return Letterbox{random.AnySize(),
                       random.Pick({Anchor::kCenter, Anchor::kTopLeft}),
                       random.Pick({0, 0, 4, 32}),
                       !random.OneIn(3),
                       static_cast<SideRounding>(random.Between(0, 5)),
                       false,
                       random.OneIn(5)};
    case 2:
      return ShortSideCrop{
          random.Side(), random.AnySize(),
          random.Pick({CropRounding::kHalfToEven, CropRounding::kFloor, CropRounding::kTruncate})};
    case 3: {
      // Whole ratios, which make whole taps in one direction or both.
      const auto shrink = [&](int32_t side) {
        return std::max(side / random.Pick({1, 1, 2, 3}), 1);
      };
      return Stretch{{shrink(source.width), shrink(source.height)}};
    }
    default: {
      ExplicitFit fit;
      if (!random.OneIn(4)) fit.resized = random.AnySize();
      if (!random.OneIn(3)) {
        fit.crop = {random.Between(-9, 20), random.Between(-9, 20), random.Side(), random.Side()};
      }
      if (!random.OneIn(3)) {
        fit.padding = {random.Pick({0, 1, 7, 150}), random.Pick({0, 1, 5, 40}),
                       random.Between(0, 9), random.Between(0, 9)};
      }
      return fit;
    }
  }
}

// Whole multiples of `unit`.
ChannelValues RandomValues(Random& random, int channels, int32_t lowest, int32_t highest,
                           float unit) {
  std::vector<float> list(random.OneIn(2) ? 1 : channels);
  for (float& value : list) value = static_cast<float>(random.Between(lowest, highest)) * unit;
  return ChannelValues(list);
}

Normalization RandomNormalization(Random& random, int channels) {
  const auto values = [&](int32_t lowest, int32_t highest, float unit) {
    return RandomValues(random, channels, lowest, highest, unit);
  };
  switch (random.Between(0, 6)) {
    case 0:
    case 1:
      return {};
    case 2:
      return {.before = Scaling::Divide({255})};
    case 3:
      return {Scaling::Divide({255}), values(0, 1000, 0.001f),
              Scaling::Divide(values(100, 400, 0.001f))};
    case 4:  // Spans the range of every type, with both signs and many ties.
      return {.mean = values(0, 510, 0.5f), .after = Scaling::Multiply(values(-1200, 1200, 0.5f))};
    case 5:  // Subnormal in float16.
      return {Scaling::Multiply(values(1, 999, 1e-9f)), values(0, 9, 1e-6f), Scaling::Divide({-3})};
    default:  // The reciprocal is subnormal, so only a true division is exact.
      return {.before = Scaling::Divide(values(100, 300, 1e36f))};
  }
}

}  // namespace

int32_t Random::Between(int32_t lowest, int32_t highest) {
  const uint64_t count = int64_t{highest} - lowest + 1;
  uint64_t bits = choices_.empty() ? engine_() : 0;
  for (uint64_t left = count - 1; left != 0 && !choices_.empty(); left >>= 8) {
    bits = bits << 8 | choices_.front();
    choices_ = choices_.subspan(1);
  }
  return static_cast<int32_t>(lowest + static_cast<int64_t>(bits % count));
}

Bytes Random::Noise(size_t count) {
  Bytes bytes(count);
  // Some images are all extremes, which find overflows.
  const bool extremes = OneIn(6);
  uint64_t bits = 0;
  for (size_t i = 0; i < count; ++i, bits >>= 8) {
    if (i % 8 == 0) bits = engine_();
    bytes[i] = extremes ? ((bits & 3) == 0 ? 0 : 255) : static_cast<uint8_t>(bits);
  }
  return bytes;
}

Bytes Random::Values(size_t count, DataType type) {
  Bytes bytes = Noise(count * SizeOf(type));
  if ((!internal::IsFloat(type) && type != DataType::kI32) || OneIn(4)) return bytes;
  internal::VisitType(type, [&]<typename T>(T) {
    for (size_t i = 0; i < bytes.size(); i += sizeof(T)) {
      const float value = static_cast<float>(bytes[i] * 256 + bytes[i + 1] - 9000) / 200;
      internal::Store(internal::Saturate<T>(value), &bytes[i]);
    }
  });
  return bytes;
}

DataType Random::TypeFor(PixelFormat format) {
  using enum DataType;
  if (internal::HasTenBits(format)) return kU16;
  return IsYuv(format) || !OneIn(3) ? kU8 : Pick({kU16, kI16, kF16, kF32});
}

Normalization Random::AnyNormalization(int channels) {
  return RandomNormalization(*this, channels);
}

int32_t Random::Side() {
  const int32_t side = Between(1, Pick({2, 8, 40, 40, 140, 300}));
  return OneIn(3) ? (side + 3) / 4 * 4 : side;
}

int PackedChannels(PixelFormat format) {
  return format == kGray                      ? 1
         : format == kGrayAlpha               ? 2
         : format == kRgba || format == kBgra ? 4
                                              : 3;
}

bool IsYuv(PixelFormat format) {
  return internal::Describe(format).model == internal::ColorModel::kYuv;
}

TestImage TestImage::Dense(Size size, PixelFormat format, const Bytes& bytes, DataType type) {
  TestImage image = {size, format, {}, type};
  auto next = bytes.begin();
  for (const auto [values, rows] : PlaneSizes(size, format)) {
    const int64_t row_bytes = int64_t{values} * SizeOf(type);
    if (bytes.end() - next < row_bytes * rows)
      throw std::length_error("too few bytes for the image");
    image.planes.push_back({Bytes(next, next + row_bytes * rows), 0, row_bytes});
    next += row_bytes * rows;
  }
  return image;
}

TestImage TestImage::Blank(Size size, PixelFormat format, DataType type) {
  return Dense(size, format, Bytes(ImageBytes(size, format, type), kCanary), type);
}

TestImage TestImage::Noise(Random& random, Size size, PixelFormat format, DataType type) {
  TestImage image = {size, format, {}, type};
  for (const auto [values, rows] : PlaneSizes(size, format)) {
    const int32_t row_bytes = values * SizeOf(type);
    const int64_t pitch =
        random.Pick({row_bytes, (row_bytes + 3) / 4 * 4, row_bytes + random.Between(1, 9)});
    const int64_t lead = random.Pick({0, 0, 0, 1, 2, 3});
    const bool flipped = random.OneIn(5);
    Bytes block = random.Noise(lead + (rows - 1) * pitch + row_bytes);
    if (type != DataType::kU8) {
      const Bytes dense = random.Values(int64_t{values} * rows, type);
      for (int64_t y = 0; y < rows; ++y)
        std::memcpy(&block[lead + y * pitch], &dense[y * row_bytes], row_bytes);
    }
    image.planes.push_back(
        {std::move(block), lead + (flipped ? (rows - 1) * pitch : 0), flipped ? -pitch : pitch});
  }
  return image;
}

MutableImageView TestImage::Upload(Device& device) const {
  MutableImageView view = {size, format, type, device.memory(), {}, yuv};
  for (size_t p = 0; p < planes.size(); ++p) {
    view.planes[p] = {device.Upload(planes[p].block) + planes[p].top, planes[p].pitch};
  }
  return view;
}

Bytes TestImage::Download(Device& device, const MutableImageView& view) const {
  Bytes all;
  for (size_t p = 0; p < planes.size(); ++p) {
    const Bytes block = device.Download(static_cast<uint8_t*>(view.planes[p].data) - planes[p].top,
                                        planes[p].block.size());
    all.insert(all.end(), block.begin(), block.end());
  }
  return all;
}

TestTensor TestTensor::Dense(const TensorShape& shape) {
  const int64_t planes = shape.layout == Layout::kNchw ? shape.channels : 1;
  const int64_t image = shape.bytes() / shape.batch;
  return {shape,          0,     image / planes / shape.size.height,
          image / planes, image, Bytes(shape.bytes(), kCanary)};
}

TestTensor TestTensor::Padded(Random& random, const TensorShape& shape) {
  TestTensor tensor = Dense(shape);
  if (random.OneIn(2)) return tensor;
  const int64_t unit = random.Pick({1, SizeOf(shape.type), 16});
  const int64_t planes = shape.layout == Layout::kNchw ? shape.channels : 1;
  tensor.first = unit * random.Between(0, 3);
  int64_t bytes = tensor.row_pitch;
  for (auto [pitch, count] : {std::pair{&tensor.row_pitch, int64_t{shape.size.height}},
                              {&tensor.plane_pitch, planes},
                              {&tensor.image_pitch, shape.batch}}) {
    *pitch = bytes + unit * random.Between(0, 3);
    bytes += (count - 1) * *pitch;
    if (random.OneIn(6)) {
      tensor.first += (count - 1) * *pitch;
      *pitch = -*pitch;
    }
  }
  tensor.block.assign(bytes + 3 * unit, kCanary);
  return tensor;
}

int64_t TestTensor::Offset(int64_t image, int channel, int32_t x, int32_t y) const {
  const int64_t value = SizeOf(shape.type);
  return first + image * image_pitch + y * row_pitch +
         (shape.layout == Layout::kNchw ? channel * plane_pitch + x * value
                                        : (x * shape.channels + channel) * value);
}

TensorView TestTensor::Upload(Device& device) const {
  return {
      device.Upload(block) + first, shape, device.memory(), row_pitch, plane_pitch, image_pitch};
}

Bytes TestTensor::Download(Device& device, const TensorView& view) const {
  return device.Download(static_cast<uint8_t*>(view.data) - first, block.size());
}

testing::AssertionResult TestTensor::Same(const Bytes& actual, const Bytes& expected) const {
  if (actual == expected) return testing::AssertionSuccess();
  const int64_t pixels = int64_t{shape.size.width} * shape.size.height;
  for (int64_t i = 0; i < shape.batch * pixels * shape.channels; ++i) {
    const int64_t image = i / shape.channels / pixels;
    const auto pixel = static_cast<int32_t>(i / shape.channels % pixels);
    const auto channel = static_cast<int>(i % shape.channels);
    const int32_t x = pixel % shape.size.width;
    const int32_t y = pixel / shape.size.width;
    uint32_t got = 0;
    uint32_t wanted = 0;
    std::memcpy(&got, &actual[Offset(image, channel, x, y)], SizeOf(shape.type));
    std::memcpy(&wanted, &expected[Offset(image, channel, x, y)], SizeOf(shape.type));
    if (got != wanted) {
      return testing::AssertionFailure()
             << Concat("image ", image, ", pixel (", x, ", ", y, "), channel ", channel,
                       " has bits ", got, ", not ", wanted);
    }
  }
  return SameBytes(actual, expected) << ", outside the tensor";
}

std::vector<ImageView> UploadAll(Device& device, const std::vector<TestImage>& images) {
  std::vector<ImageView> views;
  views.reserve(images.size());
  for (const TestImage& image : images) views.push_back(image.Upload(device));
  return views;
}

PreprocessCase MakeCase(const PreprocessOptions& options, std::vector<TestImage> images) {
  const Result<Preprocess> plan = Preprocess::Create(options);
  Require(plan.status());
  std::vector<ImageView> sizes(images.size());
  std::string description;
  for (size_t i = 0; i < images.size(); ++i) {
    sizes[i].size = images[i].size;
    if (i < 4)
      description += Concat(images[i].format, ' ', images[i].type, ' ', images[i].size, ", ");
  }
  const Result<TensorShape> shape = plan->OutputShape(sizes);
  Require(shape.status());
  description += Concat(options.interpolation, " to ", options.channels, ' ', *shape);
  return {plan->options(), *plan, std::move(images), TestTensor::Dense(*shape), description};
}

PreprocessCase RandomPreprocessCase(int index, bool any_values) {
  Random random(index);
  const PixelFormat format =
      random.OneIn(3) ? random.Pick({kGray, kBgr, kRgba}) : random.AnyFormat();
  const DataType type = random.TypeFor(format);
  const YuvEncoding encoding = random.AnyEncoding();
  const bool mixed = random.OneIn(4);
  std::vector<TestImage> images(random.Pick({1, 1, 2, 5}));
  Size smallest = {kMaxSide, kMaxSide};
  for (TestImage& image : images) {
    Size size = random.AnySize();
    if (random.OneIn(5)) size = {size.width * 3, size.height * random.Pick({1, 3})};
    if (random.OneIn(25)) size = {random.Between(1, 3), random.Between(301, 900)};
    const PixelFormat own = mixed ? random.AnyFormat() : format;
    image = TestImage::Noise(random, size, own, mixed ? random.TypeFor(own) : type);
    image.yuv = encoding;
    smallest = {std::min(smallest.width, size.width), std::min(smallest.height, size.height)};
  }

  PreprocessOptions options;
  Size source = images[0].size;
  if (random.OneIn(3)) {
    source = {random.Between(1, smallest.width), random.Between(1, smallest.height)};
    options.geometry.source = {random.Between(0, smallest.width - source.width),
                               random.Between(0, smallest.height - source.height), source.width,
                               source.height};
  }
  options.geometry.fit = RandomFit(random, source);
  options.interpolation = random.OneIn(4) ? Interpolation::kLinear : random.AnyInterpolation();
  options.fill_mode = random.OneIn(4) ? FillMode::kOutput : FillMode::kPixel;
  options.channels = random.Pick({kRgb, kRgb, kBgr, kGray});
  options.fill = RandomValues(random, PackedChannels(options.channels), 0, 255, 1);
  options.normalization = RandomNormalization(random, PackedChannels(options.channels));
  options.type = random.OneIn(2) ? random.Pick({DataType::kU8, DataType::kF32}) : random.AnyType();
  options.layout = random.Pick({Layout::kNchw, Layout::kNhwc});

  options.geometry.pad_to_multiple = random.Pick({0, 0, 0, 8});
  std::vector<float> table(256);
  if (any_values && options.interpolation >= Interpolation::kTorchFloatBilinear &&
      random.OneIn(2)) {
    options.resize_on = static_cast<ResizeOn>(random.Between(1, 3));
  } else if (any_values && !mixed && type == DataType::kU8 && random.OneIn(8)) {
    for (float& value : table) value = static_cast<float>(random.Between(-2000, 3000)) / 8;
    options.normalization = {};
    if (random.OneIn(2)) options.table = table;
    if (!internal::IsFloat(options.type))
      options.quantization = {static_cast<float>(random.Between(1, 99)) / 30,
                              random.Between(-99, 99)};
  }

  PreprocessCase test = MakeCase(options, std::move(images));
  test.tensor = TestTensor::Padded(random, test.tensor.shape);
  test.description = Concat("--seed=", GetFlags().seed, ", case ", index, ": ", test.description);
  return test;
}

Outcome RunOn(Device& device, const PreprocessCase& test) {
  const TensorView tensor = test.tensor.Upload(device);
  std::vector<Placement> placements(test.images.size());
  Require(test.plan.Run(device.context(), UploadAll(device, test.images), tensor, placements));
  Outcome outcome = {test.tensor.Download(device, tensor), placements};
  device.FreeAll();
  return outcome;
}

std::vector<Bytes> RunPairs(Device& device, const std::vector<TestImage>& sources,
                            const std::vector<TestImage>& destinations,
                            const PairOperation& operation) {
  std::vector<MutableImageView> views;
  views.reserve(destinations.size());
  for (const TestImage& image : destinations) views.push_back(image.Upload(device));
  Require(operation(device.context(), UploadAll(device, sources), views));
  std::vector<Bytes> blocks(views.size());
  for (size_t i = 0; i < views.size(); ++i) blocks[i] = destinations[i].Download(device, views[i]);
  device.FreeAll();
  return blocks;
}

Outcome RunOnReference(const PreprocessCase& test) {
  Device reference(Context::Reference());
  return RunOn(reference, test);
}

Bytes Converted(Device& device, const TestImage& source, PixelFormat format, DataType type,
                YuvEncoding yuv, const ColorOptions& options) {
  TestImage blank = TestImage::Blank(source.size, format, type);
  blank.yuv = yuv;
  const MutableImageView destination = blank.Upload(device);
  Require(ConvertColor(device.context(), source.Upload(device), destination, options));
  return blank.Download(device, destination);
}

Bytes Resized(Device& device, const TestImage& source, Size size, Interpolation interpolation) {
  const TestImage blank = TestImage::Blank(size, source.format, source.type);
  const MutableImageView destination = blank.Upload(device);
  Require(Resize(device.context(), source.Upload(device), destination, {interpolation}));
  return blank.Download(device, destination);
}

}  // namespace twincv::test
