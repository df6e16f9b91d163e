// Crops equal a plan's result for each slice or matrix alone.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/support/warps.h"

namespace twincv::test {
namespace {

// Crops of seeded frames. The expected tensor comes from the reference, a slot at a time.
struct CropCase {
  CropCase(int index, bool by_matrix, bool hostile) : random(index) {
    const PixelFormat format = random.OneIn(2) ? PixelFormat::kBgr : random.AnyFormat();
    const DataType type = random.TypeFor(format);
    const bool many = index % 10 == 0;  // More than a launch can list.
    frames.resize(many ? 70 : random.Between(1, 3));
    for (TestImage& frame : frames)
      frame =
          TestImage::Noise(random, {random.Between(1, 90), random.Between(1, 60)}, format, type);
    const Size size = many ? Size{5, 3} : Size{random.Side(), random.Between(1, 40)};
    PreprocessOptions options = RandomPreprocessCase(index).options;
    options.geometry = {random.OneIn(2) ? Fit(Stretch{size}) : Fit(Letterbox{size})};
    if (by_matrix) {
      options.interpolation = AnyWarpFilter(random);
      options.fill_mode = FillMode::kPixel;
      warp = {static_cast<Border>(random.Between(0, 4)), random.OneIn(2)};
    }
    plan = *Preprocess::Create(options);
    const int64_t count = std::ssize(frames) * (many ? 5 : random.Between(1, 4));
    tensor = TestTensor::Padded(
        random, {count, PackedChannels(options.channels), size, options.type, options.layout});
    in_shares = random.OneIn(2);
    for (int64_t i = 0; i < count; ++i) {
      const auto frame = static_cast<int32_t>(
          in_shares ? i / (count / std::ssize(frames))
                    : random.Between(0, static_cast<int32_t>(frames.size()) - 1));
      const auto [width, height] = frames[frame].size;
      const auto x = static_cast<float>(random.Between(-20, 4 * width - 1)) / 4;
      const auto y = static_cast<float>(random.Between(-20, 4 * height - 1)) / 4;
      boxes.push_back({x, y, std::max(x, 0.0f) + static_cast<float>(random.Between(3, 200)) / 3,
                       std::max(y, 0.0f) + static_cast<float>(random.Between(3, 200)) / 3});
      matrices.push_back(AnyAffine(random, frames[frame].size, size));
      indices.push_back(frame);
      valid.push_back(!hostile || !random.OneIn(4));
      if (valid.back()) continue;
      if (!in_shares && random.OneIn(2)) {
        indices.back() = random.Pick({-1, -2, static_cast<int32_t>(frames.size()), INT32_MAX});
      } else {
        boxes.back() = random.Pick<Box>({{NAN, 0, 1, 1},
                                         {0, 0, 1, NAN},
                                         {5, 0, 1, 1},
                                         {0.2f, 0, 0.9f, 1},
                                         {-9, 0, -1, 1},
                                         {1e30f, 0, INFINITY, 1}});
        matrices.back() =
            random.Pick<Affine>({{{0}}, {{1, 0, NAN, 0, 1, 0}}, {{1, 1, 0, 1, 1, 0}}});
      }
    }
    if (hostile && !random.OneIn(3)) {
      counts.resize(in_shares ? frames.size() : 1);
      for (int32_t& each : counts)
        each = random.Between(-1, static_cast<int32_t>(count / std::ssize(counts)) + 1);
    }
  }

  Outcome Expected(bool by_matrix) const {
    Device reference(Context::Reference());
    const std::vector<ImageView> views = UploadAll(reference, frames);
    const TensorView all = tensor.Upload(reference);
    std::vector<Placement> placements(boxes.size());
    for (int64_t i = 0; i < all.shape.batch; ++i) {
      const int64_t share = all.shape.batch / std::max<int64_t>(std::ssize(counts), 1);
      if (!counts.empty() && i % share >= counts[i / share]) continue;
      TensorView slot = all;
      slot.shape.batch = 1;
      slot.data = static_cast<uint8_t*>(all.data) + i * all.image_pitch;
      Context& context = reference.context();
      if (!valid[i] && by_matrix) {
        Require(plan.WarpAffine(context, views[0], Affine{{1, 0, 1e6, 0, 1, 0}}, slot));
      } else if (!valid[i]) {
        const ImageView invalid = {};
        Require(plan.Run(context, IndirectBatch{&invalid, 1, frames[0].format, {}, frames[0].type},
                         slot));
      } else if (by_matrix) {
        Require(plan.WarpAffine(context, views[indices[i]], matrices[i], slot, warp));
      } else {
        const ImageView& frame = views[indices[i]];
        const int32_t x = std::max(static_cast<int32_t>(boxes[i].x1), 0);
        const int32_t y = std::max(static_cast<int32_t>(boxes[i].y1), 0);
        const Geometry slice[] = {
            {plan.options().geometry.fit,
             Rect{x, y, std::min(static_cast<int32_t>(boxes[i].x2), frame.size.width) - x,
                  std::min(static_cast<int32_t>(boxes[i].y2), frame.size.height) - y}}};
        Require(plan.Run(context, frame, slice, slot, {&placements[i], 1}));
      }
    }
    return {tensor.Download(reference, all), placements};
  }

