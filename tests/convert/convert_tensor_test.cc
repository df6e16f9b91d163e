// Conversion of tensors, against a model that moves one value at a time.

#include <algorithm>

#include "common/errors.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/values.h"

namespace twincv::test {
namespace {

using enum DataType;
using enum Layout;

// Calls `function(image, channel, x, y)`.
template <typename Function>
void ForEachValue(const TensorShape& shape, int64_t count, const Function& function) {
  for (int64_t i = 0; i < count * shape.channels; ++i) {
    for (int32_t y = 0; y < shape.size.height; ++y) {
      for (int32_t x = 0; x < shape.size.width; ++x)
        function(i / shape.channels, static_cast<int>(i % shape.channels), x, y);
    }
  }
}

TestTensor NoiseTensor(Random& random, const TensorShape& shape) {
  TestTensor tensor = TestTensor::Padded(random, shape);
  const int size = SizeOf(shape.type);
  const Bytes values = random.Values(shape.bytes() / size, shape.type);
  const uint8_t* next = values.data();
  ForEachValue(shape, shape.batch, [&](int64_t image, int c, int32_t x, int32_t y) {
    std::copy_n(std::exchange(next, next + size), size,
                &tensor.block[tensor.Offset(image, c, x, y)]);
  });
  return tensor;
}

struct TensorCase {
  TestTensor source;
  TestTensor destination;
  std::optional<TestTensor> means;
  TensorOptions options;
  bool normalizes = false;
};

TensorCase RandomTensorCase(Random& random) {
  TensorCase test;
  TensorOptions& options = test.options;
  const Size size = random.OneIn(25) ? Size{random.Between(2000, 2300), 2}
                                     : Size{random.Side(), random.Between(1, 40)};
  const TensorShape from = {random.Between(1, 3), random.Pick({1, 2, 3, 3, 4, 5, 9}), size,
                            random.OneIn(3) ? kU8 : random.AnyType(), random.Pick({kNchw, kNhwc})};
  TensorShape to = {from.batch, from.channels, size, random.OneIn(4) ? from.type : random.AnyType(),
                    random.Pick({kNchw, kNhwc})};
  if (random.OneIn(3)) {
    to.batch = random.Between(1, 4);
    options.count = random.Between(0, static_cast<int32_t>(std::min(from.batch, to.batch)));
  }
  if (random.OneIn(3)) {
    to.size = {random.Between(1, size.width), random.Between(1, size.height)};
    options.crop = {random.Between(0, size.width - to.size.width),
                    random.Between(0, size.height - to.size.height), to.size.width, to.size.height};
  }
  if (random.OneIn(3)) {
    options.first_channel = random.Between(0, from.channels - 1);
    to.channels = random.Between(1, from.channels - *options.first_channel);
  }
  if (random.OneIn(3)) {
    to.channels = random.Between(1, 4);
    for (int32_t& channel : options.order.emplace())
      channel = random.Between(0, from.channels - 1 - options.first_channel.value_or(0));
  }
  options.normalization = random.AnyNormalization(to.channels > 4 ? 1 : to.channels);
  if (to.channels <= 4 && random.OneIn(5)) {
    options.normalization.mean = {0};
    test.means = NoiseTensor(random, {1, to.channels, to.size, kF32, to.layout});
  }
  const auto& [before, mean, after] = options.normalization;
  for (int c = 0; c < to.channels; ++c)
    test.normalizes |= test.means || before.values[c] != 1 || mean[c] != 0 || after.values[c] != 1;
  test.source = NoiseTensor(random, from);
  test.destination = TestTensor::Padded(random, to);
  return test;
}

Bytes Model(const TensorCase& test) {
  const Rect crop = test.options.crop.value_or(Rect{});
  Bytes expected = test.destination.block;
  ForEachValue(test.destination.shape, test.options.count.value_or(test.source.shape.batch),
               [&](int64_t image, int c, int32_t x, int32_t y) {
                 const int from = test.options.first_channel.value_or(0) +
                                  (test.options.order ? (*test.options.order)[c] : c);
                 double value = ValueAt(
                     &test.source.block[test.source.Offset(image, from, crop.x + x, crop.y + y)],
                     test.source.shape.type);
                 const Normalization& normalization = test.options.normalization;
                 const double mean =
                     test.means ? ValueAt(&test.means->block[test.means->Offset(0, c, x, y)], kF32)
                                : normalization.mean[c];
                 if (test.normalizes)
                   value = Normalized(value, normalization, c, static_cast<float>(mean));
                 SetValue(&expected[test.destination.Offset(image, c, x, y)],
                          test.destination.shape.type, value);
               });
  return expected;
}

using TensorTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(TensorTest, AllBackends());

TEST_P(TensorTest, EqualsTheModel) {
  for (int index = 0; index < Cases(900); ++index) {
    Random random(index);
    TensorCase test = RandomTensorCase(random);
    if (test.means) test.options.mean_image = test.means->Upload(device());
    const TensorView destination = test.destination.Upload(device());
    ASSERT_OK(ConvertTensor(context(), test.source.Upload(device()), destination, test.options));
    ASSERT_TRUE(
        test.destination.Same(test.destination.Download(device(), destination), Model(test)))
        << internal::Concat("--seed=", GetFlags().seed, ", case ", index, ": ", test.source.shape,
                            " to ", destination.shape);
    device().FreeAll();
  }
}

// The commonest conversion has kernels of its own. A channel may be taken twice, or not at all.
TEST_P(TensorTest, AnyThreeChannelsBecomePlanes) {
  for (int index = 0; index < Cases(200); ++index) {
    Random random(index);
    const Size size = {random.OneIn(8) ? random.Between(2040, 2200) : random.Side(), 2};
    const int32_t channels = random.Pick({3, 3, 4});
    TensorCase test = {
        NoiseTensor(random, {1, channels, size, random.Pick({kU8, kU8, kF32, kF32, kU16}), kNhwc}),
        TestTensor::Padded(random, {1, 3, size, random.Pick({kF32, kF16, kBF16}), kNchw}),
        {},
        {.normalization = Normalization::MeanStd({0.485f, 0.456f, 0.406f}, {0.229f, 0.224f, 3})},
        true};
    for (int32_t& channel : test.options.order.emplace()) channel = random.Between(0, channels - 1);
    const TensorView destination = test.destination.Upload(device());
    ASSERT_OK(ConvertTensor(context(), test.source.Upload(device()), destination, test.options));
    ASSERT_TRUE(
        test.destination.Same(test.destination.Download(device(), destination), Model(test)))
        << internal::Concat("case ", index, ": ", test.source.shape, " to ", destination.shape);
    device().FreeAll();
  }
}

TEST_P(TensorTest, NormalisesInPlace) {
  for (int index = 0; index < Cases(100); ++index) {
    Random random(index);
    const TensorShape shape = {2, random.Between(1, 6), random.AnySize(), random.AnyType(),
                               random.Pick({kNchw, kNhwc})};
    const TestTensor tensor = NoiseTensor(random, shape);
    const TensorCase test = {
        tensor, tensor, {}, {.normalization = Normalization::MeanStd({0.25f}, {3}, 0.5f)}, true};
    const TensorView view = tensor.Upload(device());
    ASSERT_OK(ConvertTensor(context(), view, view, test.options));
    ASSERT_TRUE(tensor.Same(tensor.Download(device(), view), Model(test)))
        << internal::Concat(shape);
    device().FreeAll();
  }
}

TEST_P(TensorTest, EveryHalfWidensExactly) {
  for (const DataType type : {kF16, kBF16}) {
    TensorCase test = {TestTensor::Dense({1, 1, {256, 256}, type}),
                       TestTensor::Dense({1, 1, {256, 256}, kF32}),
                       {},
                       {}};
    for (size_t i = 0; i < test.source.block.size(); ++i)
      test.source.block[i] = i % 2 == 0 ? i / 2 : i / 512;
    const TensorView destination = test.destination.Upload(device());
    ASSERT_OK(ConvertTensor(context(), test.source.Upload(device()), destination));
    EXPECT_TRUE(
        test.destination.Same(test.destination.Download(device(), destination), Model(test)));
  }
}

TEST_P(TensorTest, BadArgumentsAreNamedAndChangeNothing) {
  const TestTensor layout = TestTensor::Dense({2, 3, {4, 4}, kU8});
  const TensorView source = layout.Upload(device());
  const TensorView destination = layout.Upload(device());
  TensorView narrow = destination;
  narrow.shape.channels = 1;
  const std::tuple<TensorView, TensorOptions, const char*> cases[] = {
      {destination, {.count = 3}, "count is 3; expected 0 to 2"},
      {destination, {.crop = Rect{1, 0, 4, 4}}, "crop is 4x4 at (1, 0)"},
      {destination, {.crop = Rect{0, 0, 2, 2}}, "destination.shape.size is 4x4; expected 2x2"},
      {destination, {.first_channel = 1}, "first_channel is 1 for 3 channels"},
      {destination, {.order = {{0, 1, 3}}}, "order holds 3"},
      {destination, {.normalization = Normalization::MeanStd({0}, {0})}, "divides by 0"},
      {destination,
       {.mean_image = source},
       "mean_image.shape is uint8 nchw (2, 3, 4, 4); expected float32"},
      {narrow, {}, "destination has 1 channels; expected 3"},
      {narrow, {.first_channel = 0, .normalization = {.mean = {1, 2, 3}}}, "mean has 3 values"},
      {source, {.order = {{2, 1, 0}}}, "destination overlaps source"},
  };
  for (const auto& [to, options, message] : cases) {
    const Status status = ConvertTensor(context(), source, to, options);
    EXPECT_NE(status.message().find(message), std::string::npos) << status.message();
    EXPECT_EQ(layout.Download(device(), destination), layout.block);
  }
}

}  // namespace
}  // namespace twincv::test
