// What twincv.identify and Preprocess.from_function need.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

nb::list Interpolations() {
  nb::list names;
  for (int i = 0; Parse<Interpolation>(Name(static_cast<Interpolation>(i))).ok(); ++i)
    names.append(Name(static_cast<Interpolation>(i)));
  return names;
}

// `images` has the source and its other readings, as for `reader`'s ReadImages. `planes` is the
// tensor as (C, H, W), and `dtype` and `layout` are what it had. If nothing is found, the
// result has only the text.
nb::object RunIdentify(const Plan& reader, const nb::tuple& images,
                       const std::vector<std::string>& descriptions, const FloatArray& planes,
                       nb::handle dtype, nb::handle layout, bool compares, nb::handle hint) {
  FrameList sources = reader.ReadImages("source", images);
  const nb::str cpu("cpu");
  Call call(sources.first(), {nb::none(), nb::none(), cpu, nb::none()});
  sources.PlaceAsInput(call);
  const Views<const void> views(sources);
  if (views.batch().size() != std::ssize(descriptions) + 1)
    Raise(PyExc_ValueError, "source has {} images; expected one", views.batch().size());
  IdentifyOptions options;
  if (compares) options.plan = reader.preprocess;
  if (!hint.is_none()) options.hint = ToPlacement(hint);
  for (int64_t i = 0; i < std::ssize(descriptions); ++i)
    options.other_readings.push_back({views.batch()[i + 1], descriptions[i]});

  const auto side = [&](size_t axis) { return static_cast<int32_t>(planes.shape(axis)); };
  const TensorShape given = {1, side(0), {side(2), side(1)}};
  const TensorShape shape = {1, given.channels, given.size, ToDataType(dtype),
                             ToEnum<Layout>("layout", layout)};
  std::vector<uint8_t> bytes(shape.bytes());
  const TensorView tensor = {bytes.data(), shape, {}};
  Check(ConvertTensor(call.context(), {planes.data(), given, {}}, tensor));
  const Identification found =
      CheckWithoutGil([&] { return Identify(call.context(), views.batch()[0], tensor, options); });

  nb::dict fields;
  fields["text"] = found.Text();
  if (!found.is_found) return fields;
  nb::list filters;
  for (const Interpolation filter : found.filters) filters.append(Name(filter));
  const nb::dict causes;
  for (const auto& [cause, text] : found.differences) causes[Name(cause)] = text;
  fields["plan"] = FromOptions(OptionsOf(found.plan, reader.options.input_order));
  fields["placement"] = reader.FromPlacements({found.placement}, Size())[0];
  fields["filters"] = filters;
  fields["is_exact"] = found.is_exact;
  fields["residual"] = found.residual;
  fields["causes"] = causes;
  return fields;
}

nb::list ListNormalizations(const FloatArray& table, nb::handle dtype) {
  nb::list list;
  for (const Normalization& each :
       Check(FindNormalizations({table.data(), table.size()}, ToDataType(dtype))))
    list.append(FromNormalization(each));
  return list;
}

// For each geometry and size, 14 of int32: the output's size, and the placement. They are 0 where
// the image is refused.
nb::bytearray PlaceAll(
    nb::handle geometries,
    const nb::ndarray<const int32_t, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>& sizes) {
  struct Row {
    Size output;
    Placement placement;
  };
  std::vector<Row> rows;
  for (const Geometry& geometry : ToGeometries(geometries, {})) {
    const Preprocess plan = *Preprocess::Create({.geometry = geometry});
    for (size_t i = 0; i < sizes.shape(0); ++i) {
      ImageView image;
      image.size = {sizes(i, 0), sizes(i, 1)};
      rows.push_back({plan.OutputShape(image)->size, *plan.Place(image.size)});
    }
  }
  return nb::bytearray(rows.data(), rows.size() * sizeof(Row));
}

}  // namespace

void BindIdentify(nb::module_& module) {
  Define(module, "interpolations", Interpolations);
  Define(module, "identify", RunIdentify);
  Define(module, "find_normalizations", ListNormalizations);
  Define(module, "place", PlaceAll);
}

}  // namespace twincv::python
