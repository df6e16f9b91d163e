// The single operations.

#include "python/bindings.h"
#include "python/frames.h"
#include "python/options.h"
#include "python/yuv_frames.h"

namespace twincv::python {
namespace {

ScaleFactors ToScale(nb::handle scale) {
  if (!nb::hasattr(scale, "__len__")) return {ToNumber("scale", scale), ToNumber("scale", scale)};
  CheckFields("scale", scale, "x, y");
  return {ToNumber("scale", scale[0]), ToNumber("scale", scale[1])};
}

nb::object ResizeImages(nb::handle image, nb::handle size, nb::handle scale,
                        nb::handle interpolation, nb::handle layout, nb::handle out,
                        nb::handle stream, nb::handle backend, nb::handle device) {
  if (size.is_none() == scale.is_none())
    Raise(PyExc_TypeError, "size is {!r} and scale is {!r}; expected one of them", size, scale);
  std::vector<Size> sizes;
  if (!size.is_none()) sizes.push_back(ToSize("size", size));
  ResizeOptions options = {ToEnum<Interpolation>("interpolation", interpolation)};
  FrameList sources("image", image, FormatHint::ForLayout(layout));
  if (!scale.is_none()) {
    options.scale = ToScale(scale);
    for (const Frames& frames : sources.entries)
      sizes.push_back(Check(ScaledSize(frames.size, *options.scale)));
  }
  Call call(sources.first(), {out, stream, backend, device}, CheaperCrossing(sources, sizes));
  sources.PlaceAsInput(call);
  const FrameList results = MakeResized(call, out, sources, sizes);
  const Views<const void> from(sources);
  const Views<void> to(results);
  call.Run([&] { return Resize(call.context(), from.batch(), to.batch(), options); });
  return Results(call, results, out);
}

bool HasChannelsLast(const nb::tuple& lengths, nb::handle layout) {
  const FormatHint hint = FormatHint::ForLayout(layout);
  Axes shape;
  for (const nb::handle length : lengths) {
    if (shape.size() < Axes::kCapacity) shape.Append(nb::cast<int64_t>(length));
  }
  ReviewImageLayout({"image"}, shape, hint);
  return !hint.channels_first;
}

// These two are for shape functions.

const char* FormatName(nb::handle name) { return Name(Encodings().ReadFormat("format", name)); }

nb::object ScaleSize(nb::handle size, nb::handle scale) {
  return FromSize(Check(ScaledSize(ToSize("size", size), ToScale(scale))));
}

// `pixels` is (H, W).
nb::object ResizePixelsInFloat64(nb::handle pixels, nb::handle size, nb::handle interpolation,
                                 nb::handle stream, nb::handle backend, nb::handle device) {
  const auto [width, height] = ToSize("size", size);
  const auto filter = ToEnum<Interpolation>("interpolation", interpolation);
  const Array given = Array::From({"image"}, pixels);
  Call call(&given, {nb::none(), stream, backend, device});
  const TensorView source = ToTensor(call.Input(given, 1), Layout::kNchw, call.memory());
  const Array result = call.Output(nb::none(), {height, width}, given.type, 1);
  call.Run([&] {
    return ResizeInFloat64(call.context(), source, ToTensor(result, Layout::kNchw, call.memory()),
                           filter);
  });
  return result.data;
}

nb::object ConvertImages(nb::handle image, nb::handle source, nb::handle destination,
                         const nb::tuple& encoding, nb::handle chroma, nb::handle dtype,
                         nb::handle size, nb::handle background, nb::handle out, nb::handle stream,
                         nb::handle backend, nb::handle device) {
  ColorOptions options = {ToEnum<ChromaSampling>("chroma", chroma)};
  if (!background.is_none()) options.background = ToValues("background", background);
  FormatHint hint = {.yuv = Encodings(encoding)};
  if (!source.is_none()) hint.format = hint.yuv.ReadFormat("source", source);
  const PixelFormat format = hint.yuv.ReadFormat("destination", destination);
  FrameList sources("image", image, hint);
  if (source.is_none() && !std::ranges::all_of(sources.entries, &Frames::knows_format))
    Raise(PyExc_TypeError, "source is None; expected the name of the arrays' format");
  const PixelFormat from_format = sources.entries.empty() ? format : sources.entries[0].format;
  Call call(sources.first(), {out, stream, backend, device},
            ImageBytes({2, 2}, format) < ImageBytes({2, 2}, from_format) ? Crossing::kResults
                                                                         : Crossing::kInputs);
  sources.PlaceAsInput(call);
  FrameList results;
  results.is_list = sources.is_list;
  for (size_t i = 0; Frames frames : sources.entries) {
    const Size wanted = size.is_none() ? frames.size : ToSize("size", size);
    if (wanted.width > frames.size.width || wanted.height > frames.size.height) {
      Raise(PyExc_ValueError, "size is {!r}; expected at most the image's, {}", size,
            FromSize(frames.size));
    }
    frames.size = wanted;
    const DataType type = !dtype.is_none()                ? ToDataType(dtype)
                          : HasChromaPlane(frames.format) ? DataType::kU8
                                                          : frames.arrays[0].type;
    results.entries.push_back(MakeOutput(call, OutFor(sources, i++, out), frames, format, type));
  }
  Views<const void> from(sources);
  if (!size.is_none()) from.CropTo(ToSize("size", size));
  const Views<void> to(results);
  call.Run([&] { return ConvertColor(call.context(), from.batch(), to.batch(), options); });
  return Results(call, results, out);
}

// Sets the options for a sequence of channels, and returns how many there are.
int32_t SelectChannels(nb::handle channels, TensorOptions& options) {
  if (PySequence_Check(channels.ptr()) == 0) {
    Raise(PyExc_TypeError, "channels is {!r}; expected a sequence of indices, such as a range",
          channels);
  }
  std::vector<int32_t> list;
  for (const nb::handle channel : channels) list.push_back(ToInteger("channels", channel));
  if (!list.empty() && std::ranges::adjacent_find(
                           list, [](int64_t a, int64_t b) { return b != a + 1; }) == list.end()) {
    options.first_channel = list[0];
  } else if (list.empty() || list.size() > 4) {
    Raise(PyExc_ValueError, "channels is {!r}; expected consecutive ones, or 1 to 4 in any order",
          channels);
  } else {
    std::ranges::copy(list, options.order.emplace().begin());
  }
  return static_cast<int32_t>(list.size());
}

bool HasValuesForManyChannels(const TensorOptions& options, const TensorShape& shape) {
  const auto& [before, mean, after] = options.normalization;
  const size_t most = std::max({before.values.size(), mean.size(), after.values.size()});
  return most > ChannelValues::kCapacity && std::cmp_equal(most, shape.channels) &&
         shape.batch > 0 && !options.mean_image;
}

// The library takes values for up to four channels, so groups of four go to planes first.
void NormalizeInGroups(Call& call, const TensorView& source, const TensorView& destination,
                       const TensorOptions& options, nb::handle normalization) {
  constexpr int32_t kGroup = ChannelValues::kCapacity;
  TensorShape shape = destination.shape;
  shape.layout = Layout::kNchw;
  const Array array = call.Output(nb::none(), AxesOf(shape), shape.type, 1);
  const TensorView planes = ToTensor(array, shape.layout, call.memory());
  const std::vector<Normalization> groups = ToNormalizations(normalization, shape.channels);
  call.Run([&] {
    Status status;
    for (int32_t first = 0; status.ok() && first < shape.channels; first += kGroup) {
      TensorOptions own = options;
      own.first_channel = options.first_channel.value_or(0) + first;
      own.normalization = groups[first / kGroup];
      TensorView part = planes;
      part.data = array.address + first * planes.plane_pitch;
      part.shape.channels = std::min(shape.channels - first, kGroup);
      status = ConvertTensor(call.context(), source, part, own).WithWarningsOf(status);
      NoteKernels(call.context());
    }
    return status.ok() ? ConvertTensor(call.context(), planes, destination).WithWarningsOf(status)
                       : status;
  });
}

nb::object ConvertArray(nb::handle tensor, nb::handle source_layout, nb::handle layout,
                        nb::handle dtype, nb::handle crop, nb::handle channels,
                        nb::handle normalization, nb::handle mean_image, nb::handle out,
                        nb::handle stream, nb::handle backend, nb::handle device) {
  const auto row_axes = [](Layout of, int rank) {
    return of == Layout::kNchw || rank == 2 ? 1 : 2;
  };
  const auto from = ToEnum<Layout>("source_layout", source_layout);
  const Array given = Array::From({"tensor"}, tensor);
  const int rank = given.shape.size();
  ReviewLayout({"tensor"}, given.shape, FormatHint::ForLayout(source_layout));
  TensorOptions options = {.crop = ToRect("crop", crop),
                           .normalization = ToNormalization(normalization)};
  TensorShape shape = ToTensor(given, from, {}).shape;
  if (options.crop) shape.size = options.crop->size();
  if (!channels.is_none()) shape.channels = SelectChannels(channels, options);
  if (!layout.is_none()) shape.layout = ToEnum<Layout>("layout", layout);
  if (!dtype.is_none()) shape.type = ToDataType(dtype);
  if (shape.batch > 0 && shape.bytes() == 0) {
    Raise(PyExc_ValueError,
          "tensor has shape {} as {}, and the result would have {}; expected sides from 1 to {} "
          "and 1 to {} channels",
          given.shape.Tuple(), Name(from), AxesOf(shape).Tuple(), kMaxSide, kMaxTensorChannels);
  }

  Call call(&given, {out, stream, backend, device},
            shape.bytes() < given.bytes() ? Crossing::kResults : Crossing::kInputs);
  const Array source = call.Input(given, row_axes(from, rank));
  if (!mean_image.is_none()) {
    const Array means = Array::From({"mean_image"}, mean_image);
    options.mean_image = ToTensor(call.Input(means, row_axes(shape.layout, means.shape.size())),
                                  shape.layout, call.memory());
  }
  const Axes all = AxesOf(shape);
  const bool stays_flat = rank == 2 && shape.layout == from && shape.channels == 1;
  const Axes axes = rank == 4    ? all
                    : stays_flat ? Axes{shape.size.height, shape.size.width}
                                 : Axes{all[1], all[2], all[3]};
  const Array result = call.Output(out, axes, shape.type, row_axes(shape.layout, axes.size()),
                                   Call::Writes::kInPlace);
  const TensorView input = ToTensor(source, from, call.memory());
  const TensorView output = ToTensor(result, shape.layout, call.memory());
  if (HasValuesForManyChannels(options, shape)) {
    NormalizeInGroups(call, input, output, options, normalization);
  } else {
    call.Run([&] { return ConvertTensor(call.context(), input, output, options); });
  }
  return out.is_none() ? result.data : nb::borrow(out);
}

}  // namespace

void BindOperations(nb::module_& module) {
  Define(module, "resize", ResizeImages);
  Define(module, "resize_in_float64", ResizePixelsInFloat64);
  Define(module, "has_channels_last", HasChannelsLast);
  Define(module, "format_name", FormatName);
  Define(module, "scaled_size", ScaleSize);
  Define(module, "convert_color", ConvertImages);
  Define(module, "convert_tensor", ConvertArray);
}

}  // namespace twincv::python
