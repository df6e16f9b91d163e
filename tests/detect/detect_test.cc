// Decoding and NMS, on every backend.

#include <cmath>

#include "common/errors.h"
#include "tests/support/allocations.h"
#include "tests/support/heads.h"

namespace twincv::test {
namespace {

using enum HeadLayout;
using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;

class DetectTest : public BackendTest {
 protected:
  Ints Kept(const std::vector<Box>& boxes, const Floats& scores, const NmsOptions& options = {0.5},
            const Ints& classes = {}, int32_t capacity = 9) {
    const DetectionBuffer results = DirtyResults(device(), 1, capacity);
    const Candidates candidates = {1,
                                   static_cast<int32_t>(boxes.size()),
                                   device().memory(),
                                   device().UploadList(boxes),
                                   device().UploadList(scores),
                                   classes.empty() ? nullptr : device().UploadList(classes)};
    Require(Nms(context(), candidates, results, options));
    const DetectionBuffer host = *results.ToHost(context());
    return {host.indices, host.indices + host.counts[0]};
  }

  HeadView Rows(const Floats& values, int64_t fields) {
    return {device().UploadList(values),
            {1, std::ssize(values) / fields, fields},
            DataType::kF32,
            device().memory()};
  }

  // Each detection as its box, score, class, row and extras.
  Floats Found(const HeadView& head, const DetectOptions& options,
               const Placements& placements = {}) {
    const DetectionBuffer results =
        DirtyResults(device(), 1, 5, *ExtraValues(head, options.decode));
    Require(Detect(context(), head, results, options, placements));
    const DetectionBuffer host = *results.ToHost(context());
    dropped_ = host.dropped[0];
    Floats all;
    for (ptrdiff_t i = 0; i < host.counts[0]; ++i) {
      const auto [x1, y1, x2, y2] = host.boxes[i];
      all.insert(all.end(), {x1, y1, x2, y2, host.scores[i], static_cast<float>(host.classes[i]),
                             static_cast<float>(host.indices[i])});
      all.insert(all.end(), host.extras + i * host.extra_values,
                 host.extras + (i + 1) * host.extra_values);
    }
    return all;
  }

