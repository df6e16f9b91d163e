// Which pixel stands for a position beyond the edge.
#ifndef TWINCV_COMMON_MATH_BORDER_H_
#define TWINCV_COMMON_MATH_BORDER_H_

#include <cstdint>

#include "common/host_device.h"
#include "twincv/types.h"

namespace twincv::internal {

// No source pixel: the caller supplies the constant, or the destination's value.
inline constexpr int32_t kOutside = -1;

// Constant time for any index, and any length from 1 to kMaxSide.
TWINCV_HD constexpr int32_t BorderIndex(Border border, int32_t index, int32_t length) {
  if (index >= 0 && index < length) return index;
  switch (border) {
    case Border::kReplicate:
      return index < 0 ? 0 : length - 1;
    case Border::kReflect: {
      const int32_t phase = Modulo(index, 2 * length);
      return phase < length ? phase : 2 * length - 1 - phase;
    }
    case Border::kReflect101: {
      const int32_t period = Max(2 * length - 2, 1);
      const int32_t phase = Modulo(index, period);
      return phase < length ? phase : period - phase;
    }
    case Border::kWrap:
      return Modulo(index, length);
    case Border::kConstant:
    case Border::kTransparent:
      break;
  }
  return kOutside;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_BORDER_H_
