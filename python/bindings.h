// The parts of twincv._core. Their signatures are in twincv/_core.pyi.

#ifndef TWINCV_PYTHON_BINDINGS_H_
#define TWINCV_PYTHON_BINDINGS_H_

#include "python/casts.h"

namespace twincv::python {

// An argument whose function checks it, so None must reach that function too.
inline const auto kAny = nb::arg().none();

void BindOperations(nb::module_& module);
void BindPreprocess(nb::module_& module);
void BindPresets(nb::module_& module);
void BindWarps(nb::module_& module);
void BindDetection(nb::module_& module);
void BindVerify(nb::module_& module);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_BINDINGS_H_
