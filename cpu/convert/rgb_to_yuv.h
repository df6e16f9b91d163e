// Turns a band of one image's rows into 4:2:0 YUV, two rows at a time.

#ifndef TWINCV_CPU_CONVERT_RGB_TO_YUV_H_
#define TWINCV_CPU_CONVERT_RGB_TO_YUV_H_

#include <cstdint>

#include "common/jobs/rgb_to_yuv.h"
#include "cpu/workspace.h"

namespace twincv::internal::cpu {

inline constexpr char kRgbToYuvName[] = "cpu/convert/rgb_to_yuv";

// Takes the pairs of rows that start in [begin, end).
void BandToYuv(const ToYuvStages& stages, const ToYuvJob& job, int32_t begin, int32_t end,
               Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_CONVERT_RGB_TO_YUV_H_
