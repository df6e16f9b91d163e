#include "tests/support/calls.h"

#include "tests/support/arguments.h"
#include "tests/support/output_calls.h"
#include "tests/support/processors.h"
#include "tests/support/warps.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

struct Pairs {
  explicit Pairs(Arguments& draw)
      : kind(draw.AnyKind(kBgrPlanar)),
        count(draw.random.Between(1, 3)),
        from(draw.Images(kind, count)),
        to(draw.Spoils() ? from : draw.Images(kind, count - draw.Spoils())) {}

  ImageKind kind;
  int64_t count;
  TestBatch from;
  TestBatch to;
};

// Frames, a plan, and a tensor of any size with a slot for each frame or crop.
struct Frames {
  Frames(Arguments& draw, bool warps)
      : kind(draw.AnyKind(kI410)),
        count(draw.random.Between(1, 3)),
        images(draw.Images(kind, count)),
        options(draw.AnyOptions(images.SizeOf(0), warps)) {}

  TensorView Tensor(Arguments& draw, int64_t slots) const {
    const Size own = Preprocess::Create(options)->fixed_size().value_or(draw.SmallSize());
    return draw.Tensor(
        {slots, PackedChannels(options.channels), own, options.type, options.layout});
  }

  IndirectBatch Indirect(Arguments& draw) const {
    const std::vector<ImageView>& views = images.const_views;
    return {draw.Pointer(draw.device.UploadList(views)),
            std::ssize(views),
            draw.Named(kind.format),
            draw.AnyMemory(),
            kind.type,
            kind.yuv};
  }

  // `call` takes the plan, the context and the images.
  template <typename Call>
  Run With(const Call& call) const {
    return [*this, call](Context& context) {
      const Result<Preprocess> plan = Preprocess::Create(options);
      return plan.ok() ? call(*plan, context, images.sources()) : plan.status();
    };
  }

  ImageKind kind;
  int64_t count;
  TestBatch images;
  PreprocessOptions options;
};

struct Positions {
  Positions(Arguments& draw, int64_t images) : kind(draw.random.Between(0, 3)) {
    const int64_t count = draw.Spoils() ? 4 : draw.random.Pick({int64_t{1}, images});
    for (int64_t i = 0; i < count; ++i) {
      const double* m = affines.emplace_back(draw.AnyMatrix()).m;
      homographies.push_back({{m[0], m[1], m[2], m[3], m[4], m[5], draw.Real(-2, 2) / 64,
                               draw.Real(-2, 2) / 64, draw.Real(1.0f)}});
    }
    if (kind < 2) return;
    const ImageKind floats = {kind == 2 ? kGrayAlpha : kGray, DataType::kF32};
    x = draw.Images(floats, count);
    if (kind == 3) y = draw.Images(floats, count, &x);
    style = {{},
             {},
             draw.UpTo(MapKind::kRelativeNormalized),
             AnyWarpFilter(draw.random),
             draw.random.OneIn(2)};
  }

  Maps AsMaps() const {
    return {x.sources(), y.sources(), style.kind, style.interpolation, style.align_corners};
  }

  int kind;  // Affine, perspective, one map, or two.
  std::vector<Affine> affines;
  std::vector<Homography> homographies;
  TestBatch x;
  TestBatch y;
  Maps style;
};

Run AnyResize(Arguments& draw) {
  const ResizeOptions options = {draw.UpTo(Interpolation::kTorchFloatBicubicNoAntialias)};
  return [options, pairs = Pairs(draw)](Context& context) {
    return Resize(context, pairs.from.sources(), pairs.to.destinations(), options);
  };
}

Run AnyResizeByScale(Arguments& draw) {
  Random& random = draw.random;
  const auto factor = [&] {
    return draw.Real(1.0f) * random.Pick({0.2, 0.25, 1 / 3.0, 0.5, 0.5, 0.7, 1.0, 1.02, 2.0});
  };
  const ResizeOptions options = {draw.UpTo(Interpolation::kCatmullRom),
                                 ScaleFactors{factor(), factor()}};
  const ImageKind kind = draw.AnyKind(kBgrPlanar);
  const int64_t count = random.Between(1, 3);
  const TestBatch from = draw.Images(kind, count);
  TestBatch scaled = from;
  for (MutableImageView& view : scaled.views) {
    const Size size = *ScaledSize(view.size, *options.scale);
    view.size = {std::clamp(size.width, 1, 600), std::clamp(size.height, 1, 600)};
  }
  return [options, from, to = draw.Images(kind, count, &scaled)](Context& context) {
    return Resize(context, from.sources(), to.destinations(), options);
  };
}

