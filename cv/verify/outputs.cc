// The cases are fixed, as cv/verify/trial.h explains.

#include "cv/verify/outputs.h"

#include "common/math/framing.h"
#include "common/math/saturate.h"
#include "cv/verify/choices.h"
#include "twincv/twincv.h"

namespace twincv::internal {
namespace {

using enum DataType;

// Boxes gather around a few objects, as a detector's do, and many scores tie.
template <typename Half>
HeadView AnyHead(Trial& trial, const DecodeOptions& options, int32_t extras) {
  const bool finished = options.layout == HeadLayout::kEndToEnd;
  const bool transposed = options.layout == HeadLayout::kYolov8;
  const int32_t first_class = finished || options.layout == HeadLayout::kYolov5 ? 5 : 4;
  const int32_t first_extra = first_class + (finished ? 1 : options.num_classes);
  const int64_t fields = first_extra + extras;
  const int64_t batch = trial.Between(1, 2 * trial.growth());
  const int64_t rows = trial.Between(1, trial.Pick({40, 400, 2500}) * trial.growth());
  const int32_t objects = trial.Pick({1, 6});
  std::vector<float> values(batch * rows * fields);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const int64_t field = i % fields;
    const int64_t row = i / fields % rows;
    const int32_t place = field < 2 || field >= first_extra ? 90 * trial.Between(1, objects)
                          : finished                        ? 600
                                                            : 100;
    float& value = values[transposed ? i - i % (rows * fields) + field * rows + row : i];
    if (field < 4 || field >= first_extra) {
      value = static_cast<float>(place) + trial.Real(-12, 12);
    } else if (finished && field == first_class) {
      value = static_cast<float>(trial.Between(0, options.num_classes - 1));
    } else if (field < first_class || trial.OneIn(options.num_classes)) {
      value = trial.Real(0, 1);
    }
  }
  HeadView head = {nullptr,
                   {batch, transposed ? fields : rows, transposed ? rows : fields},
                   kF32,
                   trial.memory()};
  if (trial.OneIn(2)) {
    head.data = trial.Upload(values);
  } else {
    std::vector<Half> halves(values.size());
    for (size_t i = 0; i < values.size(); ++i) halves[i] = Saturate<Half>(values[i]);
    head.data = trial.Upload(halves);
    head.type = TypeTraits<Half>::kType;
  }
  return head;
}

Detections DetectionsOf(Trial& trial, int64_t batch, int32_t capacity, int32_t extras) {
  const auto list = [&]<typename T>(T, int64_t each) {
    return each == 0 ? nullptr : static_cast<T*>(trial.Noise(batch * each * int64_t{sizeof(T)}));
  };
  return {.batch = batch,
          .capacity = capacity,
          .memory = trial.memory(),
          .counts = list(0, 1),
          .boxes = list(Box(), capacity),
          .scores = list(0.0f, capacity),
          .classes = list(0, capacity),
          .indices = list(0, capacity),
          .dropped = list(0, 1),
          .extras = list(0.0f, int64_t{capacity} * extras),
          .extra_values = extras};
}

// Detect, and then Decode followed by Nms.
template <typename Half>
Status TryUprightHead(Trial& trial) {
  const int32_t extras = trial.Pick({0, 0, 6});
  DetectOptions options = {{.layout = trial.UpTo(HeadLayout::kEndToEnd),
                            .num_classes = trial.Pick({1, 2, 9, 21}),
                            .multi_label = trial.OneIn(4),
                            .max_candidates = trial.Pick({30000, 30000, 100}),
                            .keypoint_values = extras / 2},
                           {trial.Pick({0.3, 0.5, 0.7}), trial.OneIn(3),
                            trial.OneIn(4) ? NmsMethod::kOnePass : NmsMethod::kGreedy}};
  const HeadView head = AnyHead<Half>(trial, options.decode, extras);
  const int64_t batch = head.shape[0];
  const std::vector<Placement> placements(
      batch, {{0, 0, trial.Between(1, 2000), trial.Between(1, 2000)}, {0, 140, 640, 360}, {}});
  // Without NMS, `dropped` also counts what the results have no room for.
  DetectOptions limited = options;
  if (options.decode.layout == HeadLayout::kEndToEnd)
    limited.decode.max_candidates = Min(options.decode.max_candidates, 300);
  Require(Detect(trial.context(), head, DetectionsOf(trial, batch, 300, extras), limited,
                 Span<const Placement>(placements)));
  options.decode.max_candidates = Min(options.decode.max_candidates, 1500);
  const Detections decoded = DetectionsOf(trial, batch, 1500, extras);
  Require(Decode(trial.context(), head, decoded, options.decode));
  return Nms(trial.context(), decoded, DetectionsOf(trial, batch, 50, 0), options.nms);
}

// `value_at` takes an index.
template <typename ValueAt>
auto* ListOf(Trial& trial, int64_t count, const ValueAt& value_at) {
  std::vector<decltype(value_at(0))> values;
  values.reserve(count);
  for (int64_t i = 0; i < count; ++i) values.push_back(value_at(i));
  return trial.Upload(values);
}

template <typename ValueAt>
const void* FloatsOf(Trial& trial, DataType type, int64_t count, const ValueAt& value_at) {
  const auto as = [&]<typename T>(T) -> const void* {
    return ListOf(trial, count, [&](int64_t i) { return Saturate<T>(value_at(i)); });
  };
  return type == kF32 ? as(float{}) : type == kF16 ? as(Float16{}) : as(BFloat16{});
}

DataType AnyFloat(Trial& trial) { return trial.Pick({kF32, kF32, kF16, kBF16}); }

Detections WithRotatedBoxes(Trial& trial, Detections results) {
  results.rotated_boxes = static_cast<RotatedBox*>(
      trial.Noise(results.batch * results.capacity * int64_t{sizeof(RotatedBox)}));
  return results;
}

// Frames in one tensor: letterboxed, stretched, or with their edges cropped off.
struct AnyFrames {
  AnyFrames(Trial& trial, int64_t count)
      : tensor{4 * trial.Between(1, 12), 4 * trial.Between(1, 8)} {
    const int32_t side = Max(tensor.width, tensor.height);
    const Fit fit = trial.Pick<Fit>({Letterbox{tensor}, Letterbox{tensor, Anchor::kTopLeft},
                                     Stretch{tensor}, ShortSideCrop{side + 2, tensor}});
    const Preprocess plan = Require(Preprocess::Create({.geometry = {fit}}));
    for (int64_t i = 0; i < count; ++i) {
      const Size size = trial.AnySize();
      const Rect part = {trial.Pick({0, 0, 37}), trial.Pick({0, 0, 5}), (size.width + 1) / 2,
                         (size.height + 1) / 2};
      placements.push_back(
          PlacedWithin(part, Require(plan.Place(trial.OneIn(9) ? tensor : part.size()))));
    }
  }