  int32_t dropped_ = 0;
};

TEST_P(DetectTest, KnownSuppressions) {
  const Box unit = {0, 0, 1, 1};
  EXPECT_EQ(Kept({unit, unit}, {1, 1}), Ints{0});
  EXPECT_EQ(Kept({unit, unit}, {-0.0f, 0}), Ints{0});
  EXPECT_EQ(Kept({{0, 0, 2, 1}, unit}, {1, 2}), (Ints{1, 0}));
  EXPECT_EQ(Kept({{3, 3, 3, 3}, {3, 3, 3, 3}}, {1, 1}, {0}), (Ints{0, 1}));
  EXPECT_EQ(Kept({}, {}), Ints{});
  EXPECT_EQ(Kept({unit, unit, unit}, {1, 2, 3}, {0.5}, {7, -1, 7}), (Ints{2, 1}));
  EXPECT_EQ(Kept({unit, unit, unit}, {1, 2, 3}, {0.5, true}, {7, -1, 7}), Ints{2});
  EXPECT_EQ(Kept({unit, unit, unit}, {1, 2, 3}, {1}, {}, 2), (Ints{2, 1}));
  for (const float scale : {0x1p-12f, 1.0f, 0x1p16f}) {
    const std::vector<Box> chain = {{0, 0, 10 * scale, scale},
                                    {3 * scale, 0, 13 * scale, scale},
                                    {6 * scale, 0, 16 * scale, scale}};
    EXPECT_EQ(Kept(chain, {3, 2, 1}), (Ints{0, 2}));
    EXPECT_EQ(Kept(chain, {3, 2, 1}, {0.5, false, NmsMethod::kOnePass}), Ints{0});
  }
}

// The box that would suppress the last is itself suppressed, from any distance up the order.
TEST_P(DetectTest, ASuppressedBoxSuppressesNothing) {
  for (const int copies : {30, 31, 32, 33, 64, 1022, 1023, 1024, 1056}) {
    std::vector<Box> boxes(copies, {0, 0, 10, 1});
    boxes.insert(boxes.end(), {{3, 0, 13, 1}, {6, 0, 16, 1}});
    EXPECT_EQ(Kept(boxes, Floats(boxes.size(), 1)), (Ints{0, copies + 1}));
  }
}

// As a float, 3/10 is above the double 0.3, and 7/10 is below 0.7.
TEST_P(DetectTest, TheThresholdIsADouble) {
  EXPECT_EQ(Kept({{0, 0, 10, 1}, {0, 0, 3, 1}}, {2, 1}, {0.3}), Ints{0});
  EXPECT_EQ(Kept({{0, 0, 10, 1}, {0, 0, 7, 1}}, {2, 1}, {0.7}), (Ints{0, 1}));
}

TEST_P(DetectTest, NanAndInvertedBoxesOverlapNothingAndNanScoresGo) {
  const Box box = {0, 0, 4, 4};
  EXPECT_EQ(Kept({{NAN, 0, 4, 4}, box, {0, 0, 4, NAN}, {4, 4, 0, 0}, {4, 4, 0, 0}, box},
                 {9, 8, 7, 6, 5, 4}, {0}),
            (Ints{0, 1, 2, 3, 4}));
  EXPECT_EQ(Kept({box, box, {9, 9, 10, 10}}, {NAN, -INFINITY, INFINITY}), (Ints{2, 1}));
}

TEST_P(DetectTest, KnownHeads) {
  const HeadView v5 = Rows({10, 20,   4,    6,       0.5, 0.75, 1, /**/ 10, 20,   4,   6,
                            1,  0.25, 0.25, /**/ 50, 50,  2,    2, 1,       0.75, 0.75},
                           7);
  EXPECT_EQ(Found(v5, {{kYolov5}}),
            (Floats{49, 49, 51, 51, 0.75, 0, 2, /**/ 8, 17, 12, 23, 0.5, 1, 0}));
  EXPECT_EQ(Found(v5, {{kYolov5, 0.75}}), Floats{});
  const Ints second = {1};
  EXPECT_EQ(Found(v5, {{.layout = kYolov5, .classes = second}}),
            (Floats{8, 17, 12, 23, 0.5, 1, 0}));
  EXPECT_EQ(Found(v5, {{.layout = kYolov5, .score_threshold = 0.5, .multi_label = true}}),
            (Floats{49, 49, 51, 51, 0.75, 0, 2, /**/ 49, 49, 51, 51, 0.75, 1, 2}));

  const HeadView v8 =
      Rows({10, 10, /**/ 20, 20, /**/ 4, 4, /**/ 6, 6, /**/ 0.5, 0.75, /**/ 0, 0}, 2);
  EXPECT_EQ(Found(v8, {}), (Floats{8, 17, 12, 23, 0.75, 0, 1}));
  EXPECT_EQ(Found(Rows({1, 2, 3, 4, 0.5, 7, /**/ 1, 2, 3, 4, 0.75, 7}, 6), {{kEndToEnd}}),
            (Floats{1, 2, 3, 4, 0.75, 7, 1, /**/ 1, 2, 3, 4, 0.5, 7, 0}));
  EXPECT_EQ(Found(Rows({}, 85), {{kYolov5}}), Floats{});
}

TEST_P(DetectTest, BoxesAndKeypointsMapBackAndAreClipped) {
  const std::vector<Placement> placements = {
      {{0, 0, 200, 100}, {0, 25, 100, 50}, {0, 25, 100, 50}}};
  const HeadView head = Rows({50, 30, 20, 20, 1, /**/ 7, 30, -9, 500, 500, 0.5}, 11);
  const DetectOptions options = {
      {.layout = kYolov8Transposed, .num_classes = 1, .keypoint_values = 3}};
  const Floats expected = {80, 0, 120, 30, 1, 0, 0, /**/ 14, 10, -9, 200, 100, 0.5};
  EXPECT_EQ(Found(head, options, placements), expected);
  EXPECT_EQ(Found(head, options, IndirectPlacements{device().UploadList(placements)}), expected);
}

TEST_P(DetectTest, OfTooManyCandidatesTheBestStay) {
  Floats rows;
  for (int i = 0; i < 5000; ++i)
    rows.insert(rows.end(), {static_cast<float>(i), 0, 0, 0, i == 4999 ? 1 : 0.5f});
  EXPECT_EQ(Found(Rows(rows, 5), {{.layout = kYolov8Transposed, .max_candidates = 2}}),
            (Floats{4999, 0, 4999, 0, 1, 0, 4999, /**/ 0, 0, 0, 0, 0.5, 0, 0}));
  EXPECT_EQ(dropped_, 4998);
}

TEST_P(DetectTest, AMisfitNamesTheLayoutThatItLooksLike) {
  const auto error = [](int64_t a, int64_t b, HeadLayout layout, int32_t classes = 0) {
    return ExtraValues({nullptr, {1, a, b}}, {.layout = layout, .num_classes = classes})
        .status()
        .message();
  };
  EXPECT_EQ(error(25200, 85, kYolov8, 80),
            "head has shape [1, 25200, 85]; for yolov8 expected [B, 4 + 80 or more, N]; it looks "
            "like yolov5");
  for (const auto& [message, name] : {std::pair{error(25200, 85, kYolov8), "yolov5 "},
                                      {error(84, 8400, kYolov5), "yolov8 "},
                                      {error(8400, 84, kYolov8), "yolov8_transposed"},
                                      {error(8400, 84, kYolov5, 80), "yolov8_transposed"},
                                      {error(300, 6, kYolov8), "end_to_end"},
                                      {error(300, 6, kYolov5), "end_to_end"},
                                      {error(56, 8400, kEndToEnd), "yolov8 "},
                                      {error(25200, 85, kEndToEnd), "yolov5 "}}) {
    EXPECT_NE(message.find(std::string("looks like ") + name), std::string::npos) << message;
  }
  for (const std::string& message :
       {error(84, 3, kYolov8), error(116, 8400, kYolov8, 80), error(4589, 2100, kYolov8, 4585),
        error(300, 6, kYolov5, 1), error(300, 57, kEndToEnd, 1)})
    EXPECT_EQ(message, "");
}

TEST_P(DetectTest, ErrorsWriteNothing) {
  const HeadView head = Rows(Floats(14, 1), 7);
  const DetectionBuffer results = DirtyResults(device(), 1, 3);
  const Bytes before = BytesOf(device(), results);
  const auto expect = [&](const char* start, const auto& change) {
    HeadView view = head;
    Detections out = results;
    DetectOptions options = {{kYolov5}};
    change(view, out, options);
    const std::string message = Detect(context(), view, out, options).message();
    EXPECT_TRUE(message.starts_with(start)) << message;
  };
  const Ints classes = {2};
  expect("iou_threshold is nan",
         [](auto&, auto&, auto& options) { options.nms.iou_threshold = NAN; });
  expect("score_threshold is NaN",
         [](auto&, auto&, auto& options) { options.decode.score_threshold = NAN; });
  expect("classes holds 2; expected 0 to 1",
         [&](auto&, auto&, auto& options) { options.decode.classes = classes; });
  expect("keypoint_values is 3",
         [](auto&, auto&, auto& options) { options.decode.keypoint_values = 3; });
  expect("head.type is uint8", [](auto& view, auto&, auto&) { view.type = DataType::kU8; });
  expect("head is at 0", [](auto& view, auto&, auto&) { view.data = nullptr; });
  expect("head spans", [](auto& view, auto&, auto&) { view.pitches[1] = INT64_MIN; });
  expect("head has shape [1, 1048577, 7]",
         [](auto& view, auto&, auto&) { view.shape[1] = kMaxSide + 1; });
  expect("results counts 2", [](auto&, auto& out, auto&) { out.batch = 2; });
  expect("results.counts is null", [](auto&, auto& out, auto&) { out.counts = nullptr; });
  expect("results.", [](auto&, auto& out, auto&) { out.classes = out.indices; });
  EXPECT_FALSE(Nms(context(), results, results).ok());
  EXPECT_EQ(BytesOf(device(), results), before);
}

INSTANTIATE_FOR_BACKENDS(DetectTest, AllBackends());

TEST(CancelTest, NmsOnTheHostEndsWhenAskedAndTheContextGoesOnWorking) {
  constexpr int32_t kCount = 3500;
  std::vector<Box> boxes;
  for (float x = 0; boxes.size() < kCount; ++x) boxes.push_back({x, 0, x + 1, 1});
  const Floats scores(kCount, 1);
  for (const auto make : {Context::Reference, +[] { return Context::Cpu(); }}) {
    Context context = make();
    const DetectionBuffer results = *DetectionBuffer::Allocate(context, 1, kCount);
    const auto run = [&] {
      return Nms(context, {1, kCount, Memory::Host(), boxes.data(), scores.data()}, results, {0.5});
    };
    int checks = 0;
    ASSERT_OK(context.SetCancelCheck([&] { return ++checks == 2; }));
    EXPECT_EQ(run().code(), StatusCode::kCancelled);
    EXPECT_EQ(checks, 2);
    EXPECT_OK(run());
    EXPECT_EQ(results.counts[0], kCount);
  }
}

class DetectSameBytesTest : public BackendTest {
 protected:
  // Detect, and then Decode followed by Nms.
  void ExpectSame(Random& random, int64_t batch, int32_t rows, int32_t classes, int index) {
    DetectOptions options;
    DecodeOptions& decode = options.decode;
    const int32_t extras = random.Pick({0, 0, 6});
    const Ints wanted = {0, classes / 2, classes - 1};
    decode = {static_cast<HeadLayout>(random.Between(0, 3)),
              random.Pick({0.25f, 0.0f, 0.9f, -1.0f}),
              classes,
              {},
              random.OneIn(3),
              random.Pick({30000, 30000, 1500, 20}),
              extras > 0 ? random.Between(2, 3) : 0};
    if (random.OneIn(4)) decode.classes = wanted;
    options.nms = {random.Pick({0.0, 0.3, 0.5, 0.7, 1.0}), random.OneIn(3),
                   random.Pick({NmsMethod::kGreedy, NmsMethod::kGreedy, NmsMethod::kOnePass})};

    const TestHead head(random, decode.layout, batch, rows, classes, extras,
                        random.Pick({DataType::kF32, DataType::kF16, DataType::kBF16}));
    std::vector<Placement> placements(random.OneIn(2) ? batch : 0);
    for (Placement& each : placements)
      each = {{3, 1, random.Between(1, 2000), random.Between(1, 2000)},
              {random.Between(-9, 9), 40, random.Between(1, 640), 360},
              {}};
    const int32_t capacity = random.Pick({0, 7, 300, 300, 2500});
    const auto run = [&](Device& on) {
      const DetectionBuffer results[] = {DirtyResults(on, batch, capacity, extras),
                                         DirtyResults(on, batch, std::min(rows + 1, 3000), extras),
                                         DirtyResults(on, batch, capacity)};
      const HeadView view = head.Upload(on);
      Require(Detect(on.context(), view, results[0], options, placements));
      Require(Decode(on.context(), view, results[1], decode));
      Require(Nms(on.context(), results[1], results[2], options.nms));
      std::vector all = {BytesOf(on, results[0]), BytesOf(on, results[1]), BytesOf(on, results[2])};
      on.FreeAll();
      return all;
    };
    const std::vector<Bytes> expected = run(reference_);
    const std::vector<Bytes> actual = run(device());
    for (size_t i = 0; i < actual.size(); ++i) {
      ASSERT_TRUE(SameBytes(actual[i], expected[i]))
          << internal::Concat("--seed=", GetFlags().seed, ", case ", index, ", call ", i, ": ",
                              decode.layout, ", ", rows, " rows of ", classes, " classes");
    }
  }