Run AnyResizeInFloat64(Arguments& draw) {
  Random& random = draw.random;
  const auto interpolation = draw.Named(static_cast<Interpolation>(
      static_cast<int>(
          random.Pick({Interpolation::kPillowNearest, Interpolation::kPillow13Nearest})) +
      random.Between(0, 5)));
  TensorShape shape = {random.Between(1, 3), 1, draw.SmallSize(),
                       random.Pick({DataType::kU16, DataType::kI32, DataType::kF32})};
  const TensorView source = draw.Tensor(shape, true);
  shape.size = draw.SmallSize();
  return [=, destination = draw.Tensor(shape)](Context& context) {
    return ResizeInFloat64(context, source, destination, interpolation);
  };
}

Run AnyColor(Arguments& draw) {
  ColorOptions options = {draw.UpTo(ChromaSampling::kTopLeft)};
  if (draw.random.OneIn(6))
    options.background = ChannelValues{draw.Real(255.0f), 0, draw.Real(77.0f)};
  const ImageKind kind = draw.AnyKind(kI410);
  ImageKind other = draw.AnyKind(kYv12);
  if (!IsYuv(other.format) && !draw.Spoils()) other.type = kind.type;
  const int64_t count = draw.random.Between(1, 2);
  const TestBatch from = draw.Images(kind, count);
  return [options, from, to = draw.Images(other, count, &from)](Context& context) {
    return ConvertColor(context, from.sources(), to.destinations(), options);
  };
}

Run AnyTensor(Arguments& draw) {
  Random& random = draw.random;
  const TensorShape from = {random.Between(1, 3), random.Between(1, 9), draw.SmallSize(),
                            random.AnyType(), random.Pick({Layout::kNchw, Layout::kNhwc})};
  TensorShape to = {from.batch, from.channels, from.size, random.AnyType(),
                    random.Pick({Layout::kNchw, Layout::kNhwc})};
  TensorOptions options;
  if (random.OneIn(3)) options.count = draw.Whole(0, static_cast<int32_t>(from.batch));
  if (random.OneIn(3)) to.size = options.crop.emplace(draw.AnyRect(from.size)).size();
  if (random.OneIn(3)) {
    to.channels = random.Between(1, from.channels);
    options.first_channel = draw.Whole(0, from.channels - to.channels);
  }
  const int few = to.channels <= 4 ? to.channels : 1;
  if (few > 1 && random.OneIn(3))
    options.order = {draw.Whole(0, few - 1), draw.Whole(0, few - 1), draw.Whole(0), draw.Whole(1)};
  options.normalization = draw.AnyNormalization(few);
  if (few > 1 && random.OneIn(4)) {
    options.normalization.mean = {0};
    options.mean_image = draw.Tensor({1, to.channels, to.size, DataType::kF32, to.layout}, true);
  }
  const TensorView source = draw.Tensor(from, true);
  const TensorView destination = random.Between(0, 15) == 15 ? source : draw.Tensor(to);
  return [=](Context& context) { return ConvertTensor(context, source, destination, options); };
}

Run AnyWarp(Arguments& draw) {
  const Pairs pairs(draw);
  const WarpOptions options = {
      draw.Spoils() ? draw.UpTo(Interpolation::kTorchFloatBicubicNoAntialias)
                    : AnyWarpFilter(draw.random),
      draw.UpTo(Border::kTransparent), draw.Values(PackedChannels(pairs.kind.format), 0, 255),
      draw.random.OneIn(2)};
  return [=, at = Positions(draw, pairs.count)](Context& context) {
    const ImageBatch from = pairs.from.sources();
    const MutableImageBatch to = pairs.to.destinations();
    if (at.kind == 0) return WarpAffine(context, from, to, at.affines, options);
    if (at.kind == 1) return WarpPerspective(context, from, to, at.homographies, options);
    return Remap(context, from, to, at.AsMaps(),
                 {options.interpolation, options.border, options.border_value});
  };
}

