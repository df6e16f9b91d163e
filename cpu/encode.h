// Turns a band of one image's rows into YUV on one thread.

#ifndef TWINCV_CPU_ENCODE_H_
#define TWINCV_CPU_ENCODE_H_

#include <cstdint>

#include "common/encode.h"
#include "cpu/row_kernels.h"
#include "cpu/scratch.h"

namespace twincv::internal::cpu {

// The pairs of rows that start in [begin, end).
void EncodeBand(const RowKernels& kernels, const Encoding& encoding, const EncodeJob& job,
                int32_t begin, int32_t end, Scratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_ENCODE_H_
