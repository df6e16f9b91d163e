// The forms that a batch takes all give what a list does.

#include <algorithm>
#include <cstring>

#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

using BatchTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(BatchTest, AllBackends());

TEST_P(BatchTest, AnImageIsTheSameAloneAndAmongLargerOnes) {
  Random random(0);
  const TestImage small = TestImage::Noise(random, {5, 3}, kBgr);
  const TestImage large = TestImage::Noise(random, {700, 500}, kNv12);
  const Bytes alone = RunOn(device(), MakeCase(presets::Ultralytics(64), {small})).block;
  const Bytes among =
      RunOn(device(), MakeCase(presets::Ultralytics(64), {large, large, small})).block;
  EXPECT_TRUE(SameBytes(Bytes(among.end() - std::ssize(alone), among.end()), alone));
}

TEST_P(BatchTest, StridedEqualsAList) {
  Random random(0);
  // The last count is more than a GPU's grid has layers.
  for (const auto& [count, format, size] :
       {std::tuple{3, kNv12, Size{37, 21}}, {40, kBgr, Size{36, 21}}, {70000, kRgb, Size{2, 2}}}) {
    const int64_t pitch = ImageBytes(size, format) + 1;
    const uint8_t* frames = device().Upload(random.Noise(count * pitch));
    const Result<Preprocess> plan = Preprocess::Create(presets::Ultralytics(count > 100 ? 3 : 24));
    for (const int sign : {1, -1}) {
      const uint8_t* first = frames + (sign < 0 ? (count - 1) * pitch : 0);
      const auto strided = ImageBatch::Strided(
          ImageView::Dense(first, size, format, device().memory()), count, sign * pitch);
      std::vector<ImageView> list(count);
      for (int i = 0; i < count; ++i) {
        list[i] = ImageView::Dense(first + sign * pitch * i, size, format, device().memory());
      }
      const TestTensor layout = TestTensor::Dense(*plan->OutputShape(strided));
      const TensorView from_strided = layout.Upload(device());
      const TensorView from_list = layout.Upload(device());
      std::vector<Placement> placements[2] = {std::vector<Placement>(count),
                                              std::vector<Placement>(count)};
      ASSERT_OK(plan->Run(context(), strided, from_strided, placements[0]));
      ASSERT_OK(plan->Run(context(), list, from_list, placements[1]));
      EXPECT_TRUE(layout.Same(layout.Download(device(), from_strided),
                              layout.Download(device(), from_list)));
      EXPECT_TRUE(SameBytes(BytesOf(placements[0]), BytesOf(placements[1])));
    }
  }
}

TEST_P(BatchTest, StridedResize) {
  const Memory memory = device().memory();
  const uint8_t* in = device().Upload({0, 100, 9, 100, 0, 9, 40, 40});
  uint8_t* out = device().Upload(Bytes(14, 7));
  ASSERT_OK(Resize(
      context(), ImageBatch::Strided(ImageView::Dense(in, {2, 1}, kGray, memory), 3, 3),
      MutableImageBatch::Strided(MutableImageView::Dense(out, {4, 1}, kGray, memory), 3, 5)));
  EXPECT_EQ(device().Download(out, 14),
            Bytes({0, 25, 75, 100, 7, 100, 75, 25, 0, 7, 40, 40, 40, 40}));
}

TEST_P(BatchTest, EachImageCanHaveItsOwnGeometry) {
  const ImageView image = TestImage::Dense({3, 1}, kGray, {10, 20, 30}).Upload(device());
  const Result<Preprocess> plan =
      Preprocess::Create({.channels = kGray, .fill = {5}, .type = DataType::kU8});
  const Geometry geometries[] = {{.source = Rect{1, 0, 2, 1}}, {Stretch{{4, 1}}, Rect{0, 0, 1, 1}}};
  const auto twice = ImageBatch::Strided(image, 2, 0);
  const TestTensor layout = TestTensor::Dense(*plan->OutputShape(twice, geometries));
  const TensorView tensor = layout.Upload(device());
  ASSERT_OK(plan->Run(context(), twice, geometries, tensor));
  EXPECT_EQ(layout.Download(device(), tensor), Bytes({20, 30, 5, 5, 10, 10, 10, 10}));
}

TEST_P(BatchTest, IndirectEqualsAList) {
  for (int index = 0; index < Cases(300); ++index) {
    const PreprocessCase test = RandomPreprocessCase(index, true);
    const PixelFormat format = test.images[0].format;
    if (std::ranges::any_of(test.images, [&](const TestImage& image) {
          return image.format != format || image.type != test.images[0].type;
        })) {
      continue;
    }
    const Outcome expected = RunOnReference(test);
    const Bytes placement_bytes = BytesOf(expected.placements);
    const auto* views =
        reinterpret_cast<ImageView*>(device().Upload(BytesOf(UploadAll(device(), test.images))));
    auto* placements = reinterpret_cast<Placement*>(device().Upload(Bytes(placement_bytes.size())));
    const TensorView tensor = test.tensor.Upload(device());
    const IndirectBatch batch = {views,
                                 std::ssize(test.images),
                                 format,
                                 device().memory(),
                                 test.images[0].type,
                                 test.images[0].yuv};
    ASSERT_OK(test.plan.Run(context(), batch, tensor, placements));
    ASSERT_TRUE(test.tensor.Same(test.tensor.Download(device(), tensor), expected.block))
        << test.description;
    ASSERT_TRUE(SameBytes(device().Download(placements, placement_bytes.size()), placement_bytes));
    device().FreeAll();
  }
}

TEST_P(BatchTest, InvalidIndirectViewsGivePadding) {
  const ImageView good = TestImage::Dense({1, 2}, kGray, {1, 2}).Upload(device());
  std::vector<ImageView> list(7, good);
  list[1].planes[0].data = nullptr;
  list[2].size.width = -1;
  list[3].format = kRgb;
  list[4].planes[0].pitch = 0;
  list[5].size.height = 3;  // Valid, but its output does not fit.
  list[6].memory.device = 9;
  const Result<Preprocess> plan =
      Preprocess::Create({.channels = kGray, .fill = {5}, .type = DataType::kU8});
  const TestTensor layout = TestTensor::Dense({7, 1, {1, 2}, DataType::kU8});
  const TensorView tensor = layout.Upload(device());
  auto* placements = reinterpret_cast<Placement*>(device().Upload(Bytes(7 * sizeof(Placement), 1)));
  const IndirectBatch batch = {reinterpret_cast<ImageView*>(device().Upload(BytesOf(list))), 7,
                               kGray, device().memory()};
  ASSERT_OK(plan->Run(context(), batch, tensor, placements));
  EXPECT_EQ(layout.Download(device(), tensor), Bytes({1, 2, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5}));
  EXPECT_EQ(device().Download(placements + 1, 6 * sizeof(Placement)), Bytes(6 * sizeof(Placement)));
}

TEST_P(BatchTest, AnEmptyBatchIsNoError) {
  const Result<Preprocess> plan = Preprocess::Create(presets::Ultralytics());
  const Result<TensorShape> shape = plan->OutputShape({});
  EXPECT_EQ(*shape, (TensorShape{0, 3, {640, 640}}));
  EXPECT_OK(plan->Run(context(), ImageBatch(), {nullptr, *shape, device().memory()}));
  EXPECT_OK(Resize(context(), {}, {}));
}

}  // namespace
}  // namespace twincv::test
