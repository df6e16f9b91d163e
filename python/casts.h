// Between the tuples of the Python package (see _core.pyi) and the library's types.

#ifndef TWINCV_PYTHON_CASTS_H_
#define TWINCV_PYTHON_CASTS_H_

#include <nanobind/nanobind.h>
#include <twincv/twincv.h>

#include <optional>
#include <string_view>
#include <vector>

namespace twincv::python {

namespace nb = nanobind;

// Raises what Python would for the status's code.
void Check(const Status& status);

template <typename T>
T Check(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

template <typename Call>
void WithoutGil(const Call& call) {
  Check([&] {
    const nb::gil_scoped_release released;
    return call();
  }());
}

std::string_view ToText(nb::handle text);

template <typename Enum>
Enum ToEnum(nb::handle name) {
  return Check(Parse<Enum>(ToText(name)));
}

void* ToPointer(nb::handle address);
Size ToSize(nb::handle size);
std::optional<Rect> ToRect(nb::handle rect);
nb::tuple FromSize(Size size);
nb::tuple FromRect(const Rect& rect);
TensorView ToTensor(nb::handle tensor, Memory memory);

// A batch, and the list that it borrows.
template <typename Void>
class Images {
 public:
  Images(nb::handle batch, Memory memory);

  BasicImageBatch<Void> batch() const {
    if (count_ < 0) return views_;
    return BasicImageBatch<Void>::Strided(views_[0], count_, image_pitch_);
  }

 private:
  std::vector<BasicImageView<Void>> views_;
  int64_t count_;
  int64_t image_pitch_;
};

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_CASTS_H_
