#include "twincv/convert_tensor.h"

#include <algorithm>

#include "cv/plan.h"
#include "cv/warnings.h"

namespace twincv {
namespace internal {
namespace {

// Which of the source's values go to the destination.
struct Selection {
  int64_t count;
  Rect crop;
  int32_t first_channel;
  std::optional<std::array<int32_t, 4>> order;

  int32_t ChannelFor(int32_t channel) const {
    return first_channel + (order ? (*order)[channel] : channel);
  }
};

Result<Selection> Select(const TensorShape& from, const TensorShape& to,
                         const TensorOptions& options) {
  const Rect whole = {0, 0, from.size.width, from.size.height};
  const Selection selection = {options.count.value_or(from.batch), options.crop.value_or(whole),
                               options.first_channel.value_or(0), options.order};
  const auto& [count, crop, first, order] = selection;
  if (!options.count && to.batch != from.batch) {
    return Invalid("destination counts ", to.batch, " images; expected ", from.batch,
                   ", as in source, or a count");
  }
  if (count < 0 || count > Min(from.batch, to.batch))
    return Invalid("count is ", count, "; expected 0 to ", Min(from.batch, to.batch));
  if (!IsValidSize(crop.size()) || Min(crop.x, crop.y) < 0 || crop.x > whole.width - crop.width ||
      crop.y > whole.height - crop.height) {
    return Invalid("crop is ", crop, "; expected it to lie inside source, which is ", from.size);
  }
  if (to.size != crop.size())
    return Invalid("destination.shape.size is ", to.size, "; expected ", crop.size());
  if (!order && !options.first_channel && to.channels != from.channels) {
    return Invalid("destination has ", to.channels, " channels; expected ", from.channels,
                   ", as in source, or a first_channel or an order");
  }
  const int32_t last_first = from.channels - (order ? 1 : to.channels);
  if (first < 0 || first > last_first) {
    return Invalid("first_channel is ", first, " for ", to.channels,
                   " channels; expected them to lie among the source's ", from.channels);
  }
  if (order && to.channels > kMaxChannels)
    return Invalid("destination has ", to.channels, " channels; expected up to 4 with an order");
  for (int c = 0; order && c < to.channels; ++c) {
    if ((*order)[c] < 0 || (*order)[c] >= from.channels - first) {
      return Invalid("order holds ", (*order)[c], "; expected channels from 0 to ",
                     from.channels - first - 1);
    }
  }
  return selection;
}

bool NoValueMoves(const ConstTensorView& source, const CheckedTensor& from,
                  const TensorView& destination, const CheckedTensor& to,
                  const Selection& selection) {
  const TensorShape& a = source.shape;
  const TensorShape& b = destination.shape;
  bool same = source.data == destination.data && a.size == b.size && a.channels == b.channels &&
              a.layout == b.layout && BytesOf(a.type) == BytesOf(b.type) &&
              from.image_pitch == to.image_pitch && from.first.row_pitch == to.first.row_pitch &&
              from.first.plane_pitch == to.first.plane_pitch;
  for (int32_t c = 0; same && c < b.channels; ++c) same = selection.ChannelFor(c) == c;
  return same;
}

Status LowerMeanImage(const TensorOptions& options, const TensorShape& to,
                      const CheckedTensor& output, Memory memory, Writer& writer) {
  if (to.channels > kMaxChannels)
    return Invalid("destination has ", to.channels,
                   " channels; expected up to 4 with a mean_image");
  if (std::ranges::any_of(options.normalization.mean, [](float mean) { return mean != 0; })) {
    return Invalid("both normalization.mean and mean_image are given; expected one of them");
  }
  TWINCV_RETURN_IF_ERROR(CheckShape("mean_image", options.mean_image->shape,
                                    {1, to.channels, to.size, DataType::kF32, to.layout}));
  const Result<CheckedTensor> means = CheckTensor("mean_image", *options.mean_image, memory, false);
  TWINCV_RETURN_IF_ERROR(means.status());
  writer.means = means->first;
  writer.normalizes = true;
  writer.method = WriteMethod::kDefinition;
  return CheckApart({"mean_image"}, means->region, {"destination"}, output.region);
}

// Where a channel starts.
uint8_t* ChannelOf(const Target& image, const TensorShape& shape, int32_t channel) {
  return image.data +
         channel * (shape.layout == Layout::kNchw ? image.plane_pitch : BytesOf(shape.type));
}

// For `channels` of the destination's, from `first` on.
ResizeJob JobFor(const TensorShape& from, const Target& image, const Selection& selection,
                 int32_t first, int channels, const Target& target) {
  const auto step = static_cast<uint16_t>(from.layout == Layout::kNhwc ? from.channels : 1);
  const bool packed = step > 1 && step <= kMaxChannels;
  Reader reader = {};
  reader.source_type = reader.depth = from.type;
  reader.inputs = reader.channels = static_cast<uint8_t>(channels);
  Source source = {};
  for (uint8_t c = 0; c < reader.channels; ++c) {
    const int32_t channel = selection.ChannelFor(first + c);
    const uint8_t plane = packed ? 0 : c;
    reader.components[c] = {plane, static_cast<uint8_t>(packed ? channel : 0), step, 0, 0};
    reader.output_channel_from[c] = c;
    source.planes[plane] = ChannelOf(image, from, packed ? 0 : channel);
    source.pitches[plane] = image.row_pitch;
    source.row_bytes[plane] = step > kMaxChannels ? 0 : from.size.width * step * BytesOf(from.type);
  }
  return {MakeImageJob(source, reader, Interpolation::kNearest,
                       Stretched(selection.crop, target.size), target),
          reader};
}

}  // namespace

Status RunConvertTensor(ContextState& state, ConstTensorView source, TensorView destination,
                        const TensorOptions& options) {
  const Memory memory = state.backend->memory();
  TWINCV_RETURN_IF_ERROR(CheckShape("source", source.shape));
  TWINCV_RETURN_IF_ERROR(CheckShape("destination", destination.shape));
  const Result<Selection> selection = Select(source.shape, destination.shape, options);
  TWINCV_RETURN_IF_ERROR(selection.status());
  const TensorShape& to = destination.shape;
  const auto& [before, mean, after] = options.normalization;
  if (const size_t most = std::max({before.values.size(), mean.size(), after.values.size()});
      to.channels > kMaxChannels && most > 1) {
    return Invalid("normalization has ", most, " values; expected 1 for more than 4 channels");
  }
  Writer writer = PlainWriter(Min(to.channels, kMaxChannels), to.type, to.layout);
  TWINCV_RETURN_IF_ERROR(
      LowerNormalization(options.normalization, source.shape.type == DataType::kU8, writer));
  if (selection->count == 0) return {};

  source.shape.batch = destination.shape.batch = selection->count;
  const Result<CheckedTensor> input = CheckTensor("source", source, memory, false);
  TWINCV_RETURN_IF_ERROR(input.status());
  const Result<CheckedTensor> output = CheckTensor("destination", destination, memory, true);
  TWINCV_RETURN_IF_ERROR(output.status());
  if (!NoValueMoves(source, *input, destination, *output, *selection)) {
    TWINCV_RETURN_IF_ERROR(CheckApart({"source"}, input->region, {"destination"}, output->region));
  }
  if (options.mean_image)
    TWINCV_RETURN_IF_ERROR(LowerMeanImage(options, to, *output, memory, writer));

  if (!writer.planar) writer.step = to.channels;
  for (int32_t first = 0; first < to.channels; first += kMaxChannels) {
    writer.channels = Min(to.channels - first, kMaxChannels);
    Target target = output->first;
    target.data = ChannelOf(target, to, first);
    const ResizeJob job =
        JobFor(source.shape, input->first, *selection, first, writer.channels, target);
    TWINCV_RETURN_IF_ERROR(state.backend->Resize(
        {writer, {selection->count, &job, true, input->image_pitch, output->image_pitch}}));
  }
  return ReviewNormalization(options.normalization, source.shape.type, to.type);
}

}  // namespace internal

Status ConvertTensor(Context& context, const ConstTensorView& source, const TensorView& destination,
                     const TensorOptions& options) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunConvertTensor(state, source, destination, options);
  });
}

}  // namespace twincv