  TensorView Maps(Trial& trial, int32_t channels) const {
    const Size size = trial.Pick<Size>({{tensor.width / 4, tensor.height / 4},
                                        {tensor.width / 4, tensor.height / 4},
                                        tensor,
                                        {7, 5}});
    return trial.Tensor({std::ssize(placements), channels, size, AnyFloat(trial),
                         trial.Pick({Layout::kNchw, Layout::kNchw, Layout::kNhwc})});
  }

  std::vector<MutableImageView> Results(Trial& trial, DataType type) const {
    std::vector<MutableImageView> results;
    for (const Placement& each : placements)
      results
          .emplace_back(
              trial.Image(each.source.size(), PixelFormat::kGray, type == kI32 ? kF32 : type))
          .type = type;
    return results;
  }

  Size tensor;
  std::vector<Placement> placements;
};

// Boxes gather around a few objects.
RotatedBox AnyRotatedBox(Trial& trial) {
  const auto place = [&] { return static_cast<float>(20 * trial.Between(0, 2)); };
  const Point object = {place(), place()};
  return {object.x + trial.Real(-3, 3), object.y + trial.Real(-3, 3), trial.Real(-1, 40),
          trial.Real(4, 12), trial.Real(-1, 3)};
}

Box AnyBox(Trial& trial, const Rect& within) {
  const auto along = [&](int32_t begin, int32_t length) {
    return static_cast<float>(begin) + trial.Real(-1, 6) / 5 * static_cast<float>(length);
  };
  const Box corners = {along(within.x, within.width), along(within.y, within.height),
                       along(within.x, within.width), along(within.y, within.height)};
  if (trial.OneIn(9)) return corners;
  return {Min(corners.x1, corners.x2), Min(corners.y1, corners.y2), Max(corners.x1, corners.x2),
          Max(corners.y1, corners.y2)};
}

}  // namespace

Status TryDetect(Trial& trial) { return TryUprightHead<Float16>(trial); }
Status TryDetectInBFloat16(Trial& trial) { return TryUprightHead<BFloat16>(trial); }

