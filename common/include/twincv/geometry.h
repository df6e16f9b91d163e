// How an image is cropped, resized and padded, and where it ends up.
#ifndef TWINCV_GEOMETRY_H_
#define TWINCV_GEOMETRY_H_

#include <cstdint>
#include <optional>
#include <variant>

#include "twincv/types.h"

namespace twincv {

// Resizes to `size`, whatever the aspect ratio.
struct Stretch {
  Size size;
};

enum class Anchor : uint8_t { kCenter, kTopLeft };

// How a scaled side becomes a whole number of pixels.
enum class SideRounding : uint8_t {
  kHalfToEven,  // Ultralytics when it predicts
  kUp,          // Ultralytics' dataset loader
  kHalfUp,      // SAM and MMDetection
  kDown,        // YOLOX
  // These two round down a value that is worked out in another way, and so can be a pixel off.
  kDownByAspect,    // SCRFD and torchvision: the full side, times or over the aspect ratio.
  kDownByDivision,  // openpi: the side over the reduction.
};

// Resizes to fit inside `size` and pads the rest, with the roundings of Ultralytics.
struct Letterbox {
  Size size;
  Anchor anchor = Anchor::kCenter;
  // If above 0, padding is dropped in whole multiples of this. With a `size` that is a multiple of
  // the stride, the output is the smallest multiple that holds the image.
  int32_t stride = 0;
  bool upscale = true;  // Whether an image smaller than `size` grows.
  SideRounding rounding = SideRounding::kHalfToEven;
  // With a stride: each side of the output is the smallest multiple that leaves half a stride of
  // padding, and so may exceed `size`. Ultralytics validates that way with rect=True.
  bool stride_margin = false;
  // The image always gets the full height, and is squeezed if it is then too wide. PaddleOCR's
  // recogniser does that, with kTopLeft and kUp.
  bool fixed_height = false;
};

// Where a centred crop starts when the margin is odd.
enum class CropRounding : uint8_t {
  kHalfToEven,  // torchvision
  kFloor,       // Hugging Face on Pillow
  kTruncate,    // Hugging Face on torchvision, which differs only where it pads.
};

// Names such as "top_left" and "half_to_even". Parse takes these types too.
const char* Name(Anchor value);
const char* Name(SideRounding value);
const char* Name(CropRounding value);

// Resizes the shorter side to `short_side`, then takes the centre. A larger crop is padded.
struct ShortSideCrop {
  int32_t short_side = 0;
  Size crop;
  CropRounding rounding = CropRounding::kHalfToEven;
  SideRounding side_rounding = SideRounding::kDownByAspect;  // Albumentations has kHalfToEven.
};

// Resizes the shorter side to `short_side`, or to less if the longer one would exceed
// `max_long_side`. The default rounding is that of torchvision and DETR.
struct ShortSide {
  int32_t short_side = 0;
  int32_t max_long_side = 0;  // 0 is no limit.
  SideRounding side_rounding = SideRounding::kDownByAspect;
};

struct Padding {
  int32_t left = 0;
  int32_t top = 0;
  int32_t right = 0;
  int32_t bottom = 0;
};

// Resize, crop, then pad. Every other fit lowers to this one; by default it changes nothing.
struct ExplicitFit {
  std::optional<Size> resized = std::nullopt;
  std::optional<Rect> crop = std::nullopt;  // At any offset: what it overhangs is padding.
  Padding padding = {};
};

using Fit = std::variant<ExplicitFit, Stretch, Letterbox, ShortSideCrop, ShortSide>;

struct Geometry {
  Fit fit = ExplicitFit{};
  // The part of the image to use, which must lie inside it. Its neighbours never leak in.
  std::optional<Rect> source = std::nullopt;
  // If above 0, the output is padded on the right and below until its sides are multiples of this.
  int32_t pad_to_multiple = 0;
};

struct Point {
  float x = 0;
  float y = 0;
};

struct PrecisePoint {
  double x = 0;
  double y = 0;
};

struct Box {
  float x1 = 0;
  float y1 = 0;
  float x2 = 0;
  float y2 = 0;
};

// A centre, two sides and an angle in radians. At 0 the width lies along x; a positive angle turns
// it towards y, which is clockwise as the image is seen.
struct RotatedBox {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float angle = 0;
};

// The corners that become a crop's top left, top right, bottom right and bottom left.
struct Quad {
  Point corners[4];
};

// Where one image landed in a tensor.
struct Placement {
  Rect source;   // The part of the image that was used.
  Rect resized;  // That part after resizing, in tensor pixels. A crop makes it overhang the tensor.
  Rect content;  // The tensor pixels that come from the image. All others are padding.

  // From tensor coordinates to the image's, clipped to `source`.
  Point ToSource(Point point) const;
  Box ToSource(const Box& box) const;
};

}  // namespace twincv

#endif  // TWINCV_GEOMETRY_H_
