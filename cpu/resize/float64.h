// Pillow's resize in float64, as two passes through a block of rows. A sum's order is fixed, so the
// vertical pass runs across a row's values, and the horizontal one across several rows.

#ifndef TWINCV_CPU_RESIZE_FLOAT64_H_
#define TWINCV_CPU_RESIZE_FLOAT64_H_

#include <cstdint>
#include <vector>

#include "common/jobs/resize_float64.h"

namespace twincv::internal::cpu {

inline constexpr char kFloat64Name[] = "cpu/resize/float64";

// The windows of an axis's outputs from `begin` to `end`.
struct Float64Windows {
  void Build(const Axis& of);

  Axis axis = {};
  int64_t stride = 0;
  std::vector<Reach> reaches;
  std::vector<double> weights;  // `stride` for each window.
};

// Grows to the largest job.
struct Float64Scratch {
  Float64Windows columns;
  Float64Windows rows;
  std::vector<uint8_t> between_passes;
  std::vector<double> sums;
};

// The output's rows in [begin, end).
void ResizeBandInFloat64(const Float64Job& job, int32_t begin, int32_t end,
                         Float64Scratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_FLOAT64_H_
