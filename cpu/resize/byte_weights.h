// OpenCV's 11-bit weights as signed bytes, for instructions that multiply pairs of bytes.
//
// A weight w is split as (high << kColumnShift) + low. BlendColumns is then exactly
// pair·high + (pair·low >> kColumnShift), and every step fits a 16-bit lane.

#ifndef TWINCV_CPU_RESIZE_BYTE_WEIGHTS_H_
#define TWINCV_CPU_RESIZE_BYTE_WEIGHTS_H_

#include <cstdint>

#include "common/math/taps.h"
#include "cpu/simd/gather.h"

namespace twincv::internal::cpu {

struct ColumnBlend {
  Gather pairs;  // Each value's left and right tap.
  const int8_t* high = nullptr;
  const int8_t* low = nullptr;
};

inline void SplitWeight(int32_t weight, int8_t& high, int8_t& low) {
  static_assert((kWeightOne >> kColumnShift) <= 128 && kColumnShift <= 6);
  high = static_cast<int8_t>(Min(weight >> kColumnShift, 127));
  low = static_cast<int8_t>(weight - high * (1 << kColumnShift));
}

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_BYTE_WEIGHTS_H_
