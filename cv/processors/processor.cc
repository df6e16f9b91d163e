#include "twincv/processor.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "cv/presets/internal.h"
#include "cv/processors/builder.h"
#include "cv/processors/config.h"
#include "cv/sender.h"

namespace twincv {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

static_assert(AreInOrder(FeatureType::kBool, FeatureType::kU8, FeatureType::kI32, FeatureType::kI64,
                         FeatureType::kF16, FeatureType::kBF16, FeatureType::kF32,
                         FeatureType::kF64));
constexpr std::pair<const char*, int> kFeatureTypes[] = {
    {"bool", 1},     {"uint8", 1},   {"int32", 4},   {"int64", 8},  {"float16", 2},
    {"bfloat16", 2}, {"float32", 4}, {"float64", 8}, {"invalid", 0}};

const std::pair<const char*, int>& Describe(FeatureType type) {
  return kFeatureTypes[Min<size_t>(static_cast<size_t>(type), std::size(kFeatureTypes) - 1)];
}

Status Empty() {
  return Invalid("the processor is empty; expected one from a Processor::FromJson that succeeded");
}

Pipeline PipelineOf(const Config& config, std::optional<Pipeline> given) {
  const uint32_t traits = config.row->traits;
  const Pipeline pipeline =
      given.value_or(config.names_pillow || (traits & kOnlyPillow) != 0 ? Pipeline::kPillow
                                                                        : Pipeline::kTorchvision);
  RefuseUnless(CheckPipelineOfTransformers(pipeline));
  if ((traits & (pipeline == Pipeline::kPillow ? kNoPillow : kOnlyPillow)) != 0)
    Refuse("pipeline is ", pipeline, "; expected the other, since transformers has only that for ",
           config.row->name);
  return pipeline;
}

std::shared_ptr<const ProcessorState> WithValues(ProcessorState state) {
  const auto add = [&](std::string_view prefix, DataType plain) {
    state.values.push_back(LowerValues(state.settings, state.row->traits, *state.options.pipeline,
                                       prefix, plain, state.options.type));
  };
  state.values.clear();
  add("", DataType::kU8);
  add("", DataType::kF32);
  if (state.settings.Has("high_res_size")) add("high_res_", DataType::kU8);
  return std::make_shared<const ProcessorState>(std::move(state));
}

Status CheckSizes(Span<const Size> sizes, Span<const int32_t> groups, DataType type) {
  if (sizes.empty() || sizes.data() == nullptr)
    return Invalid("there are no images; expected at least one");
  TWINCV_RETURN_IF_ERROR(CheckCount("images", std::ssize(sizes)));
  TWINCV_RETURN_IF_ERROR(CheckCount("groups", std::ssize(groups)));
  for (int64_t i = 0; i < std::ssize(sizes); ++i)
    TWINCV_RETURN_IF_ERROR(CheckSize({"images", i, ".size"}, sizes[i]));
  if (type != DataType::kU8 && type != DataType::kF32)
    return Invalid("the images are ", type, "; expected uint8 or float32");
  if (groups.empty()) return {};
  if (groups.data() != nullptr && std::ranges::min(groups) >= 0 &&
      std::accumulate(groups.begin(), groups.end(), int64_t{0}) == std::ssize(sizes))
    return {};
  return Invalid("groups does not add up; expected counts from 0 whose sum is the ", sizes.size(),
                 " images");
}

}  // namespace

const char* Name(FeatureType type) { return Describe(type).first; }
int SizeOf(FeatureType type) { return Describe(type).second; }

int64_t Feature::bytes() const {
  int64_t values_in_all = 0;
  for (const std::vector<int64_t>& shape : shapes)
    values_in_all += std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
  return values_in_all * SizeOf(type);
}

std::vector<uint8_t> Feature::PackedValues() const {
  const auto as = [&]<typename T>(T) {
    std::vector<uint8_t> packed(values.size() * sizeof(T));
    for (size_t i = 0; i < values.size(); ++i)
      Store(static_cast<T>(values[i]), &packed[i * sizeof(T)]);
    return packed;
  };
  return type == FeatureType::kI32   ? as(int32_t{})
         : type == FeatureType::kI64 ? as(int64_t{})
         : type == FeatureType::kF32 ? as(float{})
         : type == FeatureType::kF64 ? as(double{})
                                     : as(uint8_t{});
}

std::optional<std::vector<int64_t>> Feature::StackedShape() const {
  if (form == FeatureForm::kJoinedArrays && !shapes.empty() && !shapes[0].empty()) {
    std::vector<int64_t> joined = shapes[0];
    for (size_t i = 1; i < shapes.size(); ++i) joined[0] += shapes[i].empty() ? 0 : shapes[i][0];
    return joined;
  }
  if (std::ranges::adjacent_find(shapes, std::not_equal_to()) != shapes.end()) return std::nullopt;
  std::vector<int64_t> shape = shapes.empty() ? std::vector<int64_t>() : shapes[0];
  if (form != FeatureForm::kArray && form != FeatureForm::kNumber)
    shape.insert(shape.begin(), std::ssize(shapes));
  return shape;
}

