// Validates options and turns them into the plain structs that backends take.
#ifndef TWINCV_CV_LOWER_H_
#define TWINCV_CV_LOWER_H_

#include <vector>

#include "common/errors.h"
#include "common/math/framing.h"
#include "common/math/write.h"
#include "twincv/geometry.h"
#include "twincv/preprocess.h"

namespace twincv::internal {

Result<FramingRule> LowerGeometry(Argument argument, const Geometry& geometry);

// Applies a rule to an image, which `argument` names.
Result<Framing> FrameImage(Argument argument, const FramingRule& rule, Size image);

// Sets a plain writer's normalisers, and its method for 8-bit values if there may be any.
Status LowerNormalization(const Normalization& normalization, bool for_bytes, Writer& writer);

// That there is one value, or one for each channel.
Status CheckValueCount(const char* name, const ChannelValues& values, int channels);

// That each value is one that a pixel of this depth can have. Any is, for floats.
Status CheckPixel(const char* name, const ChannelValues& values, DataType depth);

// An error that shows a matrix which is singular or not finite.
Status BadMatrix(Argument argument, Span<const double> entries);

// `table` gets the values that the writer points to, if it needs any.
Result<Writer> LowerWriter(const PreprocessOptions& options, std::vector<float>& table);

// Sets a writer's padding. As a pixel, the fill is an 8-bit one if the writer has a table.
void SetFill(const ChannelValues& fill, FillMode mode, Writer& writer);

// Gives a writer the normalisation if that has these results for all bytes, once they have the
// writer's type. `table` is as in Writer.
bool TryNormalization(const Normalization& normalization, Span<const float> table, Writer& writer);

// Makes a writer look its values up. It borrows the table.
void SetTable(Span<const float> table, Writer& writer);

// That the fill and the table suit an image that is sampled at this depth.
Status CheckDepth(const PreprocessOptions& options, DataType depth);

}  // namespace twincv::internal

#endif  // TWINCV_CV_LOWER_H_
