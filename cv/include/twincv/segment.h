// From a model's maps to the pixels of its frames: labels, depths, and the masks of instances. Each
// call is one pass, and needs no scratch memory. docs/segmentation.md has the arithmetic.
//
// Maps are kF32, kF16 or kBF16 in either layout, aligned to one value. They cover the whole of the
// model's input, at any resolution.

#ifndef TWINCV_SEGMENT_H_
#define TWINCV_SEGMENT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "twincv/context.h"
#include "twincv/detections.h"
#include "twincv/geometry.h"
#include "twincv/image.h"
#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/types.h"

namespace twincv {

// Where the frames lay in a model's input. An image's result covers its placement's source, which
// is the whole frame unless the plan took a part. An empty placement has no result.
struct TensorPlacements {
  Size tensor_size = {};
  Span<const Placement> placements = {};  // In host memory, with one for each image; or none.
};

// Upsamples the logits linearly, and writes the class of each pixel's highest. `labels` is kGray of
// kI32, or of kU8 for up to 256 classes. Pixels that a crop has hidden from the model get -1, or
// 255. Without placements, an image's logits are stretched over its result, whatever its size.
Status Segment(Context& context, const ConstTensorView& logits, const MutableImageBatch& labels,
               const TensorPlacements& placed = {});

// The same way back for maps of one channel, such as depths, with kLinear or kCubic. `results` is
// kGray of kF32, and hidden pixels get NaN.
Status Restore(Context& context, const ConstTensorView& maps, const MutableImageBatch& results,
               const TensorPlacements& placed = {},
               Interpolation interpolation = Interpolation::kCubic);

struct MaskOptions {
  MaskForm form = MaskForm::kBytes;
  float threshold = 0;  // A pixel is set if its logit is above this.
};

// Room for one image's masks, in the context's memory. They are written from the best down, as many
// as fit, and the rest of the room stays untouched.
struct MaskList {
  uint8_t* data = nullptr;
  int64_t bytes = 0;
  // Unless it is null, it gets the pixels of each entry's box, in the frame's coordinates, whether
  // or not its mask fits. A cropped mask has that size. Entries past the count are 0.
  Rect* rects = nullptr;
};

// A mask for each detection: the prototypes times its extras, upsampled, cut to its box and
// thresholded. `found` must have come through the same placements. Without any, masks have the
// tensor's size. `masks` is in host memory, and has a list for each image.
Status MakeMasks(Context& context, const ConstTensorView& prototypes, const Detections& found,
                 Span<const MaskList> masks, const TensorPlacements& placed,
                 const MaskOptions& options = {});

// COCO's run lengths of an image of this size: those of 0 and of 1 in turn, column by column.
// `mask` is in host memory and has the dense rows of `part`, outside of which all is 0.
Result<std::vector<int64_t>> RunLengths(const uint8_t* mask, const Rect& part, Size size);

// Those as the text of a "counts" in COCO's JSON.
std::string CocoCounts(Span<const int64_t> run_lengths);

}  // namespace twincv

#endif  // TWINCV_SEGMENT_H_
