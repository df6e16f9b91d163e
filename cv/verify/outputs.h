// Verify's cases for what follows a model.
#ifndef TWINCV_CV_VERIFY_OUTPUTS_H_
#define TWINCV_CV_VERIFY_OUTPUTS_H_

#include "cv/verify/trial.h"

namespace twincv::internal {

Status TryDetect(Trial& trial);
Status TryDetectInBFloat16(Trial& trial);
Status TryRotatedBoxes(Trial& trial);
Status TryQueries(Trial& trial);
Status TryMerge(Trial& trial);
Status TryMasks(Trial& trial);
Status TrySegment(Trial& trial);
Status TryRestore(Trial& trial);
Status TryCropsByShape(Trial& trial);

}  // namespace twincv::internal

#endif  // TWINCV_CV_VERIFY_OUTPUTS_H_
