// Labels, depths, masks and rotated boxes: values worked out by hand, and sizes that pass the
// kernels' limits. The random calls of other tests have the small ones.

#include <cmath>

#include "tests/support/allocations.h"
#include "tests/support/heads.h"

namespace twincv::test {
namespace {

using enum DataType;

template <typename T>
std::vector<T> Read(Device& device, const void* data, size_t count) {
  std::vector<T> values(count);
  Require(device.context().Copy(values.data(), data, count * sizeof(T)));
  return values;
}

TensorView MapsOf(Device& device, const TensorShape& shape, const std::vector<float>& values) {
  return {device.UploadList(values), shape, device.memory()};
}

TensorView NoisyMaps(Random& random, Device& device, const TensorShape& shape) {
  std::vector<float> values(shape.bytes() / sizeof(float));
  for (float& value : values) value = static_cast<float>(random.Between(-999, 999)) / 100;
  return MapsOf(device, shape, values);
}

MutableImageView Blank(Device& device, Size size, DataType type) {
  const int64_t pitch = int64_t{size.width} * SizeOf(type);
  return {size,
          PixelFormat::kGray,
          type,
          device.memory(),
          {{device.Upload(Bytes(pitch * size.height, 0xA5)), pitch}}};
}

Detections Found(Device& device, const std::vector<int32_t>& counts, const std::vector<Box>& boxes,
                 const std::vector<float>& extras) {
  return {.batch = std::ssize(counts),
          .capacity = static_cast<int32_t>(boxes.size() / counts.size()),
          .memory = device.memory(),
          .counts = device.UploadList(counts),
          .boxes = device.UploadList(boxes),
          .extras = device.UploadList(extras),
          .extra_values = static_cast<int32_t>(extras.size() / boxes.size())};
}

class KnownMapsTest : public BackendTest {};
INSTANTIATE_FOR_BACKENDS(KnownMapsTest, AllBackends());

TEST_P(KnownMapsTest, PaddingIsCutOffAndWhatACropHidIsMarked) {
  // The tensor is 8 wide. A frame of 6 lies at -2 to 4 in it, so a crop has hidden two pixels.
  const Placement placed[] = {{{0, 0, 6, 1}, {-2, 0, 6, 2}, {0, 0, 4, 2}}};
  const TensorView logits = MapsOf(device(), {1, 2, {4, 1}}, {4, 0, -9, -9, 2, 2, 99, 99});
  const MutableImageView labels = Blank(device(), {6, 1}, kI32);
  ASSERT_OK(Segment(context(), logits, labels, {{8, 2}, placed}));
  EXPECT_EQ(Read<int32_t>(device(), labels.planes[0].data, 6), (std::vector{-1, -1, 0, 0, 1, 1}));

  const MutableImageView depths = Blank(device(), {6, 1}, kF32);
  ASSERT_OK(Restore(context(), {logits.data, {1, 1, {4, 1}}, logits.memory}, depths,
                    {{8, 2}, placed}, Interpolation::kLinear));
  EXPECT_TRUE(SameBytes(device().Download(depths.planes[0].data, 24),
                        BytesOf(std::vector<float>{NAN, NAN, 4, 3, 1, 0})));
}

TEST_P(KnownMapsTest, TiesGoToTheLowerClassAndNanNeverWins) {
  const TensorView logits =
      MapsOf(device(), {1, 3, {3, 1}}, {0, NAN, NAN, 1, -INFINITY, NAN, 1, -5, NAN});
  const MutableImageView labels = Blank(device(), {3, 1}, kU8);
  ASSERT_OK(Segment(context(), logits, labels));
  EXPECT_EQ(device().Download(labels.planes[0].data, 3), (Bytes{1, 2, 0}));
}

TEST_P(KnownMapsTest, TheThreeFormsOfAMask) {
  // The product rises from left to right, and passes 0 between the columns 4 and 5.
  const TensorView prototypes = MapsOf(device(), {1, 2, {2, 1}}, {0, 1, 1, 1});
  const Detections found =
      Found(device(), {2}, {{0, 0, 10, 1}, {3.5, 0.5, 9, 9}, {0, 0, 9, 9}}, {2, -1, -2, 1, 1, 1});
  const auto masks = [&](MaskForm form, int64_t room) {
    const MaskList lists[] = {
        {device().Upload(Bytes(room, 7)), room, device().UploadList(std::vector<Rect>(3))}};
    Require(MakeMasks(context(), prototypes, found, lists, {{10, 2}}, {form}));
    EXPECT_EQ(Read<Rect>(device(), lists[0].rects, 3),
              (std::vector<Rect>{{0, 0, 10, 1}, {4, 1, 5, 1}, {}}));
    return device().Download(lists[0].data, room);
  };
  EXPECT_EQ(masks(MaskForm::kBits, 9), (Bytes{0x07, 0xC0, 0, 0, 0, 0, 0x08, 0, 7}));
  EXPECT_EQ(masks(MaskForm::kCropped, 16), (Bytes{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 7}));
  EXPECT_EQ(masks(MaskForm::kBytes, 22),
            (Bytes{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 7}));
}

TEST_P(KnownMapsTest, TwoShipsThatCrossBothStay) {
  // The first two have the same upright bounds, and the third is the first again.
  const std::vector<float> values = {50, 50, 51, 50,  50,  50,  80,    80,     80,
                                     9,  9,  9,  0.9, 0.8, 0.7, 0.785, -0.785, 0.8};
  const HeadView head = {device().UploadList(values), {1, 6, 3}, kF32, device().memory()};
  const DetectionBuffer results = DirtyResults(device(), 1, 3, 0, true);
  ASSERT_OK(Detect(context(), head, results, {{HeadLayout::kYolov8Obb}}));
  const DetectionBuffer found = *results.ToHost(context());
  ASSERT_EQ(found.counts[0], 2);
  EXPECT_EQ(found.rotated_boxes[1].angle, -0.785f);
  EXPECT_NEAR(found.boxes[1].x2, 50 + 89 / std::sqrt(8), 0.02);
  EXPECT_FALSE(
      Detect(context(), head, DirtyResults(device(), 1, 3), {{HeadLayout::kYolov8Obb}}).ok());
  EXPECT_TRUE(Detect(context(), head, DirtyResults(device(), 1, 3, 1), {{.num_classes = 1}})
                  .Has(Warning::kUnusedAngle));
}

class ManyMapsTest : public BackendTest {
 protected:
  template <typename Call>
  void ExpectReferencesBytes(int index, const Call& call) {
    const auto outcome = [&](Device& on) {
      Random random(index);
      Require(call(random, on));
      Bytes bytes = on.Contents();
      on.FreeAll();
      return bytes;
    };
    Device reference(Context::Reference());
    EXPECT_TRUE(SameBytes(outcome(device()), outcome(reference))) << "case " << index;
  }
};
INSTANTIATE_FOR_BACKENDS(ManyMapsTest, TunedBackends());

// Of the maps, and of the results.
constexpr std::pair<Size, Size> kExtremes[] = {{{9000, 2}, {17, 3}},  {{9000, 1}, {1500, 2}},
                                               {{300, 200}, {20, 9}}, {{3, 2}, {2100, 5}},
                                               {{2, 3}, {5, 700}},    {{1, 1}, {9, 9}}};

TEST_P(ManyMapsTest, ExtremeRatios) {
  for (int index = 0; index < 3 * std::ssize(kExtremes); ++index) {
    ExpectReferencesBytes(index, [&](Random& random, Device& on) {
      const auto [from, to] = kExtremes[index / 3];
      const TensorView maps = NoisyMaps(random, on, {1, index % 3 == 0 ? 1 : 2, from});
      if (index % 3 == 0) return Restore(on.context(), maps, Blank(on, to, kF32));
      if (index % 3 == 1) return Segment(on.context(), maps, Blank(on, to, kU8));
      const int64_t room = int64_t{to.width} * to.height;
      const MaskList lists[] = {{on.Upload(Bytes(room, 7)), room}};
      return MakeMasks(on.context(), maps, Found(on, {1}, {{1, 0, 9999, 9999}}, {1, -0.5}), lists,
                       {to}, {random.Pick({MaskForm::kBytes, MaskForm::kBits})});
    });
  }
}

TEST_P(ManyMapsTest, MoreImagesAndMasksThanALaunchOrAWarpTakes) {
  for (int index = 0; index < 4; ++index) {
    ExpectReferencesBytes(index, [&](Random& random, Device& on) {
      constexpr int32_t kImages = 35;
      constexpr int32_t kCapacity = 70;
      const TensorView maps = NoisyMaps(random, on, {kImages, 2, {5, 4}});
      const auto real = [&](int32_t lowest, int32_t highest) {
        return static_cast<float>(random.Between(2 * lowest, 2 * highest)) / 2;
      };
      std::vector<MutableImageView> labels;
      std::vector<MaskList> lists;
      std::vector<int32_t> counts;
      std::vector<Box> boxes;
      std::vector<float> extras;
      for (int32_t i = 0; i < kImages; ++i) {
        labels.push_back(Blank(on, {random.Between(1, 30), random.Between(1, 20)}, kI32));
        counts.push_back(i % 17 == 0 ? kCapacity : random.Between(0, 1));
        const int64_t room = i == 17 ? 1500 : 20 * 16 * counts[i] + 1;
        lists.push_back({on.Upload(Bytes(room, 7)), room});
      }
      for (int32_t i = 0; i < kImages * kCapacity; ++i) {
        boxes.push_back({real(-2, 12), real(-2, 9), real(8, 22), real(7, 18)});
        extras.insert(extras.end(), {real(-2, 2), real(-2, 2)});
      }
      if (index == 3) return Segment(on.context(), maps, labels);
      return MakeMasks(on.context(), maps, Found(on, counts, boxes, extras), lists, {{20, 16}},
                       {static_cast<MaskForm>(index)});
    });
  }
}

// So many that the CPU keeps them in a tree.
TEST_P(ManyMapsTest, ThousandsOfRotatedBoxes) {
  ExpectReferencesBytes(0, [](Random& random, Device& on) {
    constexpr int32_t kCount = 3300;
    std::vector<RotatedBox> boxes(kCount);
    std::vector<float> scores(kCount);
    std::vector<int32_t> classes(kCount);
    const auto real = [&](int32_t highest) {
      return static_cast<float>(random.Between(1, 8 * highest)) / 8;
    };
    for (int32_t i = 0; i < kCount; ++i) {
      boxes[i] = {real(150), real(150), real(60), real(20), real(3)};
      scores[i] = real(100);
      classes[i] = random.Between(0, 15);
    }
    const Candidates candidates = {1,
                                   kCount,
                                   on.memory(),
                                   nullptr,
                                   on.UploadList(scores),
                                   on.UploadList(classes),
                                   nullptr,
                                   on.UploadList(boxes)};
    const Detections results = {.batch = 1,
                                .capacity = kCount,
                                .memory = on.memory(),
                                .counts = on.UploadList(std::vector<int32_t>(1)),
                                .indices = on.UploadList(classes)};
    return Nms(on.context(), candidates, results, {0.4});
  });
}

TEST(MapsMemoryTest, AWarmCallAllocatesNothingAtAnySize) {
  Device device(Context::Cpu(1));
  Random random(0);
  const TensorView maps = NoisyMaps(random, device, {1, 2, {16, 16}});
  const Detections found = Found(device, {1}, {{1, 2, 200, 90}}, {1, -1});
  const auto run = [&](const MutableImageView& labels) {
    const MaskList lists[] = {{static_cast<uint8_t*>(labels.planes[0].data),
                               labels.planes[0].pitch * labels.size.height}};
    return Segment(device.context(), maps, labels).ok() &&
           MakeMasks(device.context(), maps, found, lists, {labels.size}).ok();
  };
  ASSERT_TRUE(run(Blank(device, {2, 2}, kU8)));
  const MutableImageView large = Blank(device, {1300, 200}, kU8);
  EXPECT_FALSE(WithAFailedAllocation(0, [&] { EXPECT_TRUE(run(large)); }));
}

TEST(RunLengthsTest, RunsGoDownTheColumnsAndOnToTheNext) {
  const uint8_t mask[] = {0, 1, 1, 1, 0, 1};
  EXPECT_EQ(*RunLengths(mask, {1, 0, 3, 2}, {4, 2}), (std::vector<int64_t>{3, 2, 1, 2}));
  EXPECT_EQ(*RunLengths(mask + 1, {0, 0, 1, 1}, {2, 2}), (std::vector<int64_t>{0, 1, 3}));
  EXPECT_EQ(*RunLengths(nullptr, {}, {kMaxSide, kMaxSide}), std::vector{int64_t{1} << 40});
  EXPECT_FALSE(RunLengths(mask, {2, 0, 3, 2}, {4, 2}).ok());
}

}  // namespace
}  // namespace twincv::test
