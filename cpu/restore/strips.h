// Maps, labels and masks on the CPU.

#ifndef TWINCV_CPU_RESTORE_STRIPS_H_
#define TWINCV_CPU_RESTORE_STRIPS_H_

#include <cstdint>

#include "common/jobs/restore.h"
#include "cpu/simd/target.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

inline constexpr char kRestoreName[] = "cpu/restore/strips";

struct alignas(kVectorBytes) RestoreScratch {
  // The taps of a strip's columns. Indices count from their vector's start in `source`.
  int32_t indices[kMaxRestoreTaps][kRestoreColumns];
  float weights[kMaxRestoreTaps][kRestoreColumns];
  int32_t starts[kRestoreColumns];
  float source[kRestoreSpan + 2 * kMaxLanes];  // A row of a map, or of a mask's product.
  float plane[kRestoreSpan + 2 * kMaxLanes];
  float lines[kMaxRestoreTaps][kRestoreColumns];  // Rows after the horizontal pass.
  float best[kLabelRows][kLabelColumns];
  int32_t labels[kLabelRows][kLabelColumns];
  uint8_t row[kRestoreColumns * sizeof(float)];
};

void RestoreBand(const Simd& simd, const RestoreJob& job, int32_t begin, int32_t end,
                 RestoreScratch& scratch);
void MakeMask(const Simd& simd, const InstanceJob& job, int32_t entry, uint8_t* mask,
              RestoreScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESTORE_STRIPS_H_
