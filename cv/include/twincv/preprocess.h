// From frames to a model's input, in one pass.
#ifndef TWINCV_PREPROCESS_H_
#define TWINCV_PREPROCESS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "twincv/context.h"
#include "twincv/geometry.h"
#include "twincv/image.h"
#include "twincv/normalization.h"
#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/transforms.h"
#include "twincv/types.h"

namespace twincv {

// round(y / scale) + zero_point of a normalised value y, with halves to even, as ONNX's
// QuantizeLinear. It saturates to the tensor's type.
struct Quantization {
  float scale = 1;
  int32_t zero_point = 0;
};

struct PreprocessOptions {
  Geometry geometry = {};
  Interpolation interpolation = Interpolation::kLinear;
  PixelFormat channels = PixelFormat::kRgb;  // kRgb, kBgr or kGray.
  // What pads. As a pixel, it must be one that the images' type can hold.
  ChannelValues fill = {0};
  FillMode fill_mode = FillMode::kPixel;
  Normalization normalization = {};
  DataType type = DataType::kF32;
  Layout layout = Layout::kNchw;
  // The tensor's width and height, if they are not to depend on the images. Every output must fit.
  std::optional<Size> canvas = std::nullopt;
  // The type that the normalisation is meant for. Images of another give a warning.
  std::optional<DataType> input_type = std::nullopt;
  ResizeOn resize_on = ResizeOn::kPixels;
  // The last three are for 8-bit images. A table takes the place of the normalisation: it has the
  // results for the pixels 0 to 255, for all channels or for each in turn. A plan keeps a copy.
  Span<const float> table = {};
  std::optional<Quantization> quantization = std::nullopt;  // For a tensor of integers.
  // In place of the normalisation's mean, for a tensor of floats: a mean for each channel, row and
  // column of the canvas, in that order. A plan keeps a copy, and takes a second pass for it.
  Span<const float> mean_image = {};
};

// What a plan's warps need besides the plan.
struct PlanWarpOptions {
  Border border = Border::kConstant;  // Its value is the plan's fill. Never kTransparent.
  bool inverse = false;               // Whether the matrices lead from the tensor to the source.
};

// What crops are taken from. All frames share one format, type and encoding.
using CropFrames = std::variant<ImageBatch, IndirectBatch>;

// An immutable plan, cheap to copy and safe to share between threads. Its result is that of the
// chain convert, crop, resize, round to the images' type, crop or pad, normalise. YUV of 10 bits
// converts to 8.
class Preprocess {
 public:
  static Result<Preprocess> Create(const PreprocessOptions& options);

  Preprocess() = default;  // Every call on an empty plan fails.

  const PreprocessOptions& options() const;

  // The tensor's width and height, unless they depend on the images.
  std::optional<Size> fixed_size() const;

  // The tensor that Run needs. Where the images' outputs differ in size it has the largest width
  // and height, and smaller ones are padded on the right and below. Only sizes are looked at.
  Result<TensorShape> OutputShape(const ImageBatch& images) const;

  // Where an image of that size lands.
  Result<Placement> Place(Size image) const;

  // The images may differ in size, pitch, format and type. `placements` is empty, or host memory
  // with an entry per image; it is filled before the call returns.
  Status Run(Context& context, const ImageBatch& images, const TensorView& tensor,
             Span<Placement> placements = {}) const;

  // The same two, with a geometry per image in place of the plan's.
  Result<TensorShape> OutputShape(const ImageBatch& images, Span<const Geometry> geometries) const;
  Status Run(Context& context, const ImageBatch& images, Span<const Geometry> geometries,
             const TensorView& tensor, Span<Placement> placements = {}) const;

  // The same for images of which any may be in host memory, and a tensor in the device's. The
  // contexts are as in twincv/upload.h. An image that shrinks enough is resized on the host, so
  // that only its result crosses the bus, before it is padded and normalised.
  Status Run(Context& host, Context& device, const ImageBatch& images, const TensorView& tensor,
             Span<Placement> placements = {}) const;
  Status Run(Context& host, Context& device, const ImageBatch& images,
             Span<const Geometry> geometries, const TensorView& tensor,
             Span<Placement> placements = {}) const;

  // The views, and `placements` unless it is null, are in the context's memory. Without a canvas
  // the tensor may have any width and height. A view that is invalid, or whose output does not fit,
  // gives a slot of padding and an empty placement.
  Status Run(Context& context, const IndirectBatch& images, const TensorView& tensor,
             Placement* placements = nullptr) const;

  // The functions of twincv/warp.h in place of the plan's fit, with its interpolation. The images
  // share one format, type and encoding. Here and for crops, the tensor may have any width and
  // height unless the plan has a canvas.
  Status WarpAffine(Context& context, const ImageBatch& images, const Matrices<Affine>& matrices,
                    const TensorView& tensor, const PlanWarpOptions& options = {}) const;
  Status WarpPerspective(Context& context, const ImageBatch& images,
                         const Matrices<Homography>& matrices, const TensorView& tensor,
                         const PlanWarpOptions& options = {}) const;
  Status Remap(Context& context, const ImageBatch& images, const Maps& maps,
               const TensorView& tensor, Border border = Border::kConstant) const;

  // A slot of the tensor for each box: what Run gives for that part of its frame. `crops` and
  // `placements` are in host memory. A box that is too thin to hold a pixel but lies inside its
  // frame, as clipping leaves one, gives a slot of padding and an empty placement. Any other box
  // without a pixel is an error.
  Status Crop(Context& context, const ImageBatch& frames, Span<const BoxCrop> crops,
              const TensorView& tensor, Span<Placement> placements = {}) const;
  // The same with `placements`, unless it is null, in the context's memory.
  Status Crop(Context& context, const CropFrames& frames, const IndirectCrops<Box>& crops,
              const TensorView& tensor, Placement* placements = nullptr) const;

  // A slot for each matrix: what WarpAffine or WarpPerspective gives for its frame.
  // twincv/matrices.h makes those of rotated boxes, quadrilaterals and landmarks.
  Status Crop(Context& context, const ImageBatch& frames, Span<const AffineCrop> crops,
              const TensorView& tensor, const PlanWarpOptions& options = {}) const;
  Status Crop(Context& context, const CropFrames& frames, const IndirectCrops<Affine>& crops,
              const TensorView& tensor, const PlanWarpOptions& options = {}) const;
  Status Crop(Context& context, const ImageBatch& frames, Span<const PerspectiveCrop> crops,
              const TensorView& tensor, const PlanWarpOptions& options = {}) const;
  Status Crop(Context& context, const CropFrames& frames, const IndirectCrops<Homography>& crops,
              const TensorView& tensor, const PlanWarpOptions& options = {}) const;

  // Whether their options have the same values. One value for all channels equals its repeats.
  friend bool operator==(const Preprocess& a, const Preprocess& b) { return a.Equals(b); }
  friend bool operator!=(const Preprocess& a, const Preprocess& b) { return !a.Equals(b); }

 private:
  friend class Context;
  friend struct PlanFile;
  struct Plan;

  bool Equals(const Preprocess& other) const;
  Status Check() const;

  std::shared_ptr<const Plan> plan_;
};

// Writes 1 where a tensor's pixels come from an image, and 0 where they are padding. `mask` has one
// channel, of any type, and an image for each placement. The placements are in host memory.
Status WriteMask(Context& context, Span<const Placement> placements, const TensorView& mask);

}  // namespace twincv

#endif  // TWINCV_PREPROCESS_H_
