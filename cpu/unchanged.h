// Reads and writes pixels that no filter changes.

#ifndef TWINCV_CPU_UNCHANGED_H_
#define TWINCV_CPU_UNCHANGED_H_

#include <cstdint>

#include "cpu/read.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

// Each output pixel (x, y) of `place` is the source's (x + dx, y + dy).
struct Shift {
  Rect place;
  int32_t dx;
  int32_t dy;
};

void CopyUnchanged(const RowKernels& kernels, const Source& source, const Reader& reader,
                   const Shift& shift, RowWriter& writer, ReadScratch& read, RunBuffer& buffer);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_UNCHANGED_H_
