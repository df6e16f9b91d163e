// From frames to a model's input, in one pass.
#ifndef TWINCV_PREPROCESS_H_
#define TWINCV_PREPROCESS_H_

#include <cstdint>
#include <memory>

#include "twincv/context.h"
#include "twincv/geometry.h"
#include "twincv/image.h"
#include "twincv/normalization.h"
#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/types.h"

namespace twincv {

struct PreprocessOptions {
  Geometry geometry = {};
  Interpolation interpolation = Interpolation::kLinear;
  PixelFormat channels = PixelFormat::kRgb;  // kRgb, kBgr or kGray.
  // The pixel that pads: whole numbers from 0 to 255, which are normalised like any pixel.
  ChannelValues fill = {0};
  Normalization normalization = {};
  DataType type = DataType::kF32;  // kU8, kF16, kBF16 or kF32.
  Layout layout = Layout::kNchw;
};

// An immutable plan, cheap to copy and safe to share between threads. Its result is that of the
// chain convert, crop, resize, round to 8 bits, crop or pad, normalise.
class Preprocess {
 public:
  static Result<Preprocess> Create(const PreprocessOptions& options);

  Preprocess() = default;  // Every call on an empty plan fails.

  const PreprocessOptions& options() const;

  // The tensor that Run needs. Where the images' outputs differ in size it has the largest width
  // and height, and smaller ones are padded on the right and below. Only sizes are looked at.
  Result<TensorShape> OutputShape(const ImageBatch& images) const;

  // The images may differ in size, pitch and format. `placements` is empty, or host memory with an
  // entry per image; it is filled before the call returns.
  Status Run(Context& context, const ImageBatch& images, const TensorView& tensor,
             Span<Placement> placements = {}) const;

  // The same two, with a geometry per image in place of the plan's.
  Result<TensorShape> OutputShape(const ImageBatch& images, Span<const Geometry> geometries) const;
  Status Run(Context& context, const ImageBatch& images, Span<const Geometry> geometries,
             const TensorView& tensor, Span<Placement> placements = {}) const;

  // The views, and `placements` unless it is null, are in the context's memory. The tensor may have
  // any width and height. A view that is invalid, or whose output does not fit, gives a slot of
  // padding and an empty placement.
  Status Run(Context& context, const IndirectBatch& images, const TensorView& tensor,
             Placement* placements = nullptr) const;

 private:
  friend class Context;
  struct Plan;

  Status Check() const;

  std::shared_ptr<const Plan> plan_;
};

}  // namespace twincv

#endif  // TWINCV_PREPROCESS_H_
