// Matrices and maps that say where an output samples its source. Whole coordinates are the centres
// of pixels, as in OpenCV.

#ifndef TWINCV_TRANSFORMS_H_
#define TWINCV_TRANSFORMS_H_

#include <cstdint>
#include <type_traits>

#include "twincv/geometry.h"
#include "twincv/image.h"
#include "twincv/types.h"

namespace twincv {

// Two rows of three: x' = m[0] x + m[1] y + m[2], and y' = m[3] x + m[4] y + m[5].
struct Affine {
  double m[6] = {1, 0, 0, 0, 1, 0};
};

// Three rows of three. The first two give x' and y' as above, each divided by the third.
struct Homography {
  double m[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
};

// Scales an image to fit a canvas and centres it, with no rounding to whole pixels. Many TensorRT
// deployments of YOLO letterbox this way.
Affine LetterboxMatrix(Size image, Size canvas);

inline constexpr int32_t kMaxLandmarks = 128;

// Sets of landmarks, such as the keypoints among a Detections' extras.
struct Landmarks {
  const float* data = nullptr;  // Dense [count, points, point_values].
  int64_t count = 0;
  int32_t points = 0;
  int32_t point_values = 2;  // x, y, and then any that play no part.
};

// One matrix for all images, or a borrowed list with one for each, in host memory.
template <typename Matrix>
class Matrices {
 public:
  Matrices(const Matrix& matrix) : one_(matrix) {}
  template <typename List,
            typename = std::enable_if_t<std::is_convertible_v<const List&, Span<const Matrix>>>>
  Matrices(const List& matrices) : list_(matrices), is_list_(true) {}

  Span<const Matrix> list() const { return is_list_ ? list_ : Span<const Matrix>(&one_, 1); }

 private:
  Matrix one_;
  Span<const Matrix> list_;
  bool is_list_ = false;
};

// What a map's values are. docs/warps.md has the formulas.
enum class MapKind : uint8_t {
  kAbsolute,            // Positions in the source, as for cv2.remap.
  kAbsoluteNormalized,  // From -1 to 1 across the source, as for torch's grid_sample.
  kRelativeNormalized,  // Displacements, as shares of the source's size.
};

// "absolute", "absolute_normalized" and "relative_normalized". Parse takes this type too.
const char* Name(MapKind value);

// One map for all images, or one for each, of float32 in the context's memory. A map of another
// size than its output is stretched over it.
struct Maps {
  ImageBatch x;       // Pairs of x and y as kGrayAlpha, or x alone as kGray,
  ImageBatch y = {};  // and then y as kGray here.
  MapKind kind = MapKind::kAbsolute;
  // Between the map's own entries: kNearest, kLinear, kCubic or kCatmullRom.
  Interpolation interpolation = Interpolation::kNearest;
  bool align_corners = false;  // For the normalised kinds.
};

// The pixels from (x1, y1) up to, but without, (x2, y2), once each is truncated and clipped.
struct BoxCrop {
  Box box;
  int32_t frame = 0;
};

struct AffineCrop {
  Affine matrix;
  int32_t frame = 0;
};

struct PerspectiveCrop {
  Homography matrix;
  int32_t frame = 0;
};

// Crops whose lists live in the context's memory and are read when the work runs. Shape is Box,
// Affine or Homography. An invalid shape or frame gives a slot of the fill value.
template <typename Shape>
struct IndirectCrops {
  const Shape* shapes = nullptr;
  int64_t capacity = 0;  // The length of `shapes` and `frames`, and the tensor's batch.
  // Each slot's frame. If null, the frames have equal shares of the slots, in order.
  const int32_t* frames = nullptr;
  // How many slots are in use; the others stay untouched. One count with `frames`, and otherwise
  // one for each frame's share. If null, all are in use.
  const int32_t* counts = nullptr;
  Memory memory = {};
};

}  // namespace twincv

#endif  // TWINCV_TRANSFORMS_H_
