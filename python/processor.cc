// The processors of transformers. twincv/_features.py turns what these return into their results.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/bindings.h"
#include "python/yuv_frames.h"

namespace twincv::python {
namespace {

using Shape = std::vector<int64_t>;

Processor Create(nb::handle json, bool video, nb::handle pipeline, nb::handle pillow,
                 nb::handle dtype, nb::handle max_bytes) {
  // Python has blended what is transparent.
  ProcessorOptions options = {.video = video, .ignore_alpha = true};
  if (!pipeline.is_none()) options.pipeline = ToEnum<Pipeline>("pipeline", pipeline);
  if (!pillow.is_none()) options.pillow = ToInteger("pillow", pillow);
  if (!dtype.is_none()) options.type = ToDataType(dtype);
  if (!max_bytes.is_none() && !nb::try_cast(max_bytes, options.max_bytes))
    Raise(PyExc_TypeError, "max_bytes is {!r}; expected an integer", max_bytes);
  return Check(Processor::FromJson(ToText("the settings", json), options));
}

nb::tuple FromShape(const Shape& shape) { return nb::tuple(nb::cast(shape)); }

nb::object ValuesOf(const Feature& feature) {
  const std::vector<uint8_t> packed = feature.PackedValues();
  return nb::bytearray(packed.data(), packed.size());
}

// The key, form and dtype; the shape as one array, or None; the shapes; and the values.
nb::tuple Describe(const Feature& feature, const std::optional<Shape>& stacked, nb::handle values) {
  return nb::make_tuple(feature.key, static_cast<int>(feature.form), Name(feature.type),
                        stacked ? nb::object(FromShape(*stacked)) : nb::none(),
                        feature.form == FeatureForm::kArray ? nb::none() : nb::cast(feature.shapes),
                        values);
}

// `groups` is a list of lists of sizes. Unless `is_nested`, it holds one flat list.
nb::list Measure(const Processor& processor, const nb::list& groups, bool is_nested) {
  std::vector<Size> sizes;
  std::vector<int32_t> counts;
  for (const nb::handle group : groups) {
    for (const nb::handle size : group) sizes.push_back(ToSize("a size", size));
    if (is_nested) counts.push_back(static_cast<int32_t>(nb::len(group)));
  }
  const FeatureBatch batch = Check(processor.Measure(sizes, counts));
  nb::list features;
  for (const Feature& feature : batch.features())
    features.append(Describe(feature, feature.StackedShape(),
                             feature.is_written ? nb::none() : ValuesOf(feature)));
  return features;
}

// `entry` is an image or a batch of them, and its format or None.
Frames ReadEntry(Label label, nb::handle entry, const nb::tuple& encoding) {
  FormatHint hint = {.yuv = Encodings(encoding)};
  if (const nb::object format = entry[1]; !format.is_none())
    hint.format = hint.yuv.ReadFormat("format", format);
  return ReadFrames(label, entry[0], hint);
}

// The count of its frames, or -1 if it has no such axis, and their width and height.
nb::tuple SizeOfEntry(nb::handle entry, const nb::tuple& encoding) {
  const Frames frames = ReadEntry({"videos"}, entry, encoding);
  return nb::make_tuple(frames.count, frames.size.width, frames.size.height);
}

// As Measure, with entries in place of sizes.
nb::list Process(const Processor& processor, const nb::list& groups, bool is_nested,
                 const nb::tuple& encoding, bool stacks, nb::handle stream, nb::handle backend,
                 nb::handle device) {
  FrameList sources;
  std::vector<Size> sizes;
  std::vector<int32_t> counts;
  for (const nb::handle group : groups) {
    const size_t before = sizes.size();
    for (const nb::handle entry : group) {
      const Frames& frames =
          sources.entries.emplace_back(ReadEntry({"images", std::ssize(sizes)}, entry, encoding));
      sizes.insert(sizes.end(), frames.count < 0 ? 1 : frames.count, frames.size);
    }
    if (is_nested) counts.push_back(static_cast<int32_t>(sizes.size() - before));
  }
  Encodings(encoding).CheckCount(std::ssize(sizes));
  const Array* first = sources.first();
  const bool is_bytes = first == nullptr || HasChromaPlane(sources.entries[0].format);
  const FeatureBatch batch =
      Check(processor.Measure(sizes, counts, is_bytes ? DataType::kU8 : first->type));

  Call call(first, {nb::none(), stream, backend, device}, Crossing::kShared);
  sources.PlaceAsInput(call);
  const Views<const void> views(sources);
  nb::list features;
  std::vector<void*> outputs;
  for (const Feature& feature : batch.features()) {
    const std::optional<Shape> stacked = feature.StackedShape();
    if (stacks && !stacked && feature.form != FeatureForm::kSeparateArrays &&
        feature.form != FeatureForm::kSeparateNumbers)
      Raise(PyExc_ValueError,
            "the images give {} of different shapes; expected one shape with return_tensors, or "
            "padding",
            feature.key);
    Array array;
    if (feature.is_written)
      array = call.DenseOutput(
          FromShape(stacked.value_or(Shape{feature.bytes() / SizeOf(feature.type)})),
          Name(feature.type), feature.bytes());
    outputs.push_back(array.address);
    features.append(
        Describe(feature, stacked, feature.is_written ? array.data : ValuesOf(feature)));
  }
  Context* host = call.takes_host_inputs() ? &call.host() : nullptr;
  call.Run([&] {
    return host != nullptr ? batch.Run(*host, call.context(), views.batch(), outputs)
                           : batch.Run(call.context(), views.batch(), outputs);
  });
  return features;
}

}  // namespace

void BindProcessors(nb::module_& module) {
  nb::class_<Processor>(module, "Processor")
      .def("name", &Processor::name)
      .def("equals", [](const Processor& a, const Processor& b) { return a == b; })
      .def("to_json", &Processor::ToJson)
      .def("pipeline", [](const Processor& processor) { return Name(processor.pipeline()); })
      .def("ignored_settings",
           [](const Processor& processor) {
             const Span<const std::string> names = processor.ignored_settings();
             return std::vector(names.begin(), names.end());
           })
      .def("changed", [](const Processor& processor,
                         std::string_view json) { return Check(processor.With(json)); })
      .def(
          "sample_frames",
          [](const Processor& processor, int64_t frames, std::optional<double> fps,
             std::optional<double> seconds) {
            return Check(processor.SampleFrames({frames, fps, seconds}));
          },
          nb::arg(), nb::arg().none(), nb::arg().none());
  Define(module, "processor", Create);
  Define(module, "measure", Measure);
  Define(module, "size_of_entry", SizeOfEntry);
  Define(module, "process", Process);
}

}  // namespace twincv::python
