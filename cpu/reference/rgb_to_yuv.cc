#include "cpu/reference/rgb_to_yuv.h"

namespace twincv::internal::reference {

void ImageToYuv(const ToYuvStages& stages, const ToYuvJob& job) {
  for (int32_t y = 0; y < job.size.height; y += 2) {
    for (int32_t x = 0; x < job.size.width; x += 2) BlockToYuv(stages, job, x, y);
  }
}

}  // namespace twincv::internal::reference
