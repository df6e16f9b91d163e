// Between Python's values and the library's, with errors that name the argument.

#ifndef TWINCV_PYTHON_CASTS_H_
#define TWINCV_PYTHON_CASTS_H_

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>
#include <twincv/twincv.h>

#include <optional>
#include <string_view>
#include <vector>

#include "python/gil.h"

namespace twincv::python {

// `format` is as for Python's str.format.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Raise(PyObject* type, const char* format,
                                                  const Parts&... parts) {
  PyErr_SetObject(type, nb::str(format).attr("format")(parts...).ptr());
  throw nb::python_error();
}

// Gives a twincv.InputWarning, at the line that called the package.
void Warn(nb::handle text);

// Raises what Python would for the status's code, or else gives its warnings.
void Check(const Status& status);

template <typename T>
T Check(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

// Runs `work`, which returns a Result, without the GIL.
template <typename Work>
auto CheckWithoutGil(const Work& work) {
  return Check(WithoutGil(work));
}

std::string_view ToText(const char* name, nb::handle text);

template <typename Enum>
Enum ToEnum(const char* name, nb::handle text) {
  return Check(Parse<Enum>(ToText(name, text)));
}

// A name, or a type of NumPy's or PyTorch's.
DataType ToDataType(nb::handle dtype);
int32_t ToInteger(const char* name, nb::handle value);
// A sequence with an entry for each of `fields`, which are separated by commas.
void CheckFields(const char* name, nb::handle values, std::string_view fields);
Size ToSize(const char* name, nb::handle size);
Size ToSideOrSize(const char* name, nb::handle size);
std::optional<Rect> ToRect(const char* name, nb::handle rect);
double ToNumber(const char* name, nb::handle value);
bool ToFlag(nb::handle value);
// One number, or any count of them.
std::vector<float> ToNumbers(const char* name, nb::handle values);
ChannelValues ToValues(const char* name, nb::handle values);

nb::tuple FromSize(Size size);
nb::tuple FromRect(const Rect& rect);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_CASTS_H_
