// The pre-processing of training libraries, byte for byte.
#ifndef TWINCV_PRESETS_H_
#define TWINCV_PRESETS_H_

#include <cstdint>

#include "twincv/preprocess.h"
#include "twincv/types.h"

namespace twincv::presets {

// Ultralytics' LetterBox and division by 255: RGB float32 NCHW, padded with 114. A stride of 32
// gives its rectangular inference (auto=True).
PreprocessOptions Ultralytics(Size size, int32_t stride = 0);
PreprocessOptions Ultralytics(int32_t side = 640);

}  // namespace twincv::presets

#endif  // TWINCV_PRESETS_H_
