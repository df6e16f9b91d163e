// Sorts and suppresses one image's candidates. They are sorted only as far as NMS gets.

#ifndef TWINCV_CPU_DETECT_NMS_H_
#define TWINCV_CPU_DETECT_NMS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/cancellation.h"
#include "common/jobs/detect.h"
#include "cpu/detect/blockers.h"
#include "cpu/detect/kernels.h"

namespace twincv::internal::cpu {

inline constexpr char kNmsName[] = "cpu/detect/nms";

struct DetectScratch {
  // Room for the worst that a head of this shape can hold. Keys that are not found touch no page.
  void Reserve(const DetectCall& call);

  std::unique_ptr<Key[]> keys;
  int64_t key_capacity = 0;
  std::vector<Gaussian> rotated;
  Blockers blockers;
};

void DetectInImage(const CandidateKernel& candidates, const DetectCall& call, int64_t image,
                   Cancellation& cancellation, Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_DETECT_NMS_H_
