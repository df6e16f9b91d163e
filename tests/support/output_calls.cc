#include "tests/support/output_calls.h"

#include <algorithm>

#include "tests/support/heads.h"

namespace twincv::test {
namespace {

using enum DataType;

Detections AnyResults(Arguments& draw, int64_t batch, int32_t extras, bool rotated) {
  const int32_t capacity = draw.random.Between(0, 40);
  const int64_t all = batch * capacity;
  return {batch - draw.Spoils(),
          draw.Spoils() ? draw.random.Pick({-1, kMaxSide + 1}) : capacity,
          draw.AnyMemory(),
          draw.Pointer(draw.Blank<int32_t>(batch)),
          draw.Pointer(draw.Blank<Box>(all)),
          draw.Pointer(draw.Blank<float>(all)),
          draw.Pointer(draw.Blank<int32_t>(all)),
          draw.Pointer(draw.Blank<int32_t>(all)),
          draw.Pointer(draw.Blank<int32_t>(batch)),
          extras == 0 ? nullptr : draw.Pointer(draw.Blank<float>(all * extras)),
          extras - draw.Spoils(),
          rotated != draw.Spoils() ? draw.Blank<RotatedBox>(all) : nullptr};
}

NmsOptions AnyNmsOptions(Arguments& draw) {
  return {draw.Real(0, 1), draw.random.OneIn(2), draw.UpTo(NmsMethod::kOnePass),
          draw.UpTo(NmsMethod::kOnePass)};
}

template <typename Draw>
auto* ListOf(Arguments& draw, int64_t count, const Draw& each) {
  std::vector<decltype(each())> list(count);
  std::ranges::generate(list, each);
  return draw.Pointer(draw.device.UploadList(list));
}

RotatedBox AnyRotatedBox(Arguments& draw) {
  return {draw.Real(0, 4), draw.Real(0, 4), draw.Real(0, 9), draw.Real(1, 9), draw.Real(-2, 2)};
}

Detections AnyFound(Arguments& draw, int64_t batch, int32_t capacity, int32_t extras, bool rotated,
                    int32_t side) {
  const int64_t all = batch * capacity;
  const auto box = [&] {
    return Box{draw.Real(-1, side / 2), draw.Real(-1, side / 2), draw.Real(side / 3, side),
               draw.Real(side / 3, side)};
  };
  return {
      .batch = batch,
      .capacity = capacity,
      .memory = draw.AnyMemory(),
      .counts = ListOf(draw, batch, [&] { return draw.Whole(0, capacity); }),
      .boxes = ListOf(draw, all, box),
      .scores = ListOf(draw, all, [&] { return draw.Real(-1, 2); }),
      .classes = ListOf(draw, all, [&] { return draw.Whole(0, 2); }),
      .extras = extras > 0 ? ListOf(draw, all * extras, [&] { return draw.Real(-1, 1); }) : nullptr,
      .extra_values = extras,
      .rotated_boxes = rotated ? ListOf(draw, all, [&] { return AnyRotatedBox(draw); }) : nullptr};
}

// Maps, and placements that need not be a plan's.
struct TestMaps {
  TestMaps(Arguments& draw, int32_t channels)
      : batch(draw.random.Between(1, 2)), tensor(draw.SmallSize()) {
    Random& random = draw.random;
    const Size size = random.OneIn(4) ? tensor : Size{random.Between(1, 40), random.Between(1, 9)};
    view = {nullptr,
            {batch, channels, size, random.Pick({kF32, kF16, kBF16}),
             random.Pick({Layout::kNchw, Layout::kNhwc})},
            draw.AnyMemory()};
    view.data =
        draw.Pointer(draw.device.Upload(random.Values(view.shape.bytes(), view.shape.type)));
    if (draw.Spoils()) view.shape.channels = random.Pick({0, -1, kMaxTensorChannels + 1});
    if (draw.Spoils()) view.shape.type = kU8;
    const bool is_placed = !random.OneIn(4);
    for (int64_t i = 0; i < batch; ++i) {
      Rect content = {random.Between(0, tensor.width / 3), random.Between(0, tensor.height / 3),
                      tensor.width / 2 + 1, tensor.height / 2 + 1};
      if (random.OneIn(3)) content = {0, 0, tensor.width, tensor.height};
      const int32_t cut = random.Pick({0, 0, 3});
      sizes.push_back(random.OneIn(5) ? content.size() : draw.SmallSize());
      if (!is_placed) continue;
      placements.push_back(
          {{draw.Whole(0, 2), draw.Whole(0, 2), sizes[i].width, sizes[i].height},
           {draw.Whole(content.x - cut), content.y - cut, content.width + 2 * cut,
            draw.Whole(content.height + cut)},
           {content.x, draw.Whole(content.y), draw.Whole(content.width), content.height}});
    }
    tensor.width = draw.Spoils() ? random.Pick({0, -1, 1, kMaxSide + 1}) : tensor.width;
  }