  Random random;
  std::vector<TestImage> frames;
  Preprocess plan;
  PlanWarpOptions warp;
  TestTensor tensor;
  bool in_shares;
  std::vector<Box> boxes;
  std::vector<Affine> matrices;
  std::vector<int32_t> indices;
  std::vector<bool> valid;
  std::vector<int32_t> counts;
};

using CropTest = BackendTest;

TEST_P(CropTest, ListedOnTheHost) {
  for (int i = 0; i < Cases(80); ++i, device().FreeAll()) {
    const bool by_matrix = i >= 40;
    const CropCase test(i, by_matrix, false);
    const std::vector<ImageView> frames = UploadAll(device(), test.frames);
    const TensorView tensor = test.tensor.Upload(device());
    std::vector<BoxCrop> boxes;
    std::vector<AffineCrop> matrices;
    for (size_t k = 0; k < test.boxes.size(); ++k) {
      boxes.push_back({test.boxes[k], test.indices[k]});
      matrices.push_back({test.matrices[k], test.indices[k]});
    }
    std::vector<Placement> placements(boxes.size());
    ASSERT_OK(by_matrix ? test.plan.Crop(context(), frames, matrices, tensor, test.warp)
                        : test.plan.Crop(context(), frames, boxes, tensor, placements));
    const Outcome expected = test.Expected(by_matrix);
    ASSERT_TRUE(test.tensor.Same(test.tensor.Download(device(), tensor), expected.block))
        << "case " << i;
    ASSERT_TRUE(SameBytes(BytesOf(placements), BytesOf(expected.placements))) << "case " << i;
  }
}

TEST_P(CropTest, ListedInTheContextsMemory) {
  for (int i = 0; i < Cases(120); ++i, device().FreeAll()) {
    const bool by_matrix = i >= 60;
    const CropCase test(i, by_matrix, true);
    const std::vector<ImageView> views = UploadAll(device(), test.frames);
    const CropFrames frames =
        i % 3 == 0 ? CropFrames(IndirectBatch{device().UploadList(views), std::ssize(views),
                                              views[0].format, device().memory(), views[0].type})
                   : CropFrames(views);
    const TensorView tensor = test.tensor.Upload(device());
    const int32_t* indices = test.in_shares ? nullptr : device().UploadList(test.indices);
    const int32_t* counts = test.counts.empty() ? nullptr : device().UploadList(test.counts);
    const int64_t capacity = tensor.shape.batch;
    Placement* placements = device().UploadList(std::vector<Placement>(capacity));
    ASSERT_OK(
        by_matrix
            ? test.plan.Crop(context(), frames,
                             IndirectCrops<Affine>{device().UploadList(test.matrices), capacity,
                                                   indices, counts, device().memory()},
                             tensor, test.warp)
            : test.plan.Crop(context(), frames,
                             IndirectCrops<Box>{device().UploadList(test.boxes), capacity, indices,
                                                counts, device().memory()},
                             tensor, placements));
    const Outcome expected = test.Expected(by_matrix);
    ASSERT_TRUE(test.tensor.Same(test.tensor.Download(device(), tensor), expected.block))
        << "case " << i;
    ASSERT_TRUE(SameBytes(device().Download(placements, capacity * sizeof(Placement)),
                          BytesOf(expected.placements)))
        << "case " << i;
  }
}

TEST_P(CropTest, FramesInOneArray) {
  const Preprocess plan = *Preprocess::Create(
      {.geometry = {Stretch{{1, 1}}}, .channels = PixelFormat::kGray, .type = DataType::kU8});
  const ImageBatch frames =
      ImageBatch::Strided(ImageView::Dense(device().Upload({1, 2, 3, 4, 5, 6}), {2, 1},
                                           PixelFormat::kGray, device().memory()),
                          3, 2);
  const TensorView tensor = {
      device().Upload(Bytes(2)), {2, 1, {1, 1}, DataType::kU8}, device().memory()};
  const BoxCrop boxes[] = {{{1, 0, 2, 1}, 2}, {{0, 0, 1, 1}, 1}};
  ASSERT_OK(plan.Crop(context(), frames, boxes, tensor));
  EXPECT_EQ(device().Download(tensor.data, 2), (Bytes{6, 3}));
  const AffineCrop matrices[] = {{{}, 2}, {{{1, 0, -1, 0, 1, 0}}, 1}};
  ASSERT_OK(plan.Crop(context(), frames, matrices, tensor));
  EXPECT_EQ(device().Download(tensor.data, 2), (Bytes{5, 4}));

  for (const auto& [bad, start] :
       {std::pair<BoxCrop, const char*>{{{0, 0, 1, 1}, 3}, "crops[1].frame is 3; expected 0 to 2"},
        {{{2, 0, 5, 1}, 0}, "crops[1].box is (2, 0, 5, 1)"},
        {{{NAN, 0, 1, 1}, 0}, "crops[1].box is (nan"}}) {
    const std::string message =
        plan.Crop(context(), frames, std::vector{boxes[0], bad}, tensor).message();
    EXPECT_TRUE(message.starts_with(start)) << message;
  }
  EXPECT_FALSE(
      plan.Crop(context(), frames, std::vector<AffineCrop>{matrices[1], {{{0}}, 0}}, tensor).ok());
  EXPECT_FALSE(plan.Crop(context(), frames,
                         IndirectCrops<Box>{device().UploadList(std::vector<Box>(2)), 2, nullptr,
                                            nullptr, device().memory()},
                         tensor)
                   .ok());
  EXPECT_OK(plan.Crop(context(), frames, std::vector<BoxCrop>(), {}));
  EXPECT_EQ(device().Download(tensor.data, 2), (Bytes{5, 4}));
}

INSTANTIATE_FOR_BACKENDS(CropTest, AllBackends());

}  // namespace
}  // namespace twincv::test
