// Decodes and suppresses one image's boxes on one thread.

#ifndef TWINCV_CPU_DETECT_H_
#define TWINCV_CPU_DETECT_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/detect.h"
#include "cpu/row_kernels.h"

namespace twincv::internal::cpu {

struct DetectScratch {
  // Room for the worst that a head of this shape can hold. Keys that are not found touch no page.
  void Reserve(const DetectCall& call);

  std::unique_ptr<Key[]> keys;
  int64_t key_capacity = 0;
  std::vector<float> corners[4];
  std::vector<int32_t> groups;
};

void DetectInImage(const RowKernels& kernels, const DetectCall& call, int64_t image,
                   DetectScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_DETECT_H_
