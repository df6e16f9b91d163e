// Finds input that is valid but probably a mistake. Each function returns a status that is ok, with
// its warnings. None reads memory on a GPU.

#ifndef TWINCV_CV_WARNINGS_H_
#define TWINCV_CV_WARNINGS_H_

#include "twincv/image.h"
#include "twincv/normalization.h"
#include "twincv/preprocess.h"
#include "twincv/status.h"

namespace twincv::internal {

// For values of one type on their way to another.
Status ReviewNormalization(const Normalization& normalization, DataType from, DataType to);

// For a conversion of colour.
Status ReviewEncodings(const ImageView& source, const ImageView& destination);

// For one of a plan's images. Its size may be empty, and its planes are not looked at.
Status ReviewInput(const PreprocessOptions& options, const ImageView& image);

// For a plan's own geometry on these images.
Status ReviewSizes(const PreprocessOptions& options, const ImageBatch& images);

// ReviewNormalization for a plan, whose quantisation may spread the values again.
Status ReviewValues(const PreprocessOptions& options, DataType depth);

}  // namespace twincv::internal

#endif  // TWINCV_CV_WARNINGS_H_
