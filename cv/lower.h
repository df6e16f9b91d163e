// Validates options and turns them into the plain structs that backends take.
#ifndef TWINCV_CV_LOWER_H_
#define TWINCV_CV_LOWER_H_

#include "common/errors.h"
#include "common/framing.h"
#include "common/write.h"
#include "twincv/geometry.h"
#include "twincv/preprocess.h"

namespace twincv::internal {

Result<FramingRule> LowerGeometry(Argument argument, const Geometry& geometry);

// Applies a rule to an image, which `argument` names.
Result<Framing> FrameImage(Argument argument, const FramingRule& rule, Size image);

Result<Writer> LowerWriter(const PreprocessOptions& options);

}  // namespace twincv::internal

#endif  // TWINCV_CV_LOWER_H_
