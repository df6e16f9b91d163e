// The inside of a Preprocess.

#ifndef TWINCV_CV_PLAN_H_
#define TWINCV_CV_PLAN_H_

#include <optional>
#include <vector>

#include "cv/context_state.h"
#include "cv/lower.h"
#include "cv/mean_image.h"
#include "cv/validate.h"
#include "cv/warnings.h"
#include "twincv/preprocess.h"

namespace twincv {
namespace internal {

Status RunConvertTensor(ContextState& state, ConstTensorView source, TensorView destination,
                        const TensorOptions& options);

struct PreprocessPlan {
  PreprocessOptions options;
  FramingRule rule;
  Writer writer;
  std::vector<float> given_table = {};  // What the options and the writer point to.
  std::vector<float> table = {};
  std::unique_ptr<const MeanImage> mean_image = nullptr;

  // Calls `queue`, which writes all of a valid tensor with `writer`, and then any second pass.
  template <typename Queue>
  Status Write(ContextState& state, const TensorView& tensor, const Queue& queue) const {
    if (mean_image == nullptr) return queue();
    const Result<TensorOptions> second = mean_image->SecondPass(*state.backend);
    TWINCV_RETURN_IF_ERROR(second.status());
    TWINCV_RETURN_IF_ERROR(queue());
    return RunConvertTensor(state, tensor, tensor, *second);
  }

  TensorShape ShapeOf(int64_t batch, Size size) const {
    return {batch, writer.channels, size, options.type, options.layout};
  }

  Reader ReaderOf(PixelFormat format, DataType type, YuvEncoding yuv) const {
    return MakeReader(format, type, yuv, options.channels);
  }

  // For a tensor of one image or more, which has the canvas's size or, without one, any.
  Result<CheckedTensor> CheckAnySize(const TensorView& tensor, int64_t batch, Memory memory) const;
};

// One of a call's images, validated.
struct PlacedImage {
  ImageView view;
  Placement placement;
  Target target;
};

// Runs a plan on images of which some are in host memory, and the others in the device's.
Status RunAcross(Backend& host, ContextState& device, const PreprocessPlan& plan,
                 Span<const PlacedImage> images);

// All but the views themselves.
Status CheckIndirect(const IndirectBatch& images, Memory memory);

// A plan's stages for warps of such images.
Result<WarpStages> LowerWarpStages(const PreprocessPlan& plan, PixelFormat format, DataType type,
                                   YuvEncoding yuv, Border border);

}  // namespace internal

struct Preprocess::Plan : internal::PreprocessPlan {};

}  // namespace twincv

#endif  // TWINCV_CV_PLAN_H_
