// Makes matrices for warps and crops. Each leads from the source to the result. twincv/eigen.h has
// the same for Eigen's vectors, and inverts and combines matrices.

#ifndef TWINCV_MATRICES_H_
#define TWINCV_MATRICES_H_

#include "twincv/context.h"
#include "twincv/geometry.h"
#include "twincv/status.h"
#include "twincv/transforms.h"
#include "twincv/types.h"

namespace twincv {

// Turns anticlockwise, as the image is seen, and scales: cv2.getRotationMatrix2D. Quarter turns are
// exact.
Affine RotationMatrix(PrecisePoint center, double degrees, double scale = 1);

// These take three points, or four, to their partners.
Result<Affine> FitAffine(Span<const PrecisePoint> from, Span<const PrecisePoint> to);
Result<Homography> FitHomography(Span<const PrecisePoint> from, Span<const PrecisePoint> to);

// The turn, scale and shift that bring two or more landmarks closest to their partners, by least
// squares. It never mirrors. Face alignment does this with five.
Result<Affine> FitSimilarity(Span<const PrecisePoint> from, Span<const PrecisePoint> to);

// The rest give a matrix for each of many shapes, for IndirectCrops. Shapes and matrices are in the
// context's memory, so a GPU does not wait. A shape without an area or that is not finite gives a
// matrix of zeros, and so does a quadrilateral that is not convex.

// Stretches each box over a crop of this size.
Status FitRotatedBoxes(Context& context, Span<const RotatedBox> boxes, Size crop,
                       Span<Affine> matrices);

// Takes the corners to (0, 0), (width, 0), (width, height) and (0, height), as PaddleOCR does.
Status FitQuads(Context& context, Span<const Quad> quads, Size crop, Span<Homography> matrices);

// FitSimilarity for each set. `places` is in host memory, and has 2 to kMaxLandmarks points.
Status FitLandmarks(Context& context, const Landmarks& landmarks, Span<const Point> places,
                    Span<Affine> matrices);

}  // namespace twincv

#endif  // TWINCV_MATRICES_H_
