// Sampling at computed positions. Preprocess has the same three, into a normalised tensor.
//
// Sources and destinations are as for Resize. A position that is NaN counts as -2^22, and others
// are clamped to that and 2^22; the border then applies as anywhere else outside the image.

#ifndef TWINCV_WARP_H_
#define TWINCV_WARP_H_

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/normalization.h"
#include "twincv/status.h"
#include "twincv/transforms.h"
#include "twincv/types.h"

namespace twincv {

struct RemapOptions {
  // kNearest, kLinear, kCubic, kCatmullRom or kLanczos4.
  Interpolation interpolation = Interpolation::kLinear;
  Border border = Border::kConstant;
  ChannelValues border_value = {0};  // A pixel that the images' type can hold.
};

struct WarpOptions {
  Interpolation interpolation = Interpolation::kLinear;
  Border border = Border::kConstant;
  ChannelValues border_value = {0};
  bool inverse = false;  // Whether the matrices lead from the destination to the source.
};

// A matrix that is singular or not finite is an error.
Status WarpAffine(Context& context, const ImageBatch& sources,
                  const MutableImageBatch& destinations, const Matrices<Affine>& matrices,
                  const WarpOptions& options = {});
Status WarpPerspective(Context& context, const ImageBatch& sources,
                       const MutableImageBatch& destinations, const Matrices<Homography>& matrices,
                       const WarpOptions& options = {});

Status Remap(Context& context, const ImageBatch& sources, const MutableImageBatch& destinations,
             const Maps& maps, const RemapOptions& options = {});

}  // namespace twincv

#endif  // TWINCV_WARP_H_
