// What twincv.Preprocess holds.

#ifndef TWINCV_PYTHON_PLAN_H_
#define TWINCV_PYTHON_PLAN_H_

#include "python/frames.h"
#include "python/options.h"

namespace twincv::python {

struct Plan {
  explicit Plan(const nb::dict& arguments);

  FrameList ReadImages(const char* name, nb::handle images, nb::handle format, nb::handle matrix,
                       nb::handle range) const;
  // For `count` images of `size` or, if that is None, of the plan's own.
  TensorShape ShapeFor(int64_t count, nb::handle size) const;
  nb::list FromPlacements(const std::vector<Placement>& placements) const;

  PlanOptions options;
  Preprocess preprocess;
  // Not owned: modules keep them. A named tuple's own constructor takes as long as a small image.
  nb::handle new_tuple = nb::builtins()["tuple"].attr("__new__");
  nb::handle placement_class = nb::module_::import_("twincv._options").attr("Placement");
};

Placement ToPlacement(nb::handle fields);

// A plan's output, as the caller gets it and as the library writes it.
struct TensorOutput {
  TensorOutput(Call& call, nb::handle out, const TensorShape& shape,
               Call::Writes writes = Call::Writes::kAll);

  nb::object result;
  TensorView view;
};

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_PLAN_H_
