// The parts of twincv._core. Their signatures are in twincv/_core.pyi.

#ifndef TWINCV_PYTHON_BINDINGS_H_
#define TWINCV_PYTHON_BINDINGS_H_

#include "python/casts.h"

namespace twincv::python {

// Adds a function to the module. It checks its own arguments, so None must reach it too.
template <typename Returned, typename... Arguments>
void Define(nb::module_& module, const char* name, Returned (*function)(Arguments...)) {
  const auto call = [function](Arguments... arguments) {
    return ParkingAtExit([&] { return function(arguments...); });
  };
  module.def(name, call, (static_cast<void>(sizeof(Arguments)), nb::arg().none())...);
}

void BindOperations(nb::module_& module);
void BindPreprocess(nb::module_& module);
void BindFiles(nb::module_& module);
void BindPresets(nb::module_& module);
void BindProcessors(nb::module_& module);
void BindWarps(nb::module_& module);
void BindCrops(nb::module_& module);
void BindDetection(nb::module_& module);
void BindSegmentation(nb::module_& module);
void BindPlanFiles(nb::module_& module);
void BindIdentify(nb::module_& module);
void BindVerify(nb::module_& module);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_BINDINGS_H_
