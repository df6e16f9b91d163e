// Runs a Program. Images are taken a few at a time, so that what is kept of them stays in the
// caches and scratch memory does not grow with the batch. Within such a part, all steps that share
// a stage and a level make one call of the backend.

#include <algorithm>
#include <optional>

#include "cv/plan.h"
#include "cv/processors/program.h"
#include "cv/sender.h"

namespace twincv::internal {
namespace {

// A part ends with the image that brings its scratch memory to this.
constexpr int64_t kPartBytes = int64_t{32} << 20;
constexpr int64_t kAlignment = 256;

int64_t Aligned(int64_t bytes) { return DivideRoundingUp(bytes, kAlignment) * kAlignment; }

Status CheckFormat(const Program& program, int64_t index, const ImageView& image) {
  const ProcessorState& processor = *program.processor;
  const FormatInfo format = Describe(image.format);
  if (format.channels > format.colors() && !processor.options.ignore_alpha)
    return Invalid(
        "images[", index, "] is ", image.format,
        "; expected no alpha: blend it onto white with ConvertColor, as transformers does");
  if (format.model != ColorModel::kGray || processor.settings.Flag("do_convert_rgb")) return {};
  // torchvision broadcasts one channel over three means.
  const Writer& writer = processor.values[0].writer;
  const bool broadcasts = processor.options.pipeline != Pipeline::kPillow &&
                          processor.settings.Flag("do_normalize") &&
                          (processor.row->traits & kNeverNormalizes) == 0 && writer.normalizes;
  return broadcasts ? Status()
                    : Invalid("images[", index, "] is grey; expected colour, or do_convert_rgb");
}

Status CheckArguments(const Program& program, ContextState& state, bool takes_host_images,
                      const ImageBatch& images, Span<void* const> outputs) {
  TWINCV_RETURN_IF_ERROR(CheckBatch("images", images));
  if (images.size() != std::ssize(program.sizes))
    return Invalid("images counts ", images.size(), "; expected the ", program.sizes.size(),
                   " that were measured");
  if (outputs.size() != program.features.size() || outputs.data() == nullptr)
    return Invalid("outputs has ", outputs.size(), " entries; expected one for each of ",
                   program.features.size(), " features");
  state.regions.clear();
  Status warnings;
  const Memory memory = state.backend->memory();
  for (int64_t i = 0; i < images.size(); ++i) {
    const ImageView image = images[i];
    TWINCV_RETURN_IF_ERROR(
        CheckView({"images", i}, image,
                  takes_host_images && image.memory == Memory::Host() ? image.memory : memory));
    if (image.size != program.sizes[i] ||
        (HasTenBits(image.format) ? DataType::kU8 : image.type) != program.type)
      return Invalid("images[", i, "] is ", image.size, " of ", image.type, "; expected ",
                     program.sizes[i], " of ", program.type, ", as was measured");
    TWINCV_RETURN_IF_ERROR(CheckFormat(program, i, image));
    warnings = ReviewInput({}, image).WithWarningsOf(warnings);
    for (int plane = 0; plane < Describe(image.format).planes; ++plane) {
      state.regions.push_back({{"images", i}, RegionOf(image, plane), false, 0, 0});
      TWINCV_RETURN_IF_ERROR(CheckInput({"images", i}, state.regions.back().region));
    }
  }
  for (int64_t i = 0; i < std::ssize(outputs); ++i) {
    const Feature& feature = program.features[i];
    if (!feature.is_written || feature.bytes() == 0) continue;
    if (outputs[i] == nullptr ||
        reinterpret_cast<uintptr_t>(outputs[i]) % SizeOf(feature.type) != 0)
      return Invalid("outputs[", i, "] is ", outputs[i], "; expected aligned memory for ",
                     feature.key);
    state.regions.push_back({{"outputs", i}, {outputs[i], feature.bytes(), {}}, true, 0, 0});
  }
  return CheckAllApart(state.regions).WithWarningsOf(warnings);
}

// The tiles of one resize, and the frames of a video, share all of a Sampler but its offsets.
class SamplerCache {
 public:
  Sampler Get(Interpolation interpolation, const Placement& placement, const Reader& reader) {
    const auto& [source, resized, content] = placement;
    const Key key = {interpolation, source.size(), resized.size(), reader.depth, reader.channels};
    if (std::exchange(key_, key) != key)
      sampler_ = MakeSampler(interpolation, placement, reader.depth, reader.channels);
    const auto place = [](Axis& axis, int32_t source_begin, int32_t origin, int32_t begin,
                          int32_t length) {
      axis.source_begin = source_begin;
      axis.origin = origin;
      axis.begin = begin;
      axis.end = begin + length;
    };
    place(sampler_.columns, source.x, resized.x, content.x, content.width);
    place(sampler_.rows, source.y, resized.y, content.y, content.height);
    return sampler_;
  }

