#include "python/options.h"

#include <nanobind/stl/vector.h>

#include <variant>

namespace twincv::python {
namespace {

ChannelValues ToValues(nb::handle values) {
  std::vector<float> list;
  for (const nb::handle value : values) list.push_back(static_cast<float>(nb::cast<double>(value)));
  return ChannelValues(list);
}

nb::tuple FromValues(const ChannelValues& values) {
  return nb::tuple(nb::cast(std::vector<float>(values.begin(), values.end())));
}

Scaling ToScaling(nb::handle step) {
  const ChannelValues values = ToValues(step[1]);
  return nb::cast<bool>(step[0]) ? Scaling::Divide(values) : Scaling::Multiply(values);
}

Fit ToFit(nb::handle fit) {
  const nb::object kind_object = fit[0];
  const std::string_view kind = ToText(kind_object);
  if (kind == "Stretch") return Stretch{ToSize(fit[1])};
  if (kind == "Letterbox") {
    return Letterbox{ToSize(fit[1]), ToEnum<Anchor>(fit[2]), nb::cast<int32_t>(fit[3]),
                     nb::cast<bool>(fit[4])};
  }
  if (kind == "ShortSideCrop") {
    return ShortSideCrop{nb::cast<int32_t>(fit[1]), ToSize(fit[2]), ToEnum<CropRounding>(fit[3])};
  }
  const auto [left, top, right, bottom] = *ToRect(fit[3]);
  return ExplicitFit{fit[1].is_none() ? std::nullopt : std::optional(ToSize(fit[1])),
                     ToRect(fit[2]),
                     {left, top, right, bottom}};
}

nb::tuple FromFit(const Stretch& fit) { return nb::make_tuple("Stretch", FromSize(fit.size)); }

nb::tuple FromFit(const Letterbox& fit) {
  return nb::make_tuple("Letterbox", FromSize(fit.size), Name(fit.anchor), fit.stride, fit.upscale);
}

nb::tuple FromFit(const ShortSideCrop& fit) {
  return nb::make_tuple("ShortSideCrop", fit.short_side, FromSize(fit.crop), Name(fit.rounding));
}

nb::tuple FromFit(const ExplicitFit& fit) {
  const auto [left, top, right, bottom] = fit.padding;
  return nb::make_tuple("ExplicitFit",
                        fit.resized ? nb::object(FromSize(*fit.resized)) : nb::none(),
                        fit.crop ? nb::object(FromRect(*fit.crop)) : nb::none(),
                        nb::make_tuple(left, top, right, bottom));
}

// The arguments of twincv.Normalization.
nb::dict FromNormalization(const Normalization& normalization) {
  const auto& [before, mean, after] = normalization;
  constexpr auto kDivide = Scaling::Operation::kDivide;
  nb::dict result;
  result[before.operation == kDivide ? "divisor" : "factor"] = FromValues(before.values);
  result["mean"] = FromValues(mean);
  result[after.operation == kDivide ? "std" : "scale"] = FromValues(after.values);
  return result;
}

}  // namespace

Normalization ToNormalization(nb::handle normalization) {
  return {ToScaling(normalization[0]), ToValues(normalization[1]), ToScaling(normalization[2])};
}

PreprocessOptions ToOptions(const nb::dict& options) {
  return {.geometry = {ToFit(options["fit"]), ToRect(options["source"])},
          .interpolation = ToEnum<Interpolation>(options["interpolation"]),
          .channels = ToEnum<PixelFormat>(options["channels"]),
          .fill = ToValues(options["fill"]),
          .normalization = ToNormalization(options["normalization"]),
          .type = ToEnum<DataType>(options["dtype"]),
          .layout = ToEnum<Layout>(options["layout"])};
}

nb::dict FromOptions(const PreprocessOptions& options) {
  nb::dict result;
  result["fit"] = std::visit([](const auto& fit) { return FromFit(fit); }, options.geometry.fit);
  result["interpolation"] = Name(options.interpolation);
  result["channels"] = Name(options.channels);
  result["fill"] = FromValues(options.fill);
  result["normalization"] = FromNormalization(options.normalization);
  result["dtype"] = Name(options.type);
  result["layout"] = Name(options.layout);
  return result;
}

}  // namespace twincv::python
