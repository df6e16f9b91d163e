#include "cv/verify/choices.h"

#include "common/pixel_format.h"

namespace twincv::internal {

using enum DataType;
using enum Interpolation;
using enum PixelFormat;

Kind KindOf(Trial& trial, PixelFormat format) {
  const DataType type = HasTenBits(format) ? kU16
                        : Describe(format).model == ColorModel::kYuv
                            ? kU8
                            : trial.Pick({kU8, kU8, kU8, kU8, kU16, kI16, kF16, kF32});
  return {format, type, {trial.UpTo(YuvMatrix::kBt2020), trial.UpTo(YuvRange::kFull)}};
}

Kind AnyKind(Trial& trial, PixelFormat last) {
  return KindOf(trial, trial.OneIn(3) ? trial.Pick({kGray, kBgr, kBgr}) : trial.UpTo(last));
}

MutableImageView ImageOf(Trial& trial, const Kind& kind, Size size) {
  return trial.Image(size, kind.format, kind.type, kind.yuv);
}

std::vector<ImageView> AnyImages(Trial& trial, const Kind& kind) {
  std::vector<ImageView> images(trial.Pick({1, 1, 3}));
  for (ImageView& image : images) image = ImageOf(trial, kind, trial.AnySize());
  return images;
}

Normalization AnyNormalization(Trial& trial) {
  return trial.Pick<Normalization>(
      {{},
       {.before = Scaling::Divide({255})},
       {Scaling::Divide({255}), {trial.Real(0, 1)}, Scaling::Divide({trial.Real(1, 4) / 8})},
       {.mean = {127.5f}, .after = Scaling::Multiply({trial.Real(1, 300)})}});
}

Interpolation AnyResizeFilter(Trial& trial) {
  return trial.OneIn(4) ? kLinear : trial.UpTo(kTorchBicubic);
}

Interpolation AnyWarpFilter(Trial& trial) {
  return trial.Pick({kNearest, kLinear, kLinear, kCubic, kCatmullRom, kLanczos4});
}

ChannelValues AnyFill(Trial& trial) { return {static_cast<float>(trial.Between(0, 255))}; }

Preprocess PlanOf(Trial& trial, Interpolation interpolation, const Fit& fit) {
  return Require(Preprocess::Create({.geometry = {fit},
                                     .interpolation = interpolation,
                                     .channels = trial.Pick({kRgb, kRgb, kBgr, kGray}),
                                     .fill = AnyFill(trial),
                                     .normalization = AnyNormalization(trial),
                                     .type = trial.OneIn(2) ? kF32 : trial.UpTo(kF32),
                                     .layout = trial.UpTo(Layout::kNhwc)}));
}

TensorView TensorOf(Trial& trial, const Preprocess& plan, int64_t batch, Size size) {
  const PreprocessOptions& options = plan.options();
  return trial.Tensor(
      {batch, options.channels == kGray ? 1 : 3, size, options.type, options.layout});
}

// Its determinant is at least 1/4.
Affine AnyAffine(Trial& trial) {
  const double along = trial.Real(1, 4) / 2;
  const double across = trial.OneIn(3) ? 0 : trial.Real(-1, 1);
  return {{along, across, trial.Real(-20, 20), -across, along, trial.Real(-20, 20)}};
}

WarpOptions AnyWarpOptions(Trial& trial) {
  return {AnyWarpFilter(trial), trial.UpTo(Border::kTransparent), AnyFill(trial), trial.OneIn(2)};
}

}  // namespace twincv::internal
