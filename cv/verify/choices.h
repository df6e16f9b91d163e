// The seeded choices that the cases share. As cv/verify/trial.h explains, none may change.
#ifndef TWINCV_CV_VERIFY_CHOICES_H_
#define TWINCV_CV_VERIFY_CHOICES_H_

#include <vector>

#include "cv/verify/trial.h"
#include "twincv/preprocess.h"
#include "twincv/warp.h"

namespace twincv::internal {

struct Kind {
  PixelFormat format;
  DataType type;
  YuvEncoding yuv;
};

Kind KindOf(Trial& trial, PixelFormat format);
Kind AnyKind(Trial& trial, PixelFormat last = PixelFormat::kP010);
MutableImageView ImageOf(Trial& trial, const Kind& kind, Size size);
std::vector<ImageView> AnyImages(Trial& trial, const Kind& kind);

Normalization AnyNormalization(Trial& trial);
Interpolation AnyResizeFilter(Trial& trial);
Interpolation AnyWarpFilter(Trial& trial);
ChannelValues AnyFill(Trial& trial);
Preprocess PlanOf(Trial& trial, Interpolation interpolation, const Fit& fit = {});
TensorView TensorOf(Trial& trial, const Preprocess& plan, int64_t batch, Size size);

Affine AnyAffine(Trial& trial);
WarpOptions AnyWarpOptions(Trial& trial);

}  // namespace twincv::internal

#endif  // TWINCV_CV_VERIFY_CHOICES_H_
