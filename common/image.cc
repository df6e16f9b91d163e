#include "twincv/image.h"

#include <cstdint>

#include "common/image_check.h"
#include "common/pixel_format.h"

namespace twincv {
namespace {

// Wraps rather than overflows: the view has yet to be validated. Null stays null.
template <typename Void>
Void* Offset(Void* data, int64_t count, int64_t pitch) {
  if (data == nullptr) return nullptr;
  const uint64_t bytes = static_cast<uint64_t>(count) * static_cast<uint64_t>(pitch);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Void*>(reinterpret_cast<uintptr_t>(data) + bytes);
}

DataType TypeOf(PixelFormat format, DataType given) {
  return internal::HasTenBits(format) && given == DataType::kU8 ? DataType::kU16 : given;
}

// Lays a view's planes end to end. `pitch_of` takes a plane's index and row bytes.
template <typename Void, typename PitchOf>
BasicImageView<Void> StackPlanes(BasicImageView<Void> view, Void* data, PitchOf pitch_of) {
  view.type = TypeOf(view.format, view.type);
  if (!internal::IsValidSize(view.size)) return view;
  const internal::FormatInfo info = internal::Describe(view.format);
  for (int p = 0; p < info.planes; ++p) {
    const auto [row_bytes, rows] = internal::ExtentOf(info, p, view.size, view.type);
    view.planes[p] = {data, pitch_of(p, row_bytes)};
    data = Offset(data, rows, view.planes[p].pitch);
  }
  return view;
}

}  // namespace

int64_t ImageBytes(Size size, PixelFormat format, DataType type) {
  if (!internal::IsValidSize(size)) return 0;
  const internal::FormatInfo info = internal::Describe(format);
  int64_t bytes = 0;
  for (int p = 0; p < info.planes; ++p) {
    const auto [row_bytes, rows] = internal::ExtentOf(info, p, size, TypeOf(format, type));
    bytes += int64_t{row_bytes} * rows;
  }
  return bytes;
}

template <typename Void>
BasicImageView<Void> BasicImageView<Void>::Dense(Void* data, Size size, PixelFormat format,
                                                 Memory memory, DataType type) {
  return StackPlanes<Void>({size, format, type, memory, {}}, data,
                           [](int, int64_t row_bytes) { return row_bytes; });
}

template <typename Void>
BasicImageView<Void> BasicImageView<Void>::Pitched(Void* data, int64_t pitch, Size size,
                                                   PixelFormat format, Memory memory,
                                                   DataType type) {
  return StackPlanes<Void>({size, format, type, memory, {}}, data, [=](int plane, int64_t) {
    const internal::FormatInfo info = internal::Describe(format);
    if (plane == 0 || info.planes < 3 || info.components[1].shift_x == 0) return pitch;
    const int64_t size = internal::HasTenBits(format) ? 2 : 1;
    return (pitch / size / 2 + pitch / size % 2) * size;
  });
}

template <typename Void>
BasicImageView<Void> BasicImageBatch<Void>::operator[](int64_t index) const {
  if (is_list_) return list_[index];
  View view = first_;
  for (auto& plane : view.planes) plane.data = Offset(plane.data, index, image_pitch_);
  return view;
}

template struct BasicImageView<const void>;
template struct BasicImageView<void>;
template class BasicImageBatch<const void>;
template class BasicImageBatch<void>;

}  // namespace twincv
