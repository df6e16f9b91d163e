// What the bindings for a model's outputs share.

#ifndef TWINCV_PYTHON_DETECT_H_
#define TWINCV_PYTHON_DETECT_H_

#include <vector>

#include "python/call.h"

namespace twincv::python {

Array FloatsFrom(const char* name, nb::handle value);
std::vector<Placement> ToPlacements(const nb::list& placements);
// The arrays of a twincv.Detections, in the order of its fields, as inputs of a call.
Detections ToDetections(Call& call, const nb::tuple& arrays);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_DETECT_H_
