#include "python/casts.h"

#include <nanobind/stl/string_view.h>

namespace twincv::python {

void Check(const Status& status) {
  if (status.ok()) return;
  PyErr_SetString(status.code() == StatusCode::kOutOfMemory    ? PyExc_MemoryError
                  : status.code() == StatusCode::kBackendError ? PyExc_RuntimeError
                                                               : PyExc_ValueError,
                  status.message().c_str());
  throw nb::python_error();
}

std::string_view ToText(nb::handle text) { return nb::cast<std::string_view>(text); }

void* ToPointer(nb::handle address) { return PyLong_AsVoidPtr(address.ptr()); }

Size ToSize(nb::handle size) { return {nb::cast<int32_t>(size[0]), nb::cast<int32_t>(size[1])}; }

std::optional<Rect> ToRect(nb::handle rect) {
  if (rect.is_none()) return std::nullopt;
  const auto field = [&](int index) { return nb::cast<int32_t>(rect[index]); };
  return Rect{field(0), field(1), field(2), field(3)};
}

nb::tuple FromSize(Size size) { return nb::make_tuple(size.width, size.height); }

nb::tuple FromRect(const Rect& rect) {
  return nb::make_tuple(rect.x, rect.y, rect.width, rect.height);
}

TensorView ToTensor(nb::handle tensor, Memory memory) {
  const auto layout = ToEnum<Layout>(tensor[2]);
  const bool planar = layout == Layout::kNchw;
  const auto count = [&](int axis) { return nb::cast<int32_t>(tensor[3][axis]); };
  const auto stride = [&](int axis) { return nb::cast<int64_t>(tensor[4][axis]); };
  const int rows = planar ? 2 : 1;
  const TensorShape shape = {count(0),
                             count(planar ? 1 : 3),
                             {count(rows + 1), count(rows)},
                             ToEnum<DataType>(tensor[1]),
                             layout};
  return {ToPointer(tensor[0]), shape, memory, stride(rows), planar ? stride(1) : 0, stride(0)};
}

template <typename Void>
Images<Void>::Images(nb::handle batch, Memory memory)
    : count_(nb::cast<int64_t>(batch[1])), image_pitch_(nb::cast<int64_t>(batch[2])) {
  const auto list = nb::cast<nb::list>(batch[0]);
  views_.reserve(list.size());
  for (const nb::handle fields : list) {
    BasicImageView<Void>& view = views_.emplace_back();
    view.size = ToSize(fields);
    view.format = ToEnum<PixelFormat>(fields[2]);
    view.type = ToEnum<DataType>(fields[3]);
    view.memory = memory;
    const auto planes = nb::cast<nb::tuple>(fields[4]);
    for (size_t p = 0; 2 * p < planes.size() && p < std::size(view.planes); ++p) {
      view.planes[p] = {ToPointer(planes[2 * p]), nb::cast<int64_t>(planes[2 * p + 1])};
    }
  }
}

template class Images<void>;
template class Images<const void>;

}  // namespace twincv::python