 private:
  using Key = std::tuple<Interpolation, Size, Size, DataType, int>;

  std::optional<Key> key_;
  Sampler sampler_ = {};
};

class Runner {
 public:
  Runner(const Program& program, ContextState& state, Backend* host, const ImageBatch& images,
         Span<void* const> outputs)
      : program_(program),
        state_(state),
        host_(host),
        outputs_(outputs),
        kept_offsets_(program.kept.size()),
        inputs_(images.size()) {
    for (int64_t i = 0; i < images.size(); ++i) inputs_[i].view = images[i];
    for (const ResizeStep& step : program.resizes)
      inputs_[step.image].readers += step.source == kNone ? 1 : 0;
  }

  Status Run() {
    Span<const ResizeStep> resizes = program_.resizes;
    Span<const PatchStep> patches = program_.patches;
    while (!resizes.empty()) {
      const int64_t bytes = LayOutPart(resizes);
      resizes_ = TakePart(resizes);
      patches_ = TakePart(patches);
      TWINCV_RETURN_IF_ERROR(
          bytes == 0 ? RunPart()
                     : state_.backend->WithScratch(bytes + kPatchSlackBytes, [&](uint8_t* scratch) {
                         scratch_ = scratch;
                         return RunPart();
                       }));
    }
    std::vector<MaskJob> masks;
    for (const auto& [place, job] : program_.masks) masks.emplace_back(job).data = AddressOf(place);
    return masks.empty() ? Status() : state_.backend->WriteMasks({std::ssize(masks), masks.data()});
  }

 private:
  struct Input {
    ImageView view;
    int32_t readers = 0;
    // In scratch memory. A host image with one reader has none: it crosses in its smaller form.
    std::optional<int64_t> upload_offset = std::nullopt;
  };

  uint8_t* AddressOf(const Place& place) const {
    return static_cast<uint8_t*>(outputs_[place.feature]) + place.offset;
  }
  Target KeptTarget(int32_t index) const {
    return program_.kept[index].LaidOutAt(scratch_ + kept_offsets_[index]);
  }
  int32_t LevelOf(const ResizeStep& step) const {
    return step.source == kNone ? 0 : program_.kept[step.source].level + 1;
  }
  bool IsElsewhere(const ImageView& view) const { return view.memory != state_.backend->memory(); }

  // Chooses the next part's last image, and returns the scratch memory that it needs.
  int64_t LayOutPart(Span<const ResizeStep> steps) {
    int64_t bytes = 0;
    const auto take = [&](int64_t more) { return std::exchange(bytes, bytes + Aligned(more)); };
    for (const ResizeStep& step : steps) {
      if (step.image != last_image_ && bytes >= kPartBytes) break;
      last_image_ = step.image;
      Input& input = inputs_[step.image];
      if (IsElsewhere(input.view) && input.readers > 1 && !input.upload_offset)
        input.upload_offset = take(ImageBytes(input.view.size, input.view.format, input.view.type));
      if (step.kept != kNone) kept_offsets_[step.kept] = take(program_.kept[step.kept].Bytes());
    }
    return bytes;
  }

  template <typename Step>
  Span<const Step> TakePart(Span<const Step>& steps) const {
    const auto count = static_cast<size_t>(
        std::ranges::upper_bound(steps, last_image_, {}, &Step::image) - steps.begin());
    return {std::exchange(steps, {steps.data() + count, steps.size() - count}).data(), count};
  }

  Status RunPart() {
    if (host_ != nullptr) TWINCV_RETURN_IF_ERROR(Upload());
    int32_t levels = 0;
    for (const ResizeStep& step : resizes_) levels = Max(levels, LevelOf(step) + 1);
    const auto stages = static_cast<int32_t>(program_.stages.size());
    for (int32_t i = 0; i < levels * stages; ++i)
      TWINCV_RETURN_IF_ERROR(Resize(i / stages, i % stages));
    for (int32_t stage = 0; stage < stages; ++stage) {
      for (const DataType type : {DataType::kU8, DataType::kF32})
        TWINCV_RETURN_IF_ERROR(WritePatches(stage, type));
    }
    return {};
  }

