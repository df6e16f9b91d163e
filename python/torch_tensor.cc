#include "python/torch_tensor.h"

#include <nanobind/ndarray.h>

#include <optional>

namespace twincv::python {
namespace {

// DLPackExchangeAPI of major version 1, as far as it is used.
struct Exchange {
  uint32_t major;
  uint32_t minor;
  const Exchange* older;
  void* owning_functions[3];
  int (*view)(void* object, nb::dlpack::dltensor* tensor);
};

// Kept for the life of the process.
struct Torch {
  nb::handle tensor_class;
  nb::handle framework;
  nb::handle tracers;
  nb::handle storage_of;  // These three are unbound methods.
  nb::handle offset_of;
  nb::handle bytes_of;
  const Exchange* exchange = nullptr;
} torch;

std::optional<DataType> TypeOf(nb::dlpack::dtype type) {
  using enum DataType;
  constexpr DataType kUnsigned[] = {kU8, kU16};
  constexpr DataType kSigned[] = {kI8, kI16, kI32};
  constexpr DataType kFloats[] = {kF16, kF32};
  constexpr DataType kBrainFloats[] = {kBF16};
  const auto among = [&](nb::dlpack::dtype_code code, Span<const DataType> types) {
    std::optional<DataType> found;
    for (const DataType each : types) {
      if (type.code == static_cast<uint8_t>(code) && type.bits == 8 * SizeOf(each)) found = each;
    }
    return found;
  };
  using enum nb::dlpack::dtype_code;
  for (const auto found : {among(UInt, kUnsigned), among(Int, kSigned), among(Float, kFloats),
                           among(Bfloat, kBrainFloats)}) {
    if (found) return found;
  }
  return std::nullopt;
}

// Sharding and offloading shrink a storage, and leave its views as they were.
bool FitsStorage(nb::handle tensor, const Array& array) {
  const auto [begin, end] = array.Extent();
  const auto offset = nb::cast<int64_t>(CallPython(torch.offset_of, tensor));
  return offset * SizeOf(array.type) + (end - begin) <=
         nb::cast<int64_t>(CallPython(torch.bytes_of, CallPython(torch.storage_of, tensor)));
}

// Fills in the tensor, and returns where it is.
std::optional<Memory> View(nb::handle value, nb::dlpack::dltensor& tensor) {
  if (ParkingAtExit([&] { return torch.exchange->view(value.ptr(), &tensor); }) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  if (tensor.device.device_type == nb::device::cpu::value) return Memory::Host();
  if (tensor.device.device_type != nb::device::cuda::value) return std::nullopt;
  return Memory::Cuda(tensor.device.device_id);
}

}  // namespace

std::optional<Memory> MemoryOfTorchTensor(nb::handle value) {
  nb::dlpack::dltensor tensor;
  return value.type().is(torch.tensor_class) ? View(value, tensor) : std::nullopt;
}

bool ReadTorchTensor(Label label, nb::handle value, bool writing, Array& array) {
  if (!value.type().is(torch.tensor_class)) return false;
  if (label.index <= 0 && !label.is_new) {  // Once for a list.
    for (const nb::handle tracer : nb::borrow<nb::tuple>(torch.tracers)) {
      if (ToFlag(CallPython(tracer))) return false;
    }
  }
  nb::dlpack::dltensor tensor;
  const std::optional<Memory> memory = View(value, tensor);
  const std::optional<DataType> type = TypeOf(tensor.dtype);
  if (!memory || !type || tensor.ndim < label.least_axes || tensor.ndim > Axes::kCapacity ||
      (tensor.data == nullptr && !label.is_new) || tensor.strides == nullptr)
    return false;
  array.data = nb::borrow(value);
  array.framework = torch.framework;
  array.memory = *memory;
  array.address = static_cast<uint8_t*>(tensor.data) + tensor.byte_offset;
  array.type = *type;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    array.shape.Append(tensor.shape[axis]);
    array.strides.Append(tensor.strides[axis] * SizeOf(*type));
  }
  array.writable = writing && !ToFlag(value.attr("requires_grad"));
  return label.is_new || FitsStorage(value, array);
}

void RegisterTorch(nb::handle tensor_class, nb::handle framework, const nb::tuple& tracers) {
  const auto* exchange = static_cast<const Exchange*>(PyCapsule_GetPointer(
      nb::object(tensor_class.attr("__dlpack_c_exchange_api__")).ptr(), "dlpack_exchange_api"));
  PyErr_Clear();
  while (exchange != nullptr && exchange->major != 1) exchange = exchange->older;
  if (exchange == nullptr || exchange->view == nullptr) return;
  const auto method = [](nb::handle owner, const char* name) {
    return nb::object(owner.attr(name)).release();
  };
  torch = {tensor_class.inc_ref(),
           framework.inc_ref(),
           tracers.inc_ref(),
           method(tensor_class, "untyped_storage"),
           method(tensor_class, "storage_offset"),
           method(nb::module_::import_("torch").attr("UntypedStorage"), "nbytes"),
           exchange};
}

}  // namespace twincv::python
