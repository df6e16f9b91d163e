// An array of any framework. What differs between them is in twincv/_frameworks.py.

#ifndef TWINCV_PYTHON_ARRAY_H_
#define TWINCV_PYTHON_ARRAY_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "python/casts.h"

namespace twincv::python {

// An argument's name, with its index if it is one of a list.
struct Label {
  const char* name;
  int64_t index = -1;
  const char* dtypes =
      "uint8, int8, uint16, int16, int32, float16, bfloat16 or float32";  // Those it accepts.
  int least_axes = 2;
  bool is_new = false;  // Whether twincv has just made the array.

  nb::str Text() const;
};

// A shape, or strides.
class Axes {
 public:
  static constexpr int kCapacity = 4;

  Axes() = default;
  Axes(std::initializer_list<int64_t> values) {
    for (const int64_t value : values) Append(value);
  }

  void Append(int64_t value) { values_.at(size_++) = value; }
  int size() const { return size_; }
  // Negative indices count from the end.
  int64_t& operator[](int axis) { return values_[axis < 0 ? size_ + axis : axis]; }
  int64_t operator[](int axis) const { return values_[axis < 0 ? size_ + axis : axis]; }
  // With `count` in front, unless it is negative.
  Axes Batched(int64_t count) const;
  nb::tuple Tuple() const;

  friend bool operator==(const Axes&, const Axes&) = default;

 private:
  std::array<int64_t, kCapacity> values_ = {};
  int size_ = 0;
};

struct Array {
  nb::object data;  // Keeps the memory alive.
  nb::handle framework;
  Memory memory;
  uint8_t* address = nullptr;
  DataType type = DataType::kU8;
  Axes shape;
  Axes strides;  // In bytes.
  bool writable = false;

  // Raises unless `value` has from the least to four axes, none above the limits, and a known
  // dtype.
  static Array From(Label label, nb::handle value, bool writing = false);
  static Array Empty(nb::handle framework, const Axes& shape, DataType type, Memory memory);
  static nb::handle Numpy();

  bool is_pillow() const;
  int64_t bytes() const;
  Array Dense() const;
  // A view of (..., H, W, C) as (..., C, H, W).
  Array ChannelsFirst() const;
  // Whether the last `row_axes` axes make a dense row, and the others step over whole rows.
  bool HasPitches(int row_axes) const;
  bool IsDense() const { return HasPitches(shape.size()); }
  bool OverlapsItself() const;
  // The first byte, and the one past the last.
  std::pair<const uint8_t*, const uint8_t*> Extent() const;
  bool Overlaps(const Array& other) const;
};

// A quick look at an array, or at the first of a list. False if it cannot tell.
bool IsSurelyIn(Memory memory, nb::handle value);

// The framework and memory of a call's results, from its `device` and `out` and its first input's.
std::pair<nb::handle, Memory> FindDestination(nb::handle device, nb::handle out,
                                              nb::handle framework, Memory memory);

nb::str DeviceName(Memory memory);

// Whether an argument is its parameter's default, which the caller did not give.
bool IsDefault(nb::handle argument);

// Whether any thread has borrowed GPU arrays from another library, as twincv/_foreign.py does.
bool HasLoans();

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_ARRAY_H_