  Status Upload() {
    Sender sender(*host_, *state_.backend);
    for (const ResizeStep& step : resizes_) {
      auto& [view, readers, offset] = inputs_[step.image];
      if (!offset || !IsElsewhere(view)) continue;
      MutableImageView sent = MutableImageView::Dense(scratch_ + *offset, view.size, view.format,
                                                      state_.backend->memory(), view.type);
      sent.yuv = view.yuv;
      TWINCV_RETURN_IF_ERROR(sender.AddImage(std::exchange(view, sent), sent));
    }
    return sender.Flush();
  }

  ImageView SourceOf(const ResizeStep& step) const {
    if (step.source == kNone) return inputs_[step.image].view;
    const Target kept = KeptTarget(step.source);
    return ImageView::Pitched(kept.data, kept.row_pitch, kept.size, PixelFormat::kRgbPlanar,
                              state_.backend->memory(), program_.kept[step.source].type);
  }

  Target TargetOf(const ResizeStep& step, const Writer& writer) const {
    if (step.kept != kNone) {
      // Kernels store whole words of a row where they can, so a kept one is padded to them.
      Target kept = KeptTarget(step.kept);
      if (writer.planar) kept.size.width = Min(DivideRoundingUp(kept.size.width, 4) * 4, kMaxSide);
      return kept;
    }
    const int64_t pitch = int64_t{step.size.width} * BytesOf(writer.type);
    return {AddressOf(step.place), pitch, pitch * step.size.height, step.size};
  }

  Status Resize(int32_t level, int32_t index) {
    const Stage& stage = program_.stages[index];
    std::vector<PlacedImage> crossing;
    state_.jobs.clear();
    for (const ResizeStep& step : resizes_) {
      if (step.stage != index || LevelOf(step) != level) continue;
      const ImageView source = SourceOf(step);
      const Target target = TargetOf(step, stage.writer);
      if (IsElsewhere(source)) {
        crossing.push_back({source, step.placement, target});
        continue;
      }
      const Reader reader = MakeReader(source.format, source.type, source.yuv, stage.channels);
      state_.jobs.push_back(
          {{samplers_.Get(stage.interpolation, step.placement, reader), MakeSource(source), target},
           reader});
    }
    if (!state_.jobs.empty())
      TWINCV_RETURN_IF_ERROR(
          state_.backend->Resize({stage.writer, {std::ssize(state_.jobs), state_.jobs.data()}}));
    if (crossing.empty()) return {};
    return RunAcross(
        *host_, state_,
        {{.interpolation = stage.interpolation, .channels = stage.channels}, {}, stage.writer},
        crossing);
  }

  Status WritePatches(int32_t stage, DataType type) {
    std::vector<PatchJob> jobs;
    for (const PatchStep& step : patches_) {
      if (step.stage != stage || program_.kept[step.source].type != type) continue;
      PatchJob& job = jobs.emplace_back(step.job);
      job.source = KeptTarget(step.source);
      job.first.data = AddressOf(step.place);
    }
    if (jobs.empty()) return {};
    return state_.backend->WritePatches(
        {program_.stages[stage].writer, type, {std::ssize(jobs), jobs.data()}});
  }

  const Program& program_;
  ContextState& state_;
  Backend* const host_;
  const Span<void* const> outputs_;
  std::vector<int64_t> kept_offsets_;
  std::vector<Input> inputs_;
  SamplerCache samplers_;
  // The current part.
  int32_t last_image_ = kNone;
  Span<const ResizeStep> resizes_;
  Span<const PatchStep> patches_;
  uint8_t* scratch_ = nullptr;
};

}  // namespace

Status RunProgram(const Program& program, ContextState& state, Backend* host,
                  const ImageBatch& images, Span<void* const> outputs) {
  const Status checked = CheckArguments(program, state, host != nullptr, images, outputs);
  TWINCV_RETURN_IF_ERROR(checked);
  return Runner(program, state, host, images, outputs).Run().WithWarningsOf(checked);
}

}  // namespace twincv::internal