Status TryRotatedBoxes(Trial& trial) {
  const bool finished = trial.OneIn(4);
  const int32_t classes = trial.Pick({1, 3});
  const int64_t fields = finished ? 7 : 5 + classes;
  const int64_t batch = trial.Between(1, 2);
  const int64_t rows = trial.Between(1, trial.Pick({20, 200}) * trial.growth() * trial.growth());
  std::vector<float> values(batch * rows * fields);
  for (int64_t row = 0; row < batch * rows; ++row) {
    const auto [x, y, width, height, angle] = AnyRotatedBox(trial);
    std::vector<float> own = {x, y, width, height};
    while (std::ssize(own) + 1 < fields) own.push_back(trial.Real(0, 1));
    own.push_back(angle);
    for (int64_t field = 0; field < fields; ++field)
      values[finished ? row * fields + field : (row / rows * fields + field) * rows + row % rows] =
          own[field];
  }
  HeadView head = {nullptr,
                   {batch, finished ? rows : fields, finished ? fields : rows},
                   AnyFloat(trial),
                   trial.memory()};
  head.data = FloatsOf(trial, head.type, std::ssize(values), [&](int64_t i) { return values[i]; });
  const DetectOptions options = {
      {.layout = finished ? HeadLayout::kEndToEndObb : HeadLayout::kYolov8Obb,
       .num_classes = classes,
       .multi_label = trial.OneIn(4)},
      {trial.Pick({0.0, 0.3, 0.7, 0.9}), trial.OneIn(3), {}, trial.UpTo(NmsMethod::kOnePass)}};
  const AnyFrames frames(trial, batch);
  const Detections results = WithRotatedBoxes(trial, DetectionsOf(trial, batch, 100, 0));
  return Detect(trial.context(), head, results, options, Span<const Placement>(frames.placements));
}

Status TryQueries(Trial& trial) {
  HeadView head = {nullptr,
                   {trial.Between(1, 2), trial.Between(1, 40), trial.Pick({2, 7, 40})},
                   AnyFloat(trial),
                   trial.memory()};
  const int64_t rows = head.shape[0] * head.shape[1];
  head.data = FloatsOf(trial, head.type, rows * head.shape[2], [&](int64_t) {
    return trial.OneIn(12) ? trial.Real(-2, 20) : trial.Real(-9, 0);
  });
  head.box_type = AnyFloat(trial);
  head.boxes = FloatsOf(trial, head.box_type, rows * 4, [&](int64_t) { return trial.Real(0, 1); });
  const AnyFrames frames(trial, head.shape[0]);
  const bool is_softmax = trial.OneIn(2);
  const DecodeOptions options = {
      .layout = is_softmax ? HeadLayout::kDetr : HeadLayout::kDetrSigmoid,
      .score_threshold = trial.Pick({0.0f, 0.1f, 0.5f, 0.995f}),
      .top_k = is_softmax ? 0 : trial.Pick({0, 5, 100}),
      .tensor_size = frames.tensor};
  return Decode(trial.context(), head, DetectionsOf(trial, head.shape[0], 50, 0), options,
                Span<const Placement>(frames.placements));
}

Status TryMerge(Trial& trial) {
  Detections tiles = {trial.Between(1, 7), trial.Between(1, 20), trial.memory()};
  const int64_t entries = tiles.batch * tiles.capacity;
  const bool is_rotated = trial.OneIn(3);
  tiles.counts =
      ListOf(trial, tiles.batch, [&](int64_t) { return trial.Between(0, tiles.capacity); });
  tiles.boxes = ListOf(trial, entries, [&](int64_t) { return AnyBox(trial, {0, 0, 100, 100}); });
  if (is_rotated)
    tiles.rotated_boxes = ListOf(trial, entries, [&](int64_t) { return AnyRotatedBox(trial); });
  tiles.scores = ListOf(trial, entries, [&](int64_t) { return trial.Real(0, 1); });
  tiles.classes = ListOf(trial, entries, [&](int64_t) { return trial.Between(0, 1); });
  tiles.extra_values = 2;
  tiles.extras = static_cast<float*>(trial.Noise(entries * 2 * int64_t{sizeof(float)}, kF32));
  const int32_t each = trial.Between(0, 3);
  std::vector<int32_t> frames(tiles.batch);
  for (int32_t i = 0; i < tiles.batch; ++i)
    frames[i] = each == 0 ? trial.Between(0, 2) : Min(i / each, 2);
  Detections results = DetectionsOf(trial, 3, 30, 2);
  if (is_rotated) results = WithRotatedBoxes(trial, results);
  return Merge(trial.context(), tiles, frames, results,
               {trial.Pick({0.2, 0.5}), trial.UpTo(OverlapMetric::kIos), trial.OneIn(3)});
}

