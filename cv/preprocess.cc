#include "twincv/preprocess.h"

#include <algorithm>
#include <optional>

#include "cv/plan.h"
#include "cv/sender.h"

namespace twincv {
namespace internal {
namespace {

// Absent where the plan's own geometry serves every image.
using Geometries = std::optional<Span<const Geometry>>;

Result<Framing> FrameAt(const PreprocessPlan& plan, int64_t index, Size image,
                        Geometries geometries) {
  if (!geometries) return FrameImage({"images", index}, plan.rule, image);
  const Result<FramingRule> own = LowerGeometry({"geometries", index}, (*geometries)[index]);
  TWINCV_RETURN_IF_ERROR(own.status());
  return FrameImage({"images", index}, *own, image);
}

Result<TensorShape> ShapeFor(const PreprocessPlan& plan, const ImageBatch& images,
                             Geometries geometries) {
  const PreprocessOptions& options = plan.options;
  const FramingRule& rule = plan.rule;
  TWINCV_RETURN_IF_ERROR(CheckBatch("images", images));
  if (geometries && static_cast<int64_t>(geometries->size()) != images.size()) {
    return Invalid("geometries has ", geometries->size(), " entries; expected one for each of ",
                   images.size(), " images");
  }
  // Without images, the size is what the smallest one would give.
  const Size smallest = {Max(rule.source.x + rule.source.width, 1),
                         Max(rule.source.y + rule.source.height, 1)};
  Size size = images.size() > 0 ? Size{} : Frame(rule, smallest).output;
  for (int64_t i = 0; i < (geometries ? images.size() : DistinctImages(images)); ++i) {
    const Result<Framing> framing = FrameAt(plan, i, images[i].size, geometries);
    TWINCV_RETURN_IF_ERROR(framing.status());
    if (options.canvas && (framing->output.width > options.canvas->width ||
                           framing->output.height > options.canvas->height)) {
      return Invalid("the output for images[", i, "] is ", framing->output,
                     "; expected it to fit the canvas, which is ", *options.canvas);
    }
    size = {Max(size.width, framing->output.width), Max(size.height, framing->output.height)};
  }
  const TensorShape shape = plan.ShapeOf(images.size(), options.canvas.value_or(size));
  if (shape.batch > 0 && shape.bytes() == 0) {
    return Invalid("the output would be ", shape, "; expected less than 2^63 bytes");
  }
  return shape;
}

// With a `host`, images may also be in its memory.
Status RunListed(ContextState& state, const PreprocessPlan& plan, const ImageBatch& images,
                 Geometries geometries, const TensorView& tensor, Span<Placement> placements,
                 Backend* host = nullptr) {
  const PreprocessOptions& options = plan.options;
  const Result<TensorShape> shape = ShapeFor(plan, images, geometries);
  TWINCV_RETURN_IF_ERROR(shape.status());
  if (!placements.empty() &&
      (static_cast<int64_t>(placements.size()) != images.size() || placements.data() == nullptr)) {
    return Invalid("placements has ", placements.data() == nullptr ? 0 : placements.size(),
                   " entries; expected none, or one for each of ", images.size(), " images");
  }
  if (images.size() == 0) return {};
  const Memory memory = state.backend->memory();
  TWINCV_RETURN_IF_ERROR(CheckShape("tensor", tensor.shape, *shape));
  const Result<CheckedTensor> output = CheckTensor("tensor", tensor, memory, true);
  TWINCV_RETURN_IF_ERROR(output.status());

  const bool strided = !images.is_list() && !geometries;
  Status warnings = geometries ? Status() : ReviewSizes(options, images);
  bool crosses = false;
  const int64_t repeats = images.is_list() ? 1 : images.size();
  for (int64_t i = 0; i < DistinctImages(images); ++i) {
    const ImageView image = images[i];
    const Memory own = host != nullptr && image.memory == Memory::Host() ? image.memory : memory;
    crosses = crosses || own != memory;
    TWINCV_RETURN_IF_ERROR(CheckView({"images", i}, image, own));
    TWINCV_RETURN_IF_ERROR(
        CheckDepth(options, plan.ReaderOf(image.format, image.type, image.yuv).depth));
    warnings = ReviewInput(options, image).WithWarningsOf(warnings);
    for (int plane = 0; plane < Describe(image.format).planes; ++plane) {
      const Region region = RegionOf(image, plane, repeats, images.image_pitch());
      TWINCV_RETURN_IF_ERROR(CheckInput({"images"}, region));
      TWINCV_RETURN_IF_ERROR(CheckApart({"images", i}, region, {"tensor"}, output->region));
    }
  }

  if (crosses) {
    std::vector<PlacedImage> placed(images.size());
    for (int64_t i = 0; i < images.size(); ++i) {
      placed[i] = {images[i], FrameAt(plan, i, images[i].size, geometries)->placement,
                   (*output)[i]};
      if (!placements.empty()) placements[i] = placed[i].placement;
    }
    return plan.Write(state, tensor, [&] { return RunAcross(*host, state, plan, placed); })
        .WithWarningsOf(warnings);
  }

  state.jobs.resize(strided ? 1 : images.size());
  for (int64_t i = 0; i < std::ssize(state.jobs); ++i) {
    const ImageView image = images[i];
    const Placement placement = FrameAt(plan, i, image.size, geometries)->placement;
    const Reader reader = plan.ReaderOf(image.format, image.type, image.yuv);
    state.jobs[i] = {
        MakeImageJob(MakeSource(image), reader, options.interpolation, placement, (*output)[i]),
        reader};
    if (!placements.empty()) {
      std::fill_n(&placements[i], strided ? images.size() : 1, placement);
    }
  }
  const ResizeCall call = {
      plan.writer,
      {images.size(), state.jobs.data(), strided, images.image_pitch(), output->image_pitch}};
  return plan.Write(state, tensor, [&] { return state.backend->Resize(call); })
      .WithWarningsOf(warnings);
}

Status RunIndirect(ContextState& state, const PreprocessPlan& plan, const IndirectBatch& images,
                   const TensorView& tensor, Placement* placements) {
  const PreprocessOptions& options = plan.options;
  const FramingRule& rule = plan.rule;
  const Memory memory = state.backend->memory();
  TWINCV_RETURN_IF_ERROR(CheckIndirect(images, memory));
  const Reader reader = plan.ReaderOf(images.format, images.type, images.yuv);
  TWINCV_RETURN_IF_ERROR(CheckDepth(options, reader.depth));
  if (images.count == 0) return {};
  TWINCV_RETURN_IF_ERROR(CheckList("placements", placements, false));
  const Result<CheckedTensor> output = plan.CheckAnySize(tensor, images.count, memory);
  TWINCV_RETURN_IF_ERROR(output.status());

  const IndirectImages indirect = {images, placements, options.interpolation, rule};
  ResizeCall call = {plan.writer, {images.count}};
  if (memory == Memory::Host()) {
    state.jobs.resize(images.count);
    for (int64_t i = 0; i < images.count; ++i) {
      Placement placement;
      state.jobs[i] = {MakeJobOrPadding(ValidView(images, i), Whole(images.images[i].size), rule,
                                        options.interpolation, reader, (*output)[i], placement),
                       reader};
      if (placements != nullptr) placements[i] = placement;
    }
  } else {
    state.jobs.assign(1, {{{}, {}, output->first}, reader});
    call.jobs.strided = true;
    call.jobs.target_stride = output->image_pitch;
    call.indirect = indirect;
  }
  call.jobs.list = state.jobs.data();
  return plan.Write(state, tensor, [&] { return state.backend->Resize(call); })
      .WithWarningsOf(ReviewInput(options, {{}, images.format, images.type, {}, {}, images.yuv}));
}

}  // namespace

Status CheckIndirect(const IndirectBatch& images, Memory memory) {
  TWINCV_RETURN_IF_ERROR(CheckCount("images", images.count));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"images.format"}, images.format));
  TWINCV_RETURN_IF_ERROR(CheckMemory({"images.memory"}, images.memory, memory));
  TWINCV_RETURN_IF_ERROR(CheckEncoding({"images"}, images.yuv));
  if (!CanHold(images.format, images.type))
    return Invalid("images.type is ", images.type, "; expected one that ", images.format,
                   " can hold");
  return images.count == 0 ? Status() : CheckList("images", images.images, true);
}