Span<const Feature> FeatureBatch::features() const {
  return program_ ? Span<const Feature>(program_->features) : Span<const Feature>();
}

Status FeatureBatch::Run(Context& context, const ImageBatch& images,
                         Span<void* const> outputs) const {
  return ContextState::Enter(context, [&](ContextState& state) {
    return program_ ? RunProgram(*program_, state, nullptr, images, outputs) : Empty();
  });
}

Status FeatureBatch::Run(Context& host, Context& device, const ImageBatch& images,
                         Span<void* const> outputs) const {
  return ContextState::Enter(device, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(program_ ? CheckHostContext(host) : Empty());
    return RunProgram(*program_, state, &ContextState::BackendOf(host), images, outputs);
  });
}

Result<Processor> Processor::FromJson(std::string_view json, const ProcessorOptions& options) {
  return GuardRefusals([&]() -> Result<Processor> {
    if (options.type && (!CheckEnum({"type"}, *options.type).ok() || !IsFloat(*options.type)))
      return Invalid("type is ", *options.type, "; expected float16, bfloat16 or float32");
    constexpr int64_t kMostBytes = int64_t{1} << 50;
    if (options.max_bytes < 1 || options.max_bytes > kMostBytes)
      return Invalid("max_bytes is ", options.max_bytes, "; expected 1 to ", kMostBytes);
    if (options.pillow != 12 && options.pillow != 13)
      return Invalid("pillow is ", options.pillow, "; expected 12 or 13");
    Config config = ReadConfig(json, options.video);
    ProcessorState state = {config.row,
                            options,
                            config.settings,
                            std::make_shared<const Settings>(config.settings),
                            std::move(config.ignored),
                            {}};
    state.options.pipeline = PipelineOf(config, options.pipeline);
    Processor processor;
    processor.state_ = WithValues(std::move(state));
    return processor;
  });
}

Result<Processor> Processor::With(std::string_view json) const {
  return GuardRefusals([&]() -> Result<Processor> {
    if (!state_) return Empty();
    ProcessorState state = *state_;
    state.settings = Override(std::move(state.settings), json);
    Processor processor;
    processor.state_ = WithValues(std::move(state));
    return processor;
  });
}

std::string Processor::name() const {
  return state_ ? Concat(state_->row->name, state_->options.video ? "Video" : "Image", "Processor")
                : "";
}

const ProcessorState* ProcessorState::Of(const Processor& processor) {
  return processor.state_.get();
}

Pipeline Processor::pipeline() const {
  return state_ ? *state_->options.pipeline : Pipeline::kTorchvision;
}

std::string Processor::ToJson() const { return state_ ? JsonOf(state_->settings) : "{}"; }

Span<const std::string> Processor::ignored_settings() const {
  return state_ ? Span<const std::string>(state_->ignored) : Span<const std::string>();
}

Result<FeatureBatch> Processor::Measure(Span<const Size> sizes, Span<const int32_t> groups,
                                        DataType type) const {
  return GuardRefusals([&]() -> Result<FeatureBatch> {
    TWINCV_RETURN_IF_ERROR(state_ ? CheckSizes(sizes, groups, type) : Empty());
    auto program = std::make_shared<Program>();
    program->processor = state_;
    program->sizes.assign(sizes.begin(), sizes.end());
    program->type = type;
    Builder builder(*program, groups);
    try {
      state_->row->recipe(builder);
    } catch (const Refusal& refusal) {
      const int32_t index = builder.current_image();
      if (index == kNone) throw;
      return Invalid("images[", index, "], which is ", sizes[index], ": ",
                     refusal.status.message());
    }
    builder.Finish();
    FeatureBatch batch;
    batch.program_ = std::move(program);
    return batch;
  });
}

Result<std::vector<int64_t>> Processor::SampleFrames(const VideoInfo& video) const {
  return GuardRefusals([&]() -> Result<std::vector<int64_t>> {
    if (!state_) return Empty();
    if (!state_->options.video) return Invalid(name(), " takes images; expected a video processor");
    constexpr int64_t kMostFrames = int64_t{1} << 24;
    const auto is_valid = [](std::optional<double> value) {
      return !value || (std::isfinite(*value) && *value > 0);
    };
    if (video.frames < 1 || video.frames > kMostFrames || !is_valid(video.fps) ||
        !is_valid(video.seconds))
      return Invalid("the video has ", video.frames, " frames; expected 1 to ", kMostFrames,
                     ", and any rate or duration to be above 0");
    std::vector<int64_t> frames;
    if (state_->settings.Flag("do_sample_frames"))
      return state_->row->frames(state_->settings, *state_->initial, video);
    frames.resize(video.frames);
    std::iota(frames.begin(), frames.end(), 0);
    return frames;
  });
}

}  // namespace twincv
