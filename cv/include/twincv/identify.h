// Finds out what another pipeline did to an image, and how that differs from a plan.
#ifndef TWINCV_IDENTIFY_H_
#define TWINCV_IDENTIFY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "twincv/context.h"
#include "twincv/preprocess.h"

namespace twincv {

enum class Cause : uint8_t {
  kDecoder,    // How the file became pixels.
  kYuvMatrix,  // Or the range, or the converter.
  kChannelOrder,
  kResizedSize,
  kFilter,
  kCrop,
  kAnchor,
  kPadValue,
  kNormalization,
  kTensor,  // Its size or its type, where no other cause explains that.
};

const char* Name(Cause cause);  // Such as "pad value".

struct IdentifyOptions {
  // The source's file, read in another way.
  struct Reading {
    ImageView image;
    std::string description;  // Follows "It reads the file", as in "as OpenCV does".
  };

  std::optional<Preprocess> plan = std::nullopt;  // To compare with.
  std::vector<Reading> other_readings = {};
  // Where the image is known to have landed, to within a few pixels. It takes the search's place.
  std::optional<Placement> hint = std::nullopt;
};

struct Identification {
  struct Difference {
    Cause cause;
    std::string text;
  };

  // False if the tensor does not look like a part of the source. All else is then empty.
  bool is_found = false;
  bool is_exact = false;  // Whether `plan` gives every value of the tensor.
  double residual = 0;    // What it leaves unexplained: the RMS, in steps of an 8-bit pixel.
  // For images of the source's size, with this encoding if they are YUV.
  Preprocess plan;
  YuvEncoding yuv;
  Placement placement;
  std::vector<Interpolation> filters;  // The plan's, and all others that do as well on this image.
  std::vector<std::string> steps;      // What the pipeline does, as sentences.
  bool is_compared = false;            // Whether the options had a plan.
  std::vector<Difference> differences;

  std::string Text() const;
};

// `source` has 8 bits, or is YUV. `tensor` has one image of 1 or 3 channels. Both are in host
// memory, as is the context's, and have at most 2^26 pixels. A crop must keep a fifth of each side.
Result<Identification> Identify(Context& context, const ImageView& source,
                                const ConstTensorView& tensor, const IdentifyOptions& options = {});

// Normalisations that give a table of 256 values a channel, once they are rounded to `type`. A NaN
// is a value that is not known. The simplest come first, and after them some that only come close.
Result<std::vector<Normalization>> FindNormalizations(Span<const float> table, DataType type);

}  // namespace twincv

#endif  // TWINCV_IDENTIFY_H_