Result<CheckedTensor> PreprocessPlan::CheckAnySize(const TensorView& tensor, int64_t batch,
                                                   Memory memory) const {
  TWINCV_RETURN_IF_ERROR(CheckSize({"tensor.shape.size"}, tensor.shape.size));
  TWINCV_RETURN_IF_ERROR(CheckShape("tensor", tensor.shape,
                                    ShapeOf(batch, options.canvas.value_or(tensor.shape.size))));
  return CheckTensor("tensor", tensor, memory, true);
}

}  // namespace internal

using namespace internal;  // NOLINT(google-build-using-namespace)

Result<Preprocess> Preprocess::Create(const PreprocessOptions& options) {
  return Guard([&]() -> Result<Preprocess> {
    TWINCV_RETURN_IF_ERROR(CheckEnum({"interpolation"}, options.interpolation));
    const Result<FramingRule> rule = LowerGeometry({"geometry"}, options.geometry);
    TWINCV_RETURN_IF_ERROR(rule.status());
    if (options.canvas) TWINCV_RETURN_IF_ERROR(CheckSize({"canvas"}, *options.canvas));
    if (options.input_type) TWINCV_RETURN_IF_ERROR(CheckEnum({"input_type"}, *options.input_type));
    auto plan = std::make_shared<Plan>(Plan{{options, *rule, {}}});
    Result<Writer> writer = LowerWriter(options, plan->table);
    TWINCV_RETURN_IF_ERROR(writer.status());
    if (!options.mean_image.empty()) {
      TWINCV_RETURN_IF_ERROR(MeanImage::Check(options));
      plan->mean_image = std::make_unique<MeanImage>(options);
      plan->options.mean_image = plan->mean_image->planes();
      *writer = PlainWriter(writer->channels, options.type, options.layout);
      SetFill(options.fill, options.fill_mode, *writer);
    }
    plan->writer = *writer;
    plan->given_table.assign(options.table.begin(), options.table.end());
    plan->options.table = plan->given_table;
    Preprocess preprocess;
    preprocess.plan_ = std::move(plan);
    if (!options.input_type) return preprocess;
    return {preprocess, ReviewValues(options, *options.input_type)};
  });
}

