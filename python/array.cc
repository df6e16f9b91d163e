#include "python/array.h"

#include <cstdlib>
#include <utility>

#include "python/torch_tensor.h"

namespace twincv::python {
namespace {

// NumPy's, in the order of DataType. It has none for bfloat16.
constexpr std::string_view kTypeCodes = "BbHhie f";
static_assert([] {
  using enum DataType;
  const auto code = [](DataType type) { return kTypeCodes[static_cast<size_t>(type)]; };
  return code(kU8) == 'B' && code(kI8) == 'b' && code(kU16) == 'H' && code(kI16) == 'h' &&
         code(kI32) == 'i' && code(kF16) == 'e' && code(kF32) == 'f';
}());

// Looked up once, and kept for the life of the process.
struct Helpers {
  nb::handle module = nb::module_::import_("twincv._arrays").release();
  nb::handle numpy = nb::object(module.attr("NUMPY")).release();
  nb::handle pillow = nb::object(module.attr("PILLOW")).release();
  nb::handle loans = nb::object(module.attr("LOANS")).release();
  nb::handle default_name =
      nb::object(nb::module_::import_("twincv._warnings").attr("DefaultName")).release();
  nb::handle empty = nb::object(module.attr("np").attr("empty")).release();
  nb::handle ndarray = nb::object(module.attr("np").attr("ndarray")).release();
};

// The module's import makes the first call, so no other thread can wait here with the GIL held.
const Helpers& GetHelpers() {
  static const Helpers kHelpers;
  return kHelpers;
}

// NumPy's own arrays need no help from Python. Returns false for all that is unusual.
bool ReadBuffer(nb::handle value, int least_axes, Array& array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(value.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  const size_t type = kTypeCodes.find(buffer.format[0]);
  const bool usual = type != std::string_view::npos && buffer.format[1] == 0 &&
                     buffer.ndim >= least_axes && buffer.ndim <= Axes::kCapacity;
  for (int axis = 0; usual && axis < buffer.ndim; ++axis) {
    array.shape.Append(buffer.shape[axis]);
    array.strides.Append(buffer.strides[axis]);
  }
  array.address = static_cast<uint8_t*>(buffer.buf);
  array.type = static_cast<DataType>(type);
  array.writable = buffer.readonly == 0;
  PyBuffer_Release(&buffer);
  return usual;
}

Array Describe(Label label, nb::handle value, bool writing) {
  const nb::object fields =
      CallMethod(GetHelpers().module, "describe", label.Text(), value, writing);
  const auto [shape, strides] = std::pair<nb::tuple, nb::tuple>(fields[4], fields[5]);
  const Result<DataType> type = Parse<DataType>(ToText("dtype", fields[6]));
  if (!type.ok()) {
    Raise(PyExc_TypeError, "{} has dtype {}; expected {}", label.Text(), fields[6], label.dtypes);
  }
  if (std::cmp_less(shape.size(), label.least_axes) || shape.size() > Axes::kCapacity) {
    Raise(PyExc_ValueError, "{} has shape {}; expected (H, W), (H, W, C) or (N, H, W, C)",
          label.Text(), shape);
  }
  const auto device = nb::cast<int32_t>(fields[2]);
  Array array = {fields[1],
                 nb::object(fields[0]),
                 device < 0 ? Memory::Host() : Memory::Cuda(device),
                 static_cast<uint8_t*>(PyLong_AsVoidPtr(nb::object(fields[3]).ptr())),
                 *type,
                 {},
                 {},
                 nb::cast<bool>(fields[7])};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    array.shape.Append(nb::cast<int64_t>(shape[axis]));
    array.strides.Append(nb::cast<int64_t>(strides[axis]));
  }
  return array;
}

}  // namespace

nb::str Label::Text() const {
  return index < 0 ? nb::str(name) : nb::str("{}[{}]").format(name, index);
}

Axes Axes::Batched(int64_t count) const {
  if (count < 0) return *this;
  Axes result = {count};
  for (int axis = 0; axis < size_; ++axis) result.Append(values_[axis]);
  return result;
}

nb::tuple Axes::Tuple() const {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(size_));
  if (!tuple.is_valid()) throw nb::python_error();
  for (int axis = 0; axis < size_; ++axis) {
    PyTuple_SetItem(tuple.ptr(), axis, nb::int_(values_[axis]).release().ptr());
  }
  return tuple;
}

nb::handle Array::Numpy() { return GetHelpers().numpy; }

