// twincv._core, behind the documented functions of the package.

#include <nanobind/ndarray.h>

#include "python/array.h"
#include "python/bindings.h"
#include "python/contexts.h"
#include "python/torch_tensor.h"

namespace twincv::python {
namespace {

void SetThreadCount(nb::handle count) {
  const int32_t threads = ToInteger("count", count);
  if (threads < 0)
    Raise(PyExc_ValueError, "count is {}; expected 0 (all threads) or more", threads);
  SetThreads(threads);
}

void RequireCuda() {
  if (const Status status = CurrentCudaDevice().status(); !status.ok())
    Raise(PyExc_ValueError, "device is a GPU, but CUDA is not usable: {}",
          status.message().c_str());
}

nb::list ListLastKernels() {
  nb::list names;
  for (const char* name : LastKernels()) names.append(name);
  return names;
}

// The address, shape, strides in values or None, type code and bits of an unused DLPack capsule,
// which goes on owning the memory.
nb::tuple ReadCapsule(nb::handle capsule) {
  const auto* tensor =
      static_cast<const nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (tensor == nullptr) throw nb::python_error();
  const auto axes = [&](const int64_t* values) {
    nb::list list;
    for (const int64_t value : Span<const int64_t>(values, tensor->ndim)) list.append(value);
    return nb::tuple(list);
  };
  return nb::make_tuple(reinterpret_cast<uintptr_t>(tensor->data) + tensor->byte_offset,
                        axes(tensor->shape),
                        tensor->strides != nullptr ? nb::object(axes(tensor->strides)) : nb::none(),
                        tensor->dtype.code, tensor->dtype.bits * tensor->dtype.lanes);
}

// The address and number of the bytes in a capsule of Arrow's C data interface that has a list of
// bytes for each pixel.
nb::tuple ReadArrowValues(nb::handle capsule) {
  struct ArrowArray {  // As far as it is used.
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t buffer_count;
    int64_t child_count;
    const uint8_t* const* buffers;  // Of validity, and of values.
    const ArrowArray* const* children;
  };
  const auto* lists =
      static_cast<const ArrowArray*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array"));
  if (lists == nullptr) throw nb::python_error();
  if (lists->child_count != 1 || lists->offset != 0 || lists->children[0]->buffer_count != 2)
    Raise(PyExc_ValueError, "an Arrow array has another layout than lists of values");
  const ArrowArray& values = *lists->children[0];
  return nb::make_tuple(reinterpret_cast<uintptr_t>(values.buffers[1] + values.offset),
                        values.length);
}

}  // namespace
}  // namespace twincv::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace twincv;          // NOLINT(google-build-using-namespace)
  using namespace twincv::python;  // NOLINT(google-build-using-namespace)
  module.attr("VERSION") = TWINCV_VERSION;
  nb::set_leak_warnings(false);  // A daemon thread may still hold a plan at exit.

  Define(module, "has_cuda", HasCuda);
  Define(module, "require_cuda", RequireCuda);
  Define(module, "last_kernels", ListLastKernels);
  Define(module, "set_threads", SetThreadCount);
  Define(module, "before_fork", BeforeFork);
  Define(module, "after_fork", AfterFork);
  Define(module, "at_exit", StopReleasing);
  Define(module, "read_capsule", ReadCapsule);
  Define(module, "read_arrow_values", ReadArrowValues);
  Define(module, "register_torch", RegisterTorch);
  Array::Numpy();
  BindOperations(module);
  BindPreprocess(module);
  BindFiles(module);
  BindPresets(module);
  BindProcessors(module);
  BindWarps(module);
  BindCrops(module);
  BindDetection(module);
  BindSegmentation(module);
  BindPlanFiles(module);
  BindIdentify(module);
  BindVerify(module);
}