Status Preprocess::Check() const {
  if (plan_ != nullptr) return {};
  return Invalid("the plan is empty; expected one from a Preprocess::Create that succeeded");
}

const PreprocessOptions& Preprocess::options() const {
  static constexpr PreprocessOptions kDefaults;
  return plan_ != nullptr ? plan_->options : kDefaults;
}

std::optional<Size> Preprocess::fixed_size() const {
  if (plan_ == nullptr) return std::nullopt;
  if (plan_->options.canvas) return plan_->options.canvas;
  const FramingRule& rule = plan_->rule;
  using enum FramingRule::Kind;
  const bool fixed = rule.source.width > 0 || rule.kind == kShortSideCrop ||
                     (rule.kind == kLetterbox && rule.letterbox.stride == 0) ||
                     (rule.kind == kExplicit && (rule.resized.width > 0 || rule.crop.width > 0));
  const Result<TensorShape> shape = OutputShape({});
  return fixed && shape.ok() ? std::optional(shape->size) : std::nullopt;
}

Result<TensorShape> Preprocess::OutputShape(const ImageBatch& images) const {
  return Guard([&] { return plan_ ? ShapeFor(*plan_, images, std::nullopt) : Check(); });
}

Result<TensorShape> Preprocess::OutputShape(const ImageBatch& images,
                                            Span<const Geometry> geometries) const {
  return Guard([&] { return plan_ ? ShapeFor(*plan_, images, geometries) : Check(); });
}

Result<Placement> Preprocess::Place(Size image) const {
  return Guard([&]() -> Result<Placement> {
    TWINCV_RETURN_IF_ERROR(Check());
    const Result<Framing> framing = FrameImage({"image"}, plan_->rule, image);
    TWINCV_RETURN_IF_ERROR(framing.status());
    return framing->placement;
  });
}

Status Preprocess::Run(Context& context, const ImageBatch& images, const TensorView& tensor,
                       Span<Placement> placements) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? RunListed(state, *plan_, images, std::nullopt, tensor, placements) : Check();
  });
}

Status Preprocess::Run(Context& context, const ImageBatch& images, Span<const Geometry> geometries,
                       const TensorView& tensor, Span<Placement> placements) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? RunListed(state, *plan_, images, geometries, tensor, placements) : Check();
  });
}

Status Preprocess::Run(Context& host, Context& device, const ImageBatch& images,
                       const TensorView& tensor, Span<Placement> placements) const {
  return ContextState::Enter(device, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(plan_ ? CheckHostContext(host) : Check());
    return RunListed(state, *plan_, images, std::nullopt, tensor, placements,
                     &ContextState::BackendOf(host));
  });
}

Status Preprocess::Run(Context& host, Context& device, const ImageBatch& images,
                       Span<const Geometry> geometries, const TensorView& tensor,
                       Span<Placement> placements) const {
  return ContextState::Enter(device, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(plan_ ? CheckHostContext(host) : Check());
    return RunListed(state, *plan_, images, geometries, tensor, placements,
                     &ContextState::BackendOf(host));
  });
}

Status Preprocess::Run(Context& context, const IndirectBatch& images, const TensorView& tensor,
                       Placement* placements) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return plan_ ? RunIndirect(state, *plan_, images, tensor, placements) : Check();
  });
}

}  // namespace twincv
