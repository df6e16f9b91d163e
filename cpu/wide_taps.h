// A resize of packed 16-bit or float values with up to two taps. Each row of the output is made in
// one pass, straight from the source.

#ifndef TWINCV_CPU_WIDE_TAPS_H_
#define TWINCV_CPU_WIDE_TAPS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/column_plan.h"
#include "cpu/lookups.h"
#include "cpu/table_cache.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct WideTapScratch {
  struct Table {
    Lookups lookups;
    bool compact;
  };

  TableCache<ColumnKey, Table, LookupBytes(kStripValues, 2)> tables;
  // Up to two taps of four values for each three that are sampled.
  alignas(kVectorBytes) uint8_t compacted[2][3 * kStripValues * sizeof(float) + kSlackBytes];
  RunBuffer sampled;
  RunBuffer widened;
};

inline bool TakesWideTaps(const ResizeJob& job) {
  const Reader& reader = job.reader;
  return reader.depth != DataType::kU8 && reader.IsPacked() &&
         4 * reader.channels >= 3 * reader.components[0].step && MaxTaps(job.columns) <= 2 &&
         MaxTaps(job.rows) <= 2;
}

// All that the job samples, which is not nothing.
void BlendWideTaps(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                   WindowTables& tables, WideTapScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WIDE_TAPS_H_
