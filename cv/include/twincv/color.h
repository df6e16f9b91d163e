// Colour conversion alone.

#ifndef TWINCV_COLOR_H_
#define TWINCV_COLOR_H_

#include <optional>

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/normalization.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv {

struct ColorOptions {
  ChromaSampling chroma = ChromaSampling::kMean;  // For YUV destinations.
  // Red, green and blue. If given, 8-bit sources with alpha are blended onto this colour, as by
  // Pillow's alpha_composite, and the destinations are kRgb or kBgr. Otherwise alpha is dropped.
  std::optional<ChannelValues> background = std::nullopt;
};

// Converts each source to the format of its destination, which has the same size and type; 10 bits
// give kU8 or kU16. Each YUV view carries its own matrix, range and converter.
//
// Any format converts to grey, or to packed RGB with or without alpha. Those that are not YUV, at 8
// bits, also convert to kNv12, kNv21, kI420 and kYv12. The sources share one format and type, and
// the destinations also one encoding. No destination may overlap another view.
Status ConvertColor(Context& context, const ImageBatch& sources,
                    const MutableImageBatch& destinations, const ColorOptions& options = {});

}  // namespace twincv

#endif  // TWINCV_COLOR_H_
