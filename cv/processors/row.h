// A processor as data: a recipe, a size rule, some traits, and its default settings.

#ifndef TWINCV_CV_PROCESSORS_ROW_H_
#define TWINCV_CV_PROCESSORS_ROW_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "cv/processors/settings.h"
#include "twincv/processor.h"

namespace twincv::internal {

class Builder;

// Decides a batch's views and features, from the settings and the images' sizes.
using Recipe = void (*)(Builder&);
// The size to which an image is resized.
using SizeRule = Size (*)(const Settings&, Size);
// `initial` is as in Builder.
using FrameRule = std::vector<int64_t> (*)(const Settings&, const Settings& initial,
                                           const VideoInfo&);

// How a class differs from others of its recipe.
enum Trait : uint32_t {
  // Its pipelines. By default it has both.
  kNoPillow = 1 << 0,
  kOnlyPillow = 1 << 1,
  // Its resize.
  kNoAntialias = 1 << 2,
  kInFloats = 1 << 3,  // It computes in float32, and then rounds to bytes.
  kOnFloats = 1 << 4,  // These three are ResizeOn's.
  kOnScaled = 1 << 5,
  kOnNormalized = 1 << 6,
  kAlwaysBicubic = 1 << 7,
  kPlainNearest = 1 << 8,  // Its nearest is PyTorch's, not the exact one.
  // Its values.
  kSeparateSteps = 1 << 9,  // It rescales and then normalises, where torchvision fuses the two.
  kNeverNormalizes = 1 << 10,
  kNeverRescales = 1 << 11,
  kInBfloat16 = 1 << 12,
  kBgr = 1 << 13,       // The channels are flipped last,
  kBgrFirst = 1 << 14,  // or before they are normalised.
  // For a recipe with one view.
  kCrops = 1 << 15,         // It heeds do_center_crop.
  kPads = 1 << 16,          // With do_pad, it pads to the batch's largest sides,
  kTakesPadSize = 1 << 17,  // or to pad_size if there is one.
  kAlwaysPads = 1 << 18,
  kMasks = 1 << 19,          // When it pads, it returns a pixel_mask.
  kOriginalSizes = 1 << 20,  // It returns those,
  kResizedSizes = 1 << 21,   // and image_sizes or, with those, reshaped_input_sizes.
  kStacks = 1 << 22,         // On torchvision, a batch is one array even without return_tensors.
  // For patches, which by default come in blocks of merge_size, as rows of (channel, time, y, x).
  kNoBlocks = 1 << 23,
  kChannelsLast = 1 << 24,
  kTimeFirst = 1 << 25,
  kPatchAxes = 1 << 26,  // The rows keep their last two axes.
  kPlainKey = 1 << 27,   // A video processor that returns pixel_values.
};

// The default image_mean and image_std.
enum class Statistics : uint8_t { kHalf, kClip, kImageNet, kOwn };

struct ProcessorRow {
  const char* name;  // The class's, without "ImageProcessor" or "VideoProcessor".
  Recipe recipe;
  SizeRule size;  // Null if the recipe has its own.
  uint32_t traits;
  Statistics statistics;
  // The members of a JSON object: every setting that the class adds to the common ones, and each of
  // those whose default differs.
  const char* defaults;
  FrameRule frames = nullptr;  // For a video processor.
};

// A class that twincv cannot reproduce.
struct RefusedRow {
  const char* name;
  const char* reason;
};

Span<const ProcessorRow> ImageRows();
Span<const ProcessorRow> VideoRows();
Span<const RefusedRow> RefusedImageRows();

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_ROW_H_
