// PyTorch's tensors by way of DLPack's C exchange interface, which takes a fraction of the time of
// their Python attributes.

#ifndef TWINCV_PYTHON_TORCH_TENSOR_H_
#define TWINCV_PYTHON_TORCH_TENSOR_H_

#include <optional>

#include "python/array.h"

namespace twincv::python {

// Returns false for all that is unusual, which twincv/_frameworks.py then describes or refuses.
// `writable` is only set for `writing`.
bool ReadTorchTensor(Label label, nb::handle value, bool writing, Array& array);

// Nothing for any other value, or if it cannot be read that way.
std::optional<Memory> MemoryOfTorchTensor(nb::handle value);

// Called by twincv/_frameworks.py when it first sees a tensor, if PyTorch has the interface. Each
// of `tracers` returns something true while calls may be being recorded.
void RegisterTorch(nb::handle tensor_class, nb::handle framework, const nb::tuple& tracers);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_TORCH_TENSOR_H_
