// Size rules: from an image's size to the size that it is resized to.
//
// Each follows the float64 operations of its class in transformers, in their order, because a
// product that is a hair under a whole number decides a side.

#ifndef TWINCV_CV_PROCESSORS_SIZES_H_
#define TWINCV_CV_PROCESSORS_SIZES_H_

#include "cv/processors/row.h"

namespace twincv::internal {

// The shorter side becomes `shortest`, and the longer one rounds down.
Size ByShortSide(Size image, double shortest);
// One ratio that brings the longer side to `longest`, with halves to even.
Size ByLongSide(Size image, double longest, double least = 0);
// The largest size inside `room`. The side that does not reach it rounds up, or down to at least 1.
Size Touching(Size image, Size room, bool rounds_up);
// One ratio that fits both limits, with both sides rounded down.
Size Within(Size image, double width, double height);
Size UpToMultiples(Size size, Size multiple);

// By the fields of "size", as most classes do.
Size UsualSize(const Settings& settings, Size image);
Size ShortEdgeSize(const Settings& settings, Size image);  // It ignores longest_edge.
Size DetrSize(const Settings& settings, Size image);  // The same, without a shortest_edge alone.
Size YolosSize(const Settings& settings, Size image);
Size MaskFormerSize(const Settings& settings, Size image);
Size LevitSize(const Settings& settings, Size image);
Size PoolFormerSize(const Settings& settings, Size image);
Size TextNetSize(const Settings& settings, Size image);
Size ViltSize(const Settings& settings, Size image);
Size DptSize(const Settings& settings, Size image);
Size GlpnSize(const Settings& settings, Size image);
Size SamSize(const Settings& settings, Size image);
Size TvpSize(const Settings& settings, Size image);
Size PixtralSize(const Settings& settings, Size image);
Size Idefics2Size(const Settings& settings, Size image);
Size LcNetSize(const Settings& settings, Size image);
Size OcrDetectorSize(const Settings& settings, Size image);

inline constexpr double kLongestIdefics3Side = 4096;

// The longer side becomes `longest`, and the shorter one even.
Size Idefics3Size(Size image, double longest);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_SIZES_H_
