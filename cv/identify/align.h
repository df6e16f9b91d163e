// Finds the part of a source that a tensor shows, whatever the filter and the normalisation.
#ifndef TWINCV_CV_IDENTIFY_ALIGN_H_
#define TWINCV_CV_IDENTIFY_ALIGN_H_

#include <array>
#include <vector>

#include "cv/identify/planes.h"

namespace twincv::internal::identify {

// The left, top, right and bottom edges of a part, as shares of the source's sides.
using Window = std::array<double, 4>;

// The windows that may match the tensor's `content`, the best first. `gray` is the source, at any
// size.
std::vector<Window> Align(const Planes& gray, Size source, const Planes& tensor,
                          const Rect& content);

}  // namespace twincv::internal::identify

#endif  // TWINCV_CV_IDENTIFY_ALIGN_H_