Array Array::From(Label label, nb::handle value, bool writing) {
  Array array;
  if (value.type().is(GetHelpers().ndarray) && ReadBuffer(value, label.least_axes, array)) {
    array.data = nb::borrow(value);
    array.framework = Numpy();
  } else if (!ReadTorchTensor(label, value, writing, array)) {
    array = Describe(label, value, writing);
  }
  // A YUV frame has more rows than its height. Beyond that, not even a copy is attempted.
  for (int axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] > 2 * kMaxSide) {
      Raise(PyExc_ValueError, "{} has shape {}; expected sides and batches up to {}", label.Text(),
            array.shape.Tuple(), kMaxSide);
    }
  }
  return array;
}

Array Array::Empty(nb::handle framework, const Axes& shape, DataType type, Memory memory) {
  constexpr Label kLabel = {.name = "the result", .least_axes = 1, .is_new = true};
  if (framework.is(Numpy()) && type != DataType::kBF16) {
    return From(kLabel, CallPython(GetHelpers().empty, shape.Tuple(),
                                   kTypeCodes.substr(static_cast<size_t>(type), 1)));
  }
  const int device = memory == Memory::Host() ? -1 : memory.device;
  return From(kLabel, CallMethod(framework, "empty", shape.Tuple(), Name(type), device));
}

bool Array::is_pillow() const { return framework.is(GetHelpers().pillow); }

int64_t Array::bytes() const {
  int64_t total = SizeOf(type);
  for (int axis = 0; axis < shape.size(); ++axis) total *= shape[axis];
  return total;
}

Array Array::Dense() const {
  return From({.name = "a copy", .least_axes = 1}, CallMethod(framework, "dense", data));
}

Array Array::ChannelsFirst() const {
  return From({"a view"}, CallMethod(framework, "channels_first", data), true);
}

bool Array::HasPitches(int row_axes) const {
  if (bytes() == 0) return true;
  int64_t row = SizeOf(type);
  for (int axis = -1; axis >= -shape.size(); --axis) {
    if (shape[axis] <= 1) continue;
    if (axis < -row_axes ? std::abs(strides[axis]) < row : strides[axis] != row) return false;
    if (axis >= -row_axes) row *= shape[axis];
  }
  return true;
}

bool Array::OverlapsItself() const {
  std::array<std::pair<int64_t, int64_t>, Axes::kCapacity> levels = {};
  for (int axis = 0; axis < shape.size(); ++axis)
    levels[axis] = {std::abs(strides[axis]), shape[axis]};
  std::ranges::sort(levels);
  int64_t span = SizeOf(type);
  for (const auto& [stride, count] : levels) {
    if (count <= 1) continue;
    if (stride < span) return true;
    span += (count - 1) * stride;
  }
  return false;
}

std::pair<const uint8_t*, const uint8_t*> Array::Extent() const {
  std::pair<const uint8_t*, const uint8_t*> extent = {address, address + SizeOf(type)};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t span = (shape[axis] - 1) * strides[axis];
    (span < 0 ? extent.first : extent.second) += span;
  }
  return extent;
}

bool Array::Overlaps(const Array& other) const {
  const auto [begin, end] = Extent();
  const auto [other_begin, other_end] = other.Extent();
  if (end <= other_begin || other_end <= begin) return false;
  const auto place = [](const Array& array) {
    return nb::make_tuple(reinterpret_cast<uintptr_t>(array.address), array.shape.Tuple(),
                          array.strides.Tuple(), SizeOf(array.type));
  };
  return ToFlag(CallMethod(GetHelpers().module, "share_memory", place(*this), place(other)));
}

bool IsSurelyIn(Memory memory, nb::handle value) {
  if (nb::isinstance<nb::list>(value) && nb::len(value) > 0) value = PyList_GetItem(value.ptr(), 0);
  return value.type().is(GetHelpers().ndarray) ? memory == Memory::Host()
                                               : MemoryOfTorchTensor(value) == memory;
}

std::pair<nb::handle, Memory> FindDestination(nb::handle device, nb::handle out,
                                              nb::handle framework, Memory memory) {
  const nb::object found = CallMethod(GetHelpers().module, "destination", device, out, framework,
                                      memory == Memory::Host() ? -1 : memory.device);
  const auto index = nb::cast<int32_t>(found[1]);
  return {nb::object(found[0]), index < 0 ? Memory::Host() : Memory::Cuda(index)};
}

bool IsDefault(nb::handle argument) { return argument.type().is(GetHelpers().default_name); }

bool HasLoans() { return PyDict_Size(GetHelpers().loans.ptr()) > 0; }

nb::str DeviceName(Memory memory) {
  return memory == Memory::Host() ? nb::str("the CPU") : nb::str("cuda:{}").format(memory.device);
}

}  // namespace twincv::python
