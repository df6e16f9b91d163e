// The vertical pass of the separable resizes.

#ifndef TWINCV_CPU_RESIZE_SEPARABLE_VERTICAL_H_
#define TWINCV_CPU_RESIZE_SEPARABLE_VERTICAL_H_

#include "cpu/resize/separable/strips.h"

namespace twincv::internal::cpu {

// Makes the strip's output, and runs `horizontal` on the source rows that its windows need.
void SumVertically(const Strip& strip, HorizontalPass& horizontal);

void ReserveVertical(Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_SEPARABLE_VERTICAL_H_