  int64_t batch;
  Size tensor;
  TensorView view;
  std::vector<Size> sizes;
  std::vector<Placement> placements;
};

}  // namespace

std::vector<Placement> AnyPlacements(Arguments& draw, int64_t count, Size tensor) {
  std::vector<Placement> placements(count);
  for (Placement& each : placements)
    each = {draw.AnyRect({300, 300}), draw.AnyRect(tensor), draw.AnyRect(tensor)};
  return placements;
}

Run AnyDetect(Arguments& draw) {
  Random& random = draw.random;
  const auto layout = static_cast<HeadLayout>(random.Between(0, 7));
  const int32_t batch = random.Between(1, 3);
  const int32_t classes = random.Between(1, 20);
  const int32_t extras = HasQueries(layout) ? 0 : random.Pick({0, 0, 6});
  const DetectOptions options = {
      {draw.Named(layout),
       draw.Real(0.25f),
       draw.Whole(classes),
       {},
       layout != HeadLayout::kDetr && random.OneIn(3),
       draw.Whole(0, 90),
       draw.Whole(extras == 0 ? 0 : random.Pick({0, 2, 3})),
       draw.Whole(layout == HeadLayout::kDetrSigmoid ? random.Between(0, 50) : 0),
       {draw.Whole(300), 300}},
      AnyNmsOptions(draw)};
  std::vector<int32_t> kept(random.Pick({0, 0, 3}));
  for (int32_t& each : kept) each = draw.Whole(0, classes - 1);
  const Detections results = AnyResults(draw, batch, extras, HasRotatedBoxes(layout));
  const std::vector listed = AnyPlacements(draw, batch, {300, 300});
  const IndirectPlacements indirect = {draw.Pointer(draw.device.UploadList(listed))};
  const int form = random.Between(0, 5);

  const DataType type = random.Pick({DataType::kF32, DataType::kF16, DataType::kBF16});
  const int32_t rows = random.Between(0, 70);
  const int axis = random.Between(0, 2);
  const int64_t length = draw.Spoils() ? random.Pick({-1, kMaxSide + 1, 0}) : 1;
  const int64_t pitch = draw.Spoils() ? random.Pick({int64_t{1}, INT64_MIN, INT64_MAX - 3}) : 0;
  HeadView head = TestHead(random, layout, batch, rows, classes, extras, type).Upload(draw.device);
  if (length != 1) head.shape[axis] = length;
  if (pitch != 0 && head.shape[0] == 1) head.pitches[0] = pitch;
  head.data = draw.Pointer(head.data);
  head.boxes = draw.Pointer(head.boxes);
  return [=](Context& context) {
    DetectOptions all = options;
    all.decode.classes = kept;
    const Placements placements = form % 3 == 0   ? Placements()
                                  : form % 3 == 1 ? Placements(Span<const Placement>(listed))
                                                  : indirect;
    return form < 3 ? Detect(context, head, results, all, placements)
                    : Decode(context, head, results, all.decode, placements);
  };
}

Run AnyNms(Arguments& draw) {
  const int32_t batch = draw.random.Between(1, 2);
  const bool rotated = draw.random.OneIn(3);
  const NmsOptions options = AnyNmsOptions(draw);
  const Detections results = AnyResults(draw, batch, 0, rotated);
  const Candidates candidates = AnyFound(draw, batch, draw.random.Between(1, 30), 0, rotated, 9);
  return [=](Context& context) { return Nms(context, candidates, results, options); };
}

Run AnyMerge(Arguments& draw) {
  const int32_t extras = draw.random.Pick({0, 2});
  const bool rotated = draw.random.OneIn(3);
  const MergeOptions options = {draw.Real(0, 1), draw.UpTo(OverlapMetric::kIos),
                                draw.random.OneIn(2)};
  const Detections results = AnyResults(draw, 3, extras, rotated);
  std::vector<int32_t> frames(draw.random.Between(1, 6));
  for (int32_t& frame : frames) frame = draw.Whole(0, 2);
  if (draw.random.OneIn(2)) std::ranges::sort(frames);
  const Detections tiles =
      AnyFound(draw, std::ssize(frames), draw.random.Between(1, 8), extras, rotated, 9);
  return [=](Context& context) { return Merge(context, tiles, frames, results, options); };
}

Run AnyMaps(Arguments& draw) {
  const DataType type = draw.random.Pick({kU8, kI32, kF32});
  const TestMaps maps(draw, type == kF32 ? 1 : draw.random.Between(1, 6));
  const Interpolation filter =
      draw.Named(draw.random.Pick({Interpolation::kLinear, Interpolation::kCubic}));
  std::vector<MutableImageView> results;
  for (const Size size : maps.sizes) {
    results.push_back(
        TestImage::Noise(draw.random, size, PixelFormat::kGray, type == kU8 ? kU8 : kF32)
            .Upload(draw.device));
    results.back().type = draw.Named(type);
    results.back().size.width -= draw.Spoils();
  }
  return [=](Context& context) {
    const TensorPlacements placed = {maps.tensor, maps.placements};
    return type == kF32 ? Restore(context, maps.view, results, placed, filter)
                        : Segment(context, maps.view, results, placed);
  };
}

Run AnyInstances(Arguments& draw) {
  const int32_t channels = draw.random.Between(1, 5);
  const TestMaps maps(draw, channels);
  const MaskOptions options = {draw.UpTo(MaskForm::kCropped), draw.Real(-1, 1)};
  const Detections found = AnyFound(draw, maps.batch, draw.random.Between(1, 4), channels,
                                    draw.Spoils(), maps.sizes[0].width);
  std::vector<MaskList> lists;
  for (const Size size : maps.sizes) {
    const int64_t bytes = draw.random.Between(1, 4 * size.width * size.height);
    lists.push_back({draw.Pointer(draw.Blank<uint8_t>(bytes)), draw.Spoils() ? -1 : bytes,
                     draw.Pointer(draw.Blank<Rect>(found.capacity))});
  }
  return [=](Context& context) {
    return MakeMasks(context, maps.view, found, lists, {maps.tensor, maps.placements}, options);
  };
}

Run AnyFit(Arguments& draw) {
  const size_t count = draw.random.Between(1, 70);
  const int kind = draw.random.Between(0, 2);
  const Size size = draw.AnySize();
  const float* values =
      ListOf(draw, 12 * static_cast<int64_t>(count), [&] { return draw.Real(-1, 9); });
  auto* matrices = draw.Pointer(draw.Blank<Homography>(static_cast<int64_t>(count)));
  const Span affines(reinterpret_cast<Affine*>(matrices), count - draw.Spoils());
  const Landmarks landmarks = {values, static_cast<int64_t>(count), draw.Spoils() ? 1 : 4,
                               draw.random.Between(2, 3)};
  const std::vector<Point> places = {{draw.Real(0, 9), 1}, {5, 2}, {3, draw.Real(0, 9)}, {0, 0}};
  return [=](Context& context) {
    if (kind == 0)
      return FitRotatedBoxes(context, {reinterpret_cast<const RotatedBox*>(values), count}, size,
                             affines);
    if (kind == 1)
      return FitQuads(context, {reinterpret_cast<const Quad*>(values), count}, size,
                      {matrices, count});
    return FitLandmarks(context, landmarks, places, affines);
  };
}

}  // namespace twincv::test