Run AnyPreprocess(Arguments& draw) {
  const Frames frames(draw, false);
  std::vector<Geometry> own;
  for (int64_t i = draw.random.OneIn(4) ? 0 : frames.count; i < frames.count; ++i)
    own.push_back(draw.AnyGeometry(frames.images.SizeOf(i)));
  const Result<Preprocess> early = Preprocess::Create(frames.options);
  const ImageBatch batch = frames.images.sources();
  const TensorView tensor =
      draw.Tensor(*(own.empty() ? early->OutputShape(batch) : early->OutputShape(batch, own)));
  const size_t count = frames.count - draw.Spoils();
  const Span<Placement> placements = {
      reinterpret_cast<Placement*>(draw.device.OnHost(Bytes(frames.count * sizeof(Placement)))),
      count};
  return frames.With([=](const Preprocess& plan, Context& context, const ImageBatch& images) {
    return own.empty() ? plan.Run(context, images, tensor, placements)
                       : plan.Run(context, images, own, tensor, placements);
  });
}

Run AnyIndirectPreprocess(Arguments& draw) {
  const Frames frames(draw, false);
  const IndirectBatch batch = frames.Indirect(draw);
  const TensorView tensor = frames.Tensor(draw, batch.count);
  Placement* placements = draw.Pointer(draw.Blank<Placement>(frames.count));
  return frames.With([=](const Preprocess& plan, Context& context, const ImageBatch&) {
    return plan.Run(context, batch, tensor, placements);
  });
}

Run AnyWarpToTensor(Arguments& draw) {
  const Frames frames(draw, true);
  const PlanWarpOptions options = {draw.UpTo(Border::kWrap), draw.random.OneIn(2)};
  const Positions at(draw, frames.count);
  const TensorView tensor = frames.Tensor(draw, frames.count);
  return frames.With([=](const Preprocess& plan, Context& context, const ImageBatch& images) {
    if (at.kind == 0) return plan.WarpAffine(context, images, at.affines, tensor, options);
    if (at.kind == 1)
      return plan.WarpPerspective(context, images, at.homographies, tensor, options);
    return plan.Remap(context, images, at.AsMaps(), tensor, options.border);
  });
}

// `last` follows the tensor among the arguments of an indirect call.
template <typename Crop, typename Shape, typename Last>
Run CropsOf(Arguments& draw, const Frames& frames, const std::vector<Shape>& shapes, Last last) {
  std::vector<Crop> listed;
  std::vector<int32_t> owners;
  for (const Shape& shape : shapes) {
    owners.push_back(draw.Whole(0, static_cast<int32_t>(frames.count) - 1));
    listed.push_back({shape, owners.back()});
  }
  const TensorView tensor = frames.Tensor(draw, std::ssize(shapes));
  const int form = draw.random.Between(0, 2);
  const std::vector counts = {draw.Whole(0, 6), draw.Whole(0, 6), draw.Whole(0, 6)};
  const IndirectCrops<Shape> crops = {
      draw.Pointer(draw.device.UploadList(shapes)), std::ssize(shapes),
      draw.random.OneIn(3) ? nullptr : draw.device.UploadList(owners),
      draw.random.OneIn(3) ? nullptr : draw.device.UploadList(counts), draw.AnyMemory()};
  const IndirectBatch indirect = frames.Indirect(draw);
  return frames.With([=](const Preprocess& plan, Context& context, const ImageBatch& images) {
    if (form == 0) return plan.Crop(context, images, listed, tensor);
    return plan.Crop(context, form == 1 ? CropFrames(images) : indirect, crops, tensor, last);
  });
}

Run AnyBoxCrops(Arguments& draw) {
  Frames frames(draw, false);
  if (!draw.Spoils()) frames.options.geometry.source.reset();
  std::vector<Box> boxes(frames.count * draw.random.Between(1, 2));
  for (Box& box : boxes)
    box = {draw.Real(-3, 1), draw.Real(-3, 1), draw.Real(1, 60), draw.Real(1, 30)};
  return CropsOf<BoxCrop>(draw, frames, boxes, draw.Blank<Placement>(std::ssize(boxes)));
}