Status TryMasks(Trial& trial) {
  Detections found = {trial.Between(1, 2), trial.Between(1, 4), trial.memory()};
  const AnyFrames frames(trial, found.batch);
  const TensorView prototypes = frames.Maps(trial, found.extra_values = trial.Pick({1, 3, 9}));
  const int64_t entries = found.batch * found.capacity;
  found.counts =
      ListOf(trial, found.batch, [&](int64_t) { return Min(trial.Between(0, 6), found.capacity); });
  found.boxes = ListOf(trial, entries, [&](int64_t i) {
    return AnyBox(trial, frames.placements[i / found.capacity].source);
  });
  found.extras =
      ListOf(trial, entries * found.extra_values, [&](int64_t) { return trial.Real(-1, 1); });
  std::vector<MaskList> lists;
  for (const Placement& each : frames.placements) {
    const int64_t bytes =
        int64_t{each.source.width} * each.source.height * trial.Between(1, found.capacity);
    lists.push_back({static_cast<uint8_t*>(trial.Noise(bytes)), bytes,
                     static_cast<Rect*>(trial.Noise(found.capacity * int64_t{sizeof(Rect)}))});
  }
  return MakeMasks(trial.context(), prototypes, found, lists, {frames.tensor, frames.placements},
                   {trial.UpTo(MaskForm::kCropped), trial.Pick({0.0f, 0.0f, 1.5f})});
}

Status TrySegment(Trial& trial) {
  const AnyFrames frames(trial, trial.Between(1, 2));
  const TensorView logits = frames.Maps(trial, trial.Pick({2, 3, 7}));
  const std::vector<MutableImageView> labels = frames.Results(trial, trial.Pick({kU8, kI32}));
  return Segment(trial.context(), logits, labels, {frames.tensor, frames.placements});
}

Status TryRestore(Trial& trial) {
  const AnyFrames frames(trial, trial.Between(1, 2));
  const TensorView maps = frames.Maps(trial, 1);
  const std::vector<MutableImageView> results = frames.Results(trial, kF32);
  return Restore(trial.context(), maps, results, {frames.tensor, frames.placements},
                 trial.Pick({Interpolation::kLinear, Interpolation::kCubic}));
}

Status TryCropsByShape(Trial& trial) {
  const Kind kind = AnyKind(trial);
  const ImageView frame = ImageOf(trial, kind, {64, 48});
  const Preprocess plan = PlanOf(trial, AnyWarpFilter(trial));
  const size_t count = trial.Between(1, 3);
  const TensorView tensor = TensorOf(trial, plan, static_cast<int64_t>(count),
                                     {trial.Between(1, 20), trial.Between(1, 12)});
  const auto crop = [&]<typename Matrix>(Matrix, const auto& fit) {
    const Span matrices(
        static_cast<Matrix*>(trial.Noise(static_cast<int64_t>(count * sizeof(Matrix)))), count);
    Require(fit(matrices));
    return plan.Crop(trial.context(), ImageBatch(frame),
                     IndirectCrops<Matrix>{matrices.data(), tensor.shape.batch, nullptr, nullptr,
                                           trial.memory()},
                     tensor);
  };
  const int32_t shape = trial.Between(0, 2);
  if (shape == 0) {
    const RotatedBox* boxes =
        ListOf(trial, tensor.shape.batch, [&](int64_t) { return AnyRotatedBox(trial); });
    return crop(Affine(), [&](Span<Affine> matrices) {
      return FitRotatedBoxes(trial.context(), {boxes, count}, tensor.shape.size, matrices);
    });
  }
  static constexpr Point kCorners[] = {{10, 10}, {40, 10}, {40, 30}, {10, 30}};
  const Point* points = ListOf(trial, 4 * tensor.shape.batch, [&](int64_t i) {
    return Point{kCorners[i % 4].x + trial.Real(-12, 12), kCorners[i % 4].y + trial.Real(-12, 12)};
  });
  if (shape == 1) {
    return crop(Homography(), [&](Span<Homography> matrices) {
      return FitQuads(trial.context(), {reinterpret_cast<const Quad*>(points), count},
                      tensor.shape.size, matrices);
    });
  }
  return crop(Affine(), [&](Span<Affine> matrices) {
    return FitLandmarks(trial.context(), {&points->x, tensor.shape.batch, 4}, kCorners, matrices);
  });
}

}  // namespace twincv::internal
