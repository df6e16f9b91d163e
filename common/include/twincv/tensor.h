// A view of a model's input.
#ifndef TWINCV_TENSOR_H_
#define TWINCV_TENSOR_H_

#include <cstdint>
#include <type_traits>

#include "twincv/types.h"

namespace twincv {

inline constexpr int32_t kMaxTensorChannels = 1024;

struct TensorShape {
  int64_t batch = 0;
  int32_t channels = 0;
  Size size;
  DataType type = DataType::kF32;
  Layout layout = Layout::kNchw;

  // The bytes of a tensor without padding; 0 if a field is out of range.
  int64_t bytes() const;

  friend bool operator==(const TensorShape& a, const TensorShape& b) {
    return a.batch == b.batch && a.channels == b.channels && a.size == b.size && a.type == b.type &&
           a.layout == b.layout;
  }
  friend bool operator!=(const TensorShape& a, const TensorShape& b) { return !(a == b); }
};

template <typename Void>
struct BasicTensorView {
  Void* data = nullptr;
  TensorShape shape;
  Memory memory;
  // Distances in bytes, of either sign. 0 stands for no padding at that level.
  int64_t row_pitch = 0;
  int64_t plane_pitch = 0;  // NCHW only.
  int64_t image_pitch = 0;

  template <typename Const, typename = std::enable_if_t<std::is_const_v<Const>>>
  constexpr operator BasicTensorView<Const>() const {
    return {data, shape, memory, row_pitch, plane_pitch, image_pitch};
  }
};

using TensorView = BasicTensorView<void>;
using ConstTensorView = BasicTensorView<const void>;

}  // namespace twincv

#endif  // TWINCV_TENSOR_H_
