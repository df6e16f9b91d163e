// From the values that pixels were given, back to a normalisation as its author wrote it.
#ifndef TWINCV_CV_IDENTIFY_NORMALIZATIONS_H_
#define TWINCV_CV_IDENTIFY_NORMALIZATIONS_H_

#include <vector>

#include "cv/identify/search.h"

namespace twincv::internal::identify {

// As FindNormalizations. One is close if it is within `tolerance` steps of a pixel of the `lines`,
// of which there is one for each channel. The table may be empty.
std::vector<Normalization> NormalizationsFor(Span<const Regression::Line> lines,
                                             Span<const float> table, DataType type,
                                             double tolerance);

// The tolerance that lines through a tensor of this type deserve.
double PrecisionOf(DataType type, Span<const Regression::Line> lines);

}  // namespace twincv::internal::identify

#endif  // TWINCV_CV_IDENTIFY_NORMALIZATIONS_H_
