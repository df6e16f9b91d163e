#include "python/options.h"

#include <variant>

namespace twincv::python {
namespace {

nb::object Class(const char* name) { return nb::module_::import_("twincv._options").attr(name); }

template <typename Values>
nb::tuple FromValues(const Values& values) {
  nb::list list;
  for (const float value : values) list.append(value);
  return nb::tuple(list);
}

// `values_of` takes a field's name and its value.
template <typename ValuesOf>
Scaling ToScaling(nb::handle normalization, const char* divide, const char* multiply,
                  const ValuesOf& values_of) {
  const nb::object divisor = normalization.attr(divide);
  const nb::object factor = normalization.attr(multiply);
  if (divisor.is_none())
    return factor.is_none() ? Scaling() : Scaling::Multiply(values_of(multiply, factor));
  if (!factor.is_none())
    Raise(PyExc_ValueError, "both {} and {} are given; expected one of them", divide, multiply);
  return Scaling::Divide(values_of(divide, divisor));
}

template <typename ValuesOf>
Normalization ReadNormalization(nb::handle normalization, const ValuesOf& values_of) {
  if (!nb::isinstance(normalization, Class("Normalization"))) {
    Raise(PyExc_TypeError, "normalization is {!r}; expected a twincv.Normalization", normalization);
  }
  return {ToScaling(normalization, "divisor", "factor", values_of),
          values_of("mean", normalization.attr("mean")),
          ToScaling(normalization, "std", "scale", values_of)};
}

Fit ToFit(nb::handle fit) {
  const auto is = [&](const char* name) { return nb::isinstance(fit, Class(name)); };
  const auto size = [&](const char* name) { return ToSideOrSize(name, fit.attr(name)); };
  const auto integer = [&](const char* name) { return ToInteger(name, fit.attr(name)); };
  const auto side_rounding = [&] {
    return ToEnum<SideRounding>("side_rounding", fit.attr("side_rounding"));
  };
  if (is("Stretch")) return Stretch{size("size")};
  if (is("Letterbox")) {
    return Letterbox{size("size"),
                     ToEnum<Anchor>("anchor", fit.attr("anchor")),
                     integer("stride"),
                     ToFlag(fit.attr("upscale")),
                     ToEnum<SideRounding>("rounding", fit.attr("rounding")),
                     ToFlag(fit.attr("stride_margin")),
                     ToFlag(fit.attr("fixed_height"))};
  }
  if (is("ShortSideCrop")) {
    return ShortSideCrop{integer("short_side"), size("crop"),
                         ToEnum<CropRounding>("rounding", fit.attr("rounding")), side_rounding()};
  }
  if (is("ShortSide"))
    return ShortSide{integer("short_side"), integer("max_long_side"), side_rounding()};
  if (!is("ExplicitFit")) {
    Raise(PyExc_TypeError,
          "fit is {!r}; expected one of Stretch, Letterbox, ShortSideCrop, ShortSide, ExplicitFit",
          fit);
  }
  CheckFields("padding", fit.attr("padding"), "left, top, right, bottom");
  const auto [left, top, right, bottom] = *ToRect("padding", fit.attr("padding"));
  return ExplicitFit{fit.attr("resized").is_none() ? std::nullopt : std::optional(size("resized")),
                     ToRect("crop", fit.attr("crop")),
                     {left, top, right, bottom}};
}

nb::object FromFit(const Stretch& fit) { return Class("Stretch")(FromSize(fit.size)); }

nb::object FromFit(const Letterbox& fit) {
  return Class("Letterbox")(FromSize(fit.size), Name(fit.anchor), fit.stride, fit.upscale,
                            Name(fit.rounding), fit.stride_margin, fit.fixed_height);
}

nb::object FromFit(const ShortSideCrop& fit) {
  return Class("ShortSideCrop")(fit.short_side, FromSize(fit.crop), Name(fit.rounding),
                                Name(fit.side_rounding));
}

nb::object FromFit(const ShortSide& fit) {
  return Class("ShortSide")(fit.short_side, fit.max_long_side, Name(fit.side_rounding));
}

nb::object FromFit(const ExplicitFit& fit) {
  const auto [left, top, right, bottom] = fit.padding;
  return Class("ExplicitFit")(fit.resized ? nb::object(FromSize(*fit.resized)) : nb::none(),
                              fit.crop ? nb::object(FromRect(*fit.crop)) : nb::none(),
                              nb::make_tuple(left, top, right, bottom));
}

// A value of an option, from Python and back. There is a pair for each type of field.

template <typename Enum>
  requires std::is_enum_v<Enum>
void Read(const char* name, nb::handle value, Enum& field) {
  field = ToEnum<Enum>(name, value);
}
template <typename Enum>
  requires std::is_enum_v<Enum>
nb::object Write(Enum field) {
  return nb::str(Name(field));
}
void Read(const char* /*name*/, nb::handle value, DataType& field) { field = ToDataType(value); }

void Read(const char* /*name*/, nb::handle value, Fit& field) { field = ToFit(value); }
nb::object Write(const Fit& field) {
  return std::visit([](const auto& each) { return FromFit(each); }, field);
}

void Read(const char* name, nb::handle value, Rect& field) { field = *ToRect(name, value); }
nb::object Write(const Rect& field) { return FromRect(field); }

void Read(const char* name, nb::handle value, Size& field) { field = ToSideOrSize(name, value); }
nb::object Write(Size field) { return FromSize(field); }

void Read(const char* name, nb::handle value, ChannelValues& field) {
  field = ToValues(name, value);
}
nb::object Write(const ChannelValues& field) { return FromValues(field); }

void Read(const char* /*name*/, nb::handle value, Normalization& field) {
  field = ToNormalization(value);
}
nb::object Write(const Normalization& field) { return FromNormalization(field); }

void Read(const char* name, nb::handle value, int32_t& field) { field = ToInteger(name, value); }
nb::object Write(int32_t field) { return nb::int_(field); }

void Read(const char* name, nb::handle value, Quantization& field) {
  if (!nb::isinstance(value, Class("Quantization")))
    Raise(PyExc_TypeError, "{} is {!r}; expected a twincv.Quantization", name, value);
  field = {static_cast<float>(ToNumber("scale", value.attr("scale"))),
           ToInteger("zero_point", value.attr("zero_point"))};
}
nb::object Write(const Quantization& field) {
  return Class("Quantization")(field.scale, field.zero_point);
}

void Read(const char* name, nb::handle value, std::vector<float>& field) {
  field = ToNumbers(name, value);
}
nb::object Write(const std::vector<float>& field) { return FromValues(field); }

void Read(const char* /*name*/, nb::handle value, nb::object& field) { field = nb::borrow(value); }
nb::object Write(const nb::object& field) { return field; }

template <typename T>
void Read(const char* name, nb::handle value, std::optional<T>& field) {
  value.is_none() ? field.reset() : Read(name, value, field.emplace());
}
template <typename T>
nb::object Write(const std::optional<T>& field) {
  return field ? Write(*field) : nb::none();
}

// The keywords of twincv.Preprocess, and their fields. A new option needs a line here, and its
// keyword there.
template <typename Options, typename Visit>
void ForEachOption(Options& options, const Visit& visit) {
  visit("fit", options.geometry.fit);
  visit("source", options.geometry.source);
  visit("interpolation", options.interpolation);
  visit("channels", options.channels);
  visit("fill", options.fill);
  visit("normalization", options.normalization);
  visit("dtype", options.type);
  visit("layout", options.layout);
  visit("fill_mode", options.fill_mode);
  visit("canvas", options.canvas);
  visit("input_dtype", options.input_type);
  visit("input_order", options.input_order);
  visit("background", options.background);
  visit("pad_to_multiple", options.geometry.pad_to_multiple);
  visit("resize_on", options.resize_on);
  visit("table", options.table_values);
  visit("quantization", options.quantization);
  visit("mean_image", options.mean_planes);
}

}  // namespace

Normalization ToNormalization(nb::handle normalization) {
  return ReadNormalization(normalization, ToValues);
}

nb::object FromNormalization(const Normalization& normalization) {
  const auto& [before, mean, after] = normalization;
  constexpr auto kDivide = Scaling::Operation::kDivide;
  nb::dict arguments;
  arguments[before.operation == kDivide ? "divisor" : "factor"] = FromValues(before.values);
  arguments["mean"] = FromValues(mean);
  arguments[after.operation == kDivide ? "std" : "scale"] = FromValues(after.values);
  return Class("Normalization")(**arguments);
}

std::vector<Normalization> ToNormalizations(nb::handle normalization, int32_t channels) {
  std::vector<Normalization> groups;
  for (size_t first = 0; std::cmp_less(first, channels); first += ChannelValues::kCapacity) {
    groups.push_back(ReadNormalization(normalization, [&](const char* name, nb::handle values) {
      const std::vector<float> list = ToNumbers(name, values);
      if (list.size() == 1) return ChannelValues(list);
      if (std::cmp_not_equal(list.size(), channels))
        Raise(PyExc_ValueError, "{} has {} values; expected 1 or {}", name, list.size(), channels);
      return ChannelValues(
          Span<const float>(&list[first], std::min(list.size() - first, ChannelValues::kCapacity)));
    }));
  }
  return groups;
}

PlanOptions ToOptions(const nb::dict& arguments) {
  PlanOptions options;
  ForEachOption(options, [&](const char* name, auto& field) {
    if (arguments.contains(name)) Read(name, arguments[name], field);
  });
  if (options.input_order != PixelFormat::kBgr && options.input_order != PixelFormat::kRgb)
    Raise(PyExc_ValueError, "input_order is \"{}\"; expected bgr or rgb",
          Name(options.input_order));
  return options;
}

std::vector<Geometry> ToGeometries(nb::handle geometries, const Geometry& usual) {
  if (PySequence_Check(geometries.ptr()) == 0)
    Raise(PyExc_TypeError, "geometries is {!r}; expected a list with one for each image",
          geometries);
  const nb::object geometry_class = Class("Geometry");
  std::vector<Geometry> list;
  for (const nb::handle each : geometries) {
    Geometry& geometry = list.emplace_back(usual);
    const bool is_whole = nb::isinstance(each, geometry_class);
    geometry.fit = ToFit(is_whole ? nb::object(each.attr("fit")) : nb::borrow(each));
    if (!is_whole) continue;
    Read("source", each.attr("source"), geometry.source);
    Read("pad_to_multiple", each.attr("pad_to_multiple"), geometry.pad_to_multiple);
  }
  return list;
}

PlanOptions OptionsOf(const Preprocess& plan, PixelFormat input_order) {
  PlanOptions options = {plan.options(), input_order};
  if (!options.table.empty())
    options.table_values.emplace(options.table.begin(), options.table.end());
  if (const Span<const float> means = options.mean_image; !means.empty()) {
    const nb::object values =
        CallMethod(nb::module_::import_("numpy"), "frombuffer",
                   nb::bytes(means.data(), means.size() * sizeof(float)), "f4");
    options.mean_planes =
        CallMethod(values, "reshape", -1, options.canvas->height, options.canvas->width);
  }
  return options;
}

nb::dict FromOptions(const PlanOptions& options) {
  nb::dict arguments;
  ForEachOption(options,
                [&](const char* name, const auto& field) { arguments[name] = Write(field); });
  return arguments;
}

}  // namespace twincv::python