Run AnyMatrixCrops(Arguments& draw) {
  const Frames frames(draw, true);
  std::vector<Affine> matrices(frames.count * draw.random.Between(1, 2));
  for (Affine& matrix : matrices) matrix = draw.AnyMatrix();
  const PlanWarpOptions options = {draw.UpTo(Border::kWrap), draw.random.OneIn(2)};
  if (draw.random.OneIn(2)) return CropsOf<AffineCrop>(draw, frames, matrices, options);
  std::vector<Homography> homographies;
  homographies.reserve(matrices.size());
  for (const auto& [m] : matrices)
    homographies.push_back(
        {{m[0], m[1], m[2], m[3], m[4], m[5], draw.Real(-2, 2) / 256, draw.Real(-2, 2) / 256, 1}});
  return CropsOf<PerspectiveCrop>(draw, frames, homographies, options);
}

Run AnyMask(Arguments& draw) {
  const TensorShape shape = {draw.random.Between(1, 3), 1, draw.SmallSize(), draw.random.AnyType()};
  const std::vector placements = AnyPlacements(draw, shape.batch, shape.size);
  return [placements, mask = draw.Tensor(shape)](Context& context) {
    return WriteMask(context, placements, mask);
  };
}

Run AnyProcessor(Arguments& draw) {
  const ProcessorCase test(draw.random);
  std::vector<ImageView> images = UploadAll(draw.device, test.images);
  images[0].size.width = draw.Whole(images[0].size.width);
  images[0].memory = draw.AnyMemory();
  std::vector<void*> outputs = test.UploadOutputs(draw.device);
  for (void*& output : outputs) output = draw.Spoils() ? nullptr : output;
  return [batch = test.batch, images, outputs](Context& context) {
    return batch.Run(context, images, outputs);
  };
}

}  // namespace

PreparedCall PrepareAnyCall(Random& random, Device& device, bool hostile) {
  Arguments draw(random, device, hostile);
  const auto [name, prepare] = random.Pick<std::pair<const char*, Run (*)(Arguments&)>>(
      {{"resize", AnyResize},
       {"resize by a scale", AnyResizeByScale},
       {"resize in float64", AnyResizeInFloat64},
       {"colour", AnyColor},
       {"tensor", AnyTensor},
       {"warp", AnyWarp},
       {"preprocess", AnyPreprocess},
       {"indirect preprocess", AnyIndirectPreprocess},
       {"warp to a tensor", AnyWarpToTensor},
       {"box crops", AnyBoxCrops},
       {"matrix crops", AnyMatrixCrops},
       {"mask", AnyMask},
       {"detect", AnyDetect},
       {"nms", AnyNms},
       {"merge", AnyMerge},
       {"maps", AnyMaps},
       {"instances", AnyInstances},
       {"fit", AnyFit},
       {"processor", AnyProcessor}});
  return {name, prepare(draw)};
}

testing::AssertionResult AgreeOnAnyCall(const Random& random, Device& device, Device& reference) {
  struct Effect {
    const char* name;
    Status status;
    Bytes before;
    Bytes after;
  };
  const auto effect_on = [&](Device& on) {
    Random choices = random;
    const PreparedCall call = PrepareAnyCall(choices, on, true);
    const Bytes before = on.Contents();
    Effect effect = {call.name, call.run(on.context()), before, on.Contents()};
    on.FreeAll();
    return effect;
  };
  const Effect expected = effect_on(reference);
  const Effect actual = effect_on(device);
  const StatusCode code = actual.status.code();
  if (code != expected.status.code() ||
      (!actual.status.ok() && code != StatusCode::kInvalidArgument)) {
    return testing::AssertionFailure()
           << actual.name << " gave \"" << actual.status.message() << "\", and the reference \""
           << expected.status.message() << '"';
  }
  return SameBytes(actual.after, actual.status.ok() ? expected.after : actual.before)
         << ", after " << actual.name << " gave \"" << actual.status.message() << '"';
}

}  // namespace twincv::test
