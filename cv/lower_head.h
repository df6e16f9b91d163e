// Validates a detector's output against its layout.

#ifndef TWINCV_CV_LOWER_HEAD_H_
#define TWINCV_CV_LOWER_HEAD_H_

#include "common/math/head.h"
#include "cv/context_state.h"
#include "twincv/detect.h"

namespace twincv::internal {

// Fills a head that is all zeros, and adds its memory to the state's regions.
Status LowerHead(const HeadView& view, const DecodeOptions& options, ContextState& state,
                 Head& head);

bool NeedsNms(HeadLayout layout);

}  // namespace twincv::internal

#endif  // TWINCV_CV_LOWER_HEAD_H_
