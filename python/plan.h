// What twincv.Preprocess holds.

#ifndef TWINCV_PYTHON_PLAN_H_
#define TWINCV_PYTHON_PLAN_H_

#include <nanobind/ndarray.h>

#include "python/frames.h"
#include "python/options.h"

namespace twincv::python {

using FloatArray = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

// From a dense NumPy array whose rows are T.
template <typename T>
Span<const T> RowsOf(nb::handle value) {
  const auto array = nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(value);
  return {static_cast<const T*>(array.data()), array.nbytes() / sizeof(T)};
}

struct Plan {
  explicit Plan(const nb::dict& arguments);

  // `images` has the images, their format, and a tuple for Encodings.
  FrameList ReadImages(const char* name, const nb::tuple& images, bool skips_files = false) const;
  // For `count` images of `size` or, if that is None, of the plan's own.
  TensorShape ShapeFor(int64_t count, nb::handle size) const;
  nb::list FromPlacements(const std::vector<Placement>& placements, Size tensor) const;

  PlanOptions options;
  Preprocess preprocess;
  // Not owned: modules keep them. A named tuple's own constructor takes as long as a small image.
  nb::handle new_tuple = nb::builtins()["tuple"].attr("__new__");
  nb::handle placement_class = nb::module_::import_("twincv._options").attr("Placement");
  nb::str tensor_size_name{"tensor_size"};
};

Placement ToPlacement(nb::handle fields);

// A plan's output, as the caller gets it and as the library writes it.
struct TensorOutput {
  TensorOutput(Call& call, nb::handle out, const TensorShape& shape,
               Call::Writes writes = Call::Writes::kAll);

  nb::object result;
  TensorView view;
};

// The same for all that a call of a plan returns.
struct PlanOutputs {
  PlanOutputs(Call& call, nb::handle out, const TensorShape& shape, bool with_mask);

  // Follows the plan's work, whose status it is given.
  Status WriteMask(Call& call, const Status& status) const;
  nb::tuple Results(const Plan& plan) const;

  TensorOutput tensor;
  std::vector<Placement> placements;
  Array mask;  // Without data if none is wanted.
};

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_PLAN_H_
