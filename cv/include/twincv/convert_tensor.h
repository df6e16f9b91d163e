// From one tensor to another: crop, channel order, normalisation, type and layout, in one pass.

#ifndef TWINCV_CONVERT_TENSOR_H_
#define TWINCV_CONVERT_TENSOR_H_

#include <array>
#include <cstdint>
#include <optional>

#include "twincv/context.h"
#include "twincv/normalization.h"
#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/types.h"

namespace twincv {

struct TensorOptions {
  // How many images are valid. The destination's other slots stay untouched. By default all are,
  // and the two batches are equal.
  std::optional<int64_t> count = std::nullopt;
  // The rows and columns to take, as many as the destination has. By default, all.
  std::optional<Rect> crop = std::nullopt;
  // Where the destination's channels start among the source's. By default the two have the same.
  std::optional<int32_t> first_channel = std::nullopt;
  // For a destination of up to four channels: which each takes, counted from `first_channel`.
  std::optional<std::array<int32_t, 4>> order = std::nullopt;
  // With more than four channels, one value serves them all.
  Normalization normalization = {};
  // In place of normalization.mean: one float32 image with the destination's layout, size and
  // channels, of which there are at most four.
  std::optional<ConstTensorView> mean_image = std::nullopt;
};

// Values saturate, and round once, to nearest and ties to even. Normalisation is in float32.
//
// The destination may be the source itself if no value moves: the layout, the pitches and the size
// of a value are the same, and there is no crop or order. Otherwise the two may not overlap.
Status ConvertTensor(Context& context, const ConstTensorView& source, const TensorView& destination,
                     const TensorOptions& options = {});

}  // namespace twincv

#endif  // TWINCV_CONVERT_TENSOR_H_
