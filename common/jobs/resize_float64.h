// Pillow's resize of one channel of uint16, int32 or float32. Each of its two passes sums in
// float64 from the first tap on, and rounds to the image's type.

#ifndef TWINCV_COMMON_JOBS_RESIZE_FLOAT64_H_
#define TWINCV_COMMON_JOBS_RESIZE_FLOAT64_H_

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "common/host_device.h"
#include "common/jobs/jobs.h"
#include "common/math/saturate.h"
#include "common/math/window.h"
#include "common/math/write.h"

namespace twincv::internal {

struct Float64Job {
  Axis columns;
  Axis rows;
  bool rows_first;
  DataType type;
  Target source;
  Target target;

  TWINCV_HD void Advance(int64_t source_bytes, int64_t target_bytes) {
    source.data += source_bytes;
    target.data += target_bytes;
  }
};

template <typename Function>
TWINCV_HD void VisitFloat64JobType(DataType type, const Function& function) {
  if (type == DataType::kU16) return function(uint16_t{});
  if (type == DataType::kI32) return function(int32_t{});
  function(float{});
}

// A pass that takes one pixel starts from -0 with a weight of 1, and so keeps even a zero's sign.
TWINCV_HD double EmptyFloat64Sum(const Axis& axis) {
  return IsAntialiased(axis.sampling) ? 0.0 : -0.0;
}

TWINCV_HD double Float64Weight(const Axis& axis, const Window& window, int32_t tap) {
  return IsAntialiased(axis.sampling) ? window.ExactWeight(tap) : 1;
}

// Integers round halves away from zero, and saturate.
template <typename T>
TWINCV_HD T RoundFloat64Sum(double sum) {
  if constexpr (std::is_same_v<T, float>) {
    return Saturate<float>(static_cast<float>(sum));
  } else {
    return static_cast<T>(Clamp<double>(sum + std::copysign(0.5, sum), TypeTraits<T>::kLowest,
                                        TypeTraits<T>::kHighest));
  }
}

// One value of the first pass: `window` over the source's row `line` or, with rows_first, its
// column.
template <typename T>
TWINCV_HD T FirstFloat64Pass(const Float64Job& job, const Window& window, int32_t line) {
  const Axis& axis = job.rows_first ? job.rows : job.columns;
  double sum = EmptyFloat64Sum(axis);
  for (int32_t tap = 0; tap < window.reach().count(); ++tap) {
    const int32_t index = window.reach().first + tap;
    const uint8_t* row = job.source.Row(0, job.rows_first ? index : line);
    sum += Load<T>(row + (job.rows_first ? line : index) * sizeof(T)) *
           Float64Weight(axis, window, tap);
  }
  return RoundFloat64Sum<T>(sum);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_RESIZE_FLOAT64_H_
