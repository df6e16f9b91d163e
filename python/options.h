// A plan's options, from and to the arguments of twincv.Preprocess.

#ifndef TWINCV_PYTHON_OPTIONS_H_
#define TWINCV_PYTHON_OPTIONS_H_

#include "python/casts.h"

namespace twincv::python {

// The library's options, and those that say how to take Python's images.
struct PlanOptions : PreprocessOptions {
  PixelFormat input_order = PixelFormat::kBgr;
  nb::object background = nb::none();                             // Any colour that Pillow takes.
  std::optional<std::vector<float>> table_values = std::nullopt;  // For `table` to borrow.
  nb::object mean_planes = nb::none();  // For `mean_image` to borrow: (C, H, W) of dense float32.
};

// The options of a plan that the library has made, with copies of what they borrow.
PlanOptions OptionsOf(const Preprocess& plan, PixelFormat input_order);

Normalization ToNormalization(nb::handle normalization);
nb::object FromNormalization(const Normalization& normalization);
// One for each four of that many channels.
std::vector<Normalization> ToNormalizations(nb::handle normalization, int32_t channels);
// An argument that is absent keeps its default.
PlanOptions ToOptions(const nb::dict& arguments);
// An entry that is only a fit has the rest of `usual`.
std::vector<Geometry> ToGeometries(nb::handle geometries, const Geometry& usual);
nb::dict FromOptions(const PlanOptions& options);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_OPTIONS_H_