  Device reference_{Context::Reference()};
};

TEST_P(DetectSameBytesTest, Heads) {
  for (int i = 0; i < Cases(150) && !HasFailure(); ++i) {
    Random random(i);
    ExpectSame(random, i % 30 == 0 ? 70 : random.Between(1, 3),
               random.Between(0, i % 30 == 0 ? 20 : random.Pick({5, 70, 400})),
               random.Pick({1, 2, 7, 16, 21, 100}), i);
  }
}

TEST_P(DetectSameBytesTest, LongHeads) {
  for (int i = 0; i < Cases(24) && !HasFailure(); ++i) {
    Random random(i);
    ExpectSame(random, 1 + i % 2, random.Pick({1024, 1025, 2100, 6300}), random.Pick({1, 3, 17}),
               i);
  }
}

// As from a real detector: many boxes around each of a few objects, so that most are suppressed and
// the rest lie far apart in the order.
TEST_P(DetectSameBytesTest, Clusters) {
  constexpr int64_t kBatch = 16;
  for (int i = 0; i < 12; ++i) {
    Random random(i);
    const int32_t rows = random.Pick({200, 1000, 2500});
    const int32_t objects = random.Pick({3, 50});
    Floats values;
    for (int64_t row = 0; row < kBatch * rows; ++row) {
      for (const int32_t middle : {200 * random.Between(1, objects), 100, 100, 100})
        values.push_back(static_cast<float>(middle + random.Between(-9, 9)));
      values.push_back(static_cast<float>(random.Between(300, 1000)) / 1000);
    }
    const auto run = [&](Device& on) {
      const DetectionBuffer results = DirtyResults(on, kBatch, 300);
      const HeadView head = {on.UploadList(values), {kBatch, rows, 5}, DataType::kF32, on.memory()};
      Require(Detect(on.context(), head, results, {{kYolov8Transposed}}));
      return BytesOf(on, results);
    };
    ASSERT_TRUE(SameBytes(run(device()), run(reference_))) << i;
  }
}

// As in a large aerial photo: most stay. A few boxes are huge, far away, inverted or not numbers.
TEST_P(DetectSameBytesTest, ThousandsOfScatteredBoxes) {
  for (int i = 0; i < Cases(12); ++i) {
    Random random(i);
    const int32_t count = random.Pick({3100, 4097, 6000});
    const int32_t classes = random.Pick({1, 3, 80});
    std::vector<Box> boxes(2 * count);
    Floats scores;
    std::vector<int32_t> labels;
    for (Box& box : boxes) {
      const auto at = [&](int32_t most) { return static_cast<float>(random.Between(1, most)); };
      const float x = at(i % 2 == 0 ? 1500 : 40000);
      const float y = at(i % 2 == 0 ? 1500 : 20);
      box = {x, y, x + at(random.OneIn(200) ? 2000 : 50), y + at(50)};
      if (random.OneIn(100))
        (random.OneIn(2) ? box.x1 : box.y2) =
            random.Pick({NAN, INFINITY, -INFINITY, 3e38f, -3e38f});
      scores.push_back(at(1000));
      labels.push_back(random.Between(1, classes) - 2);
    }
    const NmsOptions options = {random.Pick({0.0, 0.1, 0.5}), false,
                                i % 3 == 0 ? NmsMethod::kOnePass : NmsMethod::kGreedy};
    const int32_t capacity = random.Pick({count, count, 3080});
    const auto run = [&](Device& on) {
      const DetectionBuffer results = DirtyResults(on, 2, capacity);
      const Candidates candidates = {2,
                                     count,
                                     on.memory(),
                                     on.UploadList(boxes),
                                     on.UploadList(scores),
                                     on.UploadList(labels)};
      Require(Nms(on.context(), candidates, results, options));
      return BytesOf(on, results);
    };
    ASSERT_TRUE(SameBytes(run(device()), run(reference_))) << i;
  }
}

TEST_P(DetectSameBytesTest, AHundredRunsInARowWithoutAllocating) {
  Random random(3);
  const TestHead head(random, kYolov8, 2, 2100, 5, 0, DataType::kF32);
  const DetectionBuffer expected = DirtyResults(reference_, 2, 300);
  ASSERT_OK(Detect(reference_.context(), head.Upload(reference_), expected));
  ASSERT_GT(expected.counts[0], 0);
  const HeadView view = head.Upload(device());
  for (int run = 0; run < 100; ++run) {
    const DetectionBuffer results = DirtyResults(device(), 2, 300);
    const int64_t before = AllocationCount();
    const Status status = Detect(context(), view, results);
    if (run > 0 && GetParam().threads == 1) {
      ASSERT_EQ(AllocationCount(), before);
    }
    ASSERT_OK(status);
    ASSERT_TRUE(SameBytes(BytesOf(device(), results), BytesOf(reference_, expected))) << run;
  }
}

INSTANTIATE_FOR_BACKENDS(DetectSameBytesTest, TunedBackends());

}  // namespace
}  // namespace twincv::test
