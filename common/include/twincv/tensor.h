// A view of a model's input.
#ifndef TWINCV_TENSOR_H_
#define TWINCV_TENSOR_H_

#include <cstdint>

#include "twincv/types.h"

namespace twincv {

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

struct TensorView {
  void* data = nullptr;
  TensorShape shape;
  Memory memory;
  // Distances in bytes, of either sign. 0 stands for no padding at that level.
  int64_t row_pitch = 0;
  int64_t plane_pitch = 0;  // NCHW only.
  int64_t image_pitch = 0;
};

}  // namespace twincv

#endif  // TWINCV_TENSOR_H_
