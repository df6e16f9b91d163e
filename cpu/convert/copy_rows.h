// Reads and writes pixels that no filter changes, in runs along each row.

#ifndef TWINCV_CPU_CONVERT_COPY_ROWS_H_
#define TWINCV_CPU_CONVERT_COPY_ROWS_H_

#include <cstdint>

#include "cpu/workspace.h"

namespace twincv::internal::cpu {

// Each output pixel (x, y) of `place` is the source's (x + dx, y + dy).
struct Shift {
  Rect place;
  int32_t dx;
  int32_t dy;
};

void CopyRows(const Source& source, const Reader& reader, const Shift& shift, RowWriter& writer,
              Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_CONVERT_COPY_ROWS_H_
