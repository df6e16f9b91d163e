// The colour conversions of the read stage, on rows.

#ifndef TWINCV_CPU_READ_COLOR_H_
#define TWINCV_CPU_READ_COLOR_H_

#include <cstdint>

#include "common/math/read.h"
#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// From planes of components to planes of the reader's channels, which may be the same memory.
// Channels are bytes at a depth of 8 bits, and otherwise floats; so are the components, but for
// those of 10 bits. With `in_frame`, those are subsampled and interleaved as in their frame.
void ConvertRow(const Simd& simd, const Reader& reader, const uint8_t* const* components,
                bool in_frame, int32_t count, uint8_t* const* planes);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_READ_COLOR_H_
