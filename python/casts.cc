#include "python/casts.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace twincv::python {

void Warn(nb::handle text) { CallMethod(nb::module_::import_("twincv._warnings"), "warn", text); }

void Check(const Status& status) {
  if (status.ok()) {
    for (const char* warning : status.warnings()) Warn(nb::str(warning));
    return;
  }
  if (status.code() == StatusCode::kCancelled) throw nb::python_error();  // From IsInterrupted.
  if (status.code() == StatusCode::kUnwritableFile)
    Raise(PyExc_OSError, "{}", nb::steal(PyUnicode_DecodeFSDefault(status.message().c_str())));
  PyErr_SetString(status.code() == StatusCode::kOutOfMemory    ? PyExc_MemoryError
                  : status.code() == StatusCode::kBackendError ? PyExc_RuntimeError
                                                               : PyExc_ValueError,
                  status.message().c_str());
  throw nb::python_error();
}

std::string_view ToText(const char* name, nb::handle text) {
  std::string_view view;
  if (!nb::try_cast(text, view)) {
    Raise(PyExc_TypeError, "{} is {!r}; expected a name, as a string", name, text);
  }
  return view;
}

DataType ToDataType(nb::handle dtype) {
  if (nb::isinstance<nb::str>(dtype)) return ToEnum<DataType>("dtype", dtype);
  return ToEnum<DataType>(
      "dtype", CallMethod(nb::module_::import_("twincv._frameworks"), "dtype_name", dtype));
}

int32_t ToInteger(const char* name, nb::handle value) {
  const nb::object index = nb::steal(PyNumber_Index(value.ptr()));
  if (!index.is_valid()) {
    PyErr_Clear();
    Raise(PyExc_TypeError, "{} is {!r}; expected an integer", name, value);
  }
  int32_t number = 0;
  if (!nb::try_cast(index, number)) {
    Raise(PyExc_ValueError, "{} is {}; expected at most {} in magnitude", name, index, kMaxSide);
  }
  return number;
}

void CheckFields(const char* name, nb::handle values, std::string_view fields) {
  const Py_ssize_t count = PySequence_Size(values.ptr());
  if (count == std::ranges::count(fields, ',') + 1) return;
  PyErr_Clear();
  Raise(count < 0 ? PyExc_TypeError : PyExc_ValueError, "{} is {!r}; expected ({})", name, values,
        fields);
}

Size ToSize(const char* name, nb::handle size) {
  CheckFields(name, size, "width, height");
  const Size result = {ToInteger(name, size[0]), ToInteger(name, size[1])};
  if (ImageBytes(result, PixelFormat::kGray) == 0) {
    Raise(PyExc_ValueError, "{} is {!r}; expected sides from 1 to {}", name, size, kMaxSide);
  }
  return result;
}

Size ToSideOrSize(const char* name, nb::handle size) {
  if (PySequence_Check(size.ptr()) == 0) return ToSize(name, nb::make_tuple(size, size));
  const Py_ssize_t count = PySequence_Size(size.ptr());
  PyErr_Clear();
  return count == 1 ? ToSize(name, nb::make_tuple(size[0], size[0])) : ToSize(name, size);
}

std::optional<Rect> ToRect(const char* name, nb::handle rect) {
  if (rect.is_none()) return std::nullopt;
  CheckFields(name, rect, "x, y, width, height");
  const auto field = [&](int index) { return ToInteger(name, rect[index]); };
  return Rect{field(0), field(1), field(2), field(3)};
}

double ToNumber(const char* name, nb::handle value) {
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() == nullptr) return number;
  PyErr_Clear();
  Raise(PyExc_TypeError, "{} is {!r}; expected a number", name, value);
}

bool ToFlag(nb::handle value) { return static_cast<bool>(nb::bool_(value)); }

std::vector<float> ToNumbers(const char* name, nb::handle values) {
  const nb::object plain =
      nb::hasattr(values, "tolist") ? values.attr("ravel")().attr("tolist")() : nb::borrow(values);
  const bool listed = nb::isinstance<nb::list>(plain) || nb::isinstance<nb::tuple>(plain) ||
                      PyRange_Check(plain.ptr());
  std::vector<float> list;
  for (const nb::handle value : listed ? nb::tuple(plain) : nb::make_tuple(plain)) {
    double number = 0;
    if (!nb::try_cast(value, number)) {
      Raise(PyExc_TypeError, "{} is {!r}; expected a number, or one for each channel", name,
            values);
    }
    list.push_back(static_cast<float>(number));
  }
  return list;
}

ChannelValues ToValues(const char* name, nb::handle values) {
  const std::vector<float> list = ToNumbers(name, values);
  return ChannelValues(list);
}

nb::tuple FromSize(Size size) { return nb::make_tuple(size.width, size.height); }

nb::tuple FromRect(const Rect& rect) {
  return nb::make_tuple(rect.x, rect.y, rect.width, rect.height);
}

}  // namespace twincv::python
