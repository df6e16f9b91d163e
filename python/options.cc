#include "python/options.h"

#include <variant>

namespace twincv::python {
namespace {

nb::object Class(const char* name) { return nb::module_::import_("twincv._options").attr(name); }

nb::tuple FromValues(const ChannelValues& values) {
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

nb::object FromNormalization(const Normalization& normalization) {
  const auto& [before, mean, after] = normalization;
  constexpr auto kDivide = Scaling::Operation::kDivide;
  nb::dict arguments;
  arguments[before.operation == kDivide ? "divisor" : "factor"] = FromValues(before.values);
  arguments["mean"] = FromValues(mean);
  arguments[after.operation == kDivide ? "std" : "scale"] = FromValues(after.values);
  return Class("Normalization")(**arguments);
}

Fit ToFit(nb::handle fit) {
  const auto is = [&](const char* name) { return nb::isinstance(fit, Class(name)); };
  const auto size = [&](const char* name) { return ToSideOrSize(name, fit.attr(name)); };
  const auto integer = [&](const char* name) { return ToInteger(name, fit.attr(name)); };
  if (is("Stretch")) return Stretch{size("size")};
  if (is("Letterbox")) {
    return Letterbox{size("size"),
                     ToEnum<Anchor>("anchor", fit.attr("anchor")),
                     integer("stride"),
                     ToFlag(fit.attr("upscale")),
                     ToEnum<SideRounding>("rounding", fit.attr("rounding")),
                     ToFlag(fit.attr("stride_margin"))};
  }
  if (is("ShortSideCrop")) {
    return ShortSideCrop{integer("short_side"), size("crop"),
                         ToEnum<CropRounding>("rounding", fit.attr("rounding"))};
  }
  if (is("ShortSide")) return ShortSide{integer("short_side"), integer("max_long_side")};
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
                            Name(fit.rounding), fit.stride_margin);
}

nb::object FromFit(const ShortSideCrop& fit) {
  return Class("ShortSideCrop")(fit.short_side, FromSize(fit.crop), Name(fit.rounding));
}

nb::object FromFit(const ShortSide& fit) {
  return Class("ShortSide")(fit.short_side, fit.max_long_side);
}

nb::object FromFit(const ExplicitFit& fit) {
  const auto [left, top, right, bottom] = fit.padding;
  return Class("ExplicitFit")(fit.resized ? nb::object(FromSize(*fit.resized)) : nb::none(),
                              fit.crop ? nb::object(FromRect(*fit.crop)) : nb::none(),
                              nb::make_tuple(left, top, right, bottom));
}

}  // namespace

Normalization ToNormalization(nb::handle normalization) {
  return ReadNormalization(normalization, ToValues);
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

PreprocessOptions ToOptions(const nb::dict& arguments) {
  return {.geometry = {ToFit(arguments["fit"]), ToRect("source", arguments["source"])},
          .interpolation = ToEnum<Interpolation>("interpolation", arguments["interpolation"]),
          .channels = ToEnum<PixelFormat>("channels", arguments["channels"]),
          .fill = ToValues("fill", arguments["fill"]),
          .fill_mode = ToEnum<FillMode>("fill_mode", arguments["fill_mode"]),
          .normalization = ToNormalization(arguments["normalization"]),
          .type = ToDataType(arguments["dtype"]),
          .layout = ToEnum<Layout>("layout", arguments["layout"]),
          .canvas = arguments["canvas"].is_none()
                        ? std::nullopt
                        : std::optional(ToSideOrSize("canvas", arguments["canvas"])),
          .input_type = arguments["input_dtype"].is_none()
                            ? std::nullopt
                            : std::optional(ToDataType(arguments["input_dtype"]))};
}

nb::dict FromOptions(const PreprocessOptions& options) {
  const auto& [fit, source] = options.geometry;
  nb::dict arguments;
  arguments["fit"] = std::visit([](const auto& each) { return FromFit(each); }, fit);
  arguments["source"] = source ? nb::object(FromRect(*source)) : nb::none();
  arguments["interpolation"] = Name(options.interpolation);
  arguments["channels"] = Name(options.channels);
  arguments["fill"] = FromValues(options.fill);
  arguments["normalization"] = FromNormalization(options.normalization);
  arguments["dtype"] = Name(options.type);
  arguments["layout"] = Name(options.layout);
  arguments["fill_mode"] = Name(options.fill_mode);
  arguments["canvas"] = options.canvas ? nb::object(FromSize(*options.canvas)) : nb::none();
  arguments["input_dtype"] =
      options.input_type ? nb::object(nb::str(Name(*options.input_type))) : nb::none();
  return arguments;
}

}  // namespace twincv::python
