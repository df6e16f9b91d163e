// What the search has found, before it is put into words.
#ifndef TWINCV_CV_IDENTIFY_FINDING_H_
#define TWINCV_CV_IDENTIFY_FINDING_H_

#include <optional>
#include <string>

#include "cv/identify/search.h"
#include "twincv/identify.h"

namespace twincv::internal::identify {

struct Finding {
  Identification result;  // Without its texts.
  Regression regression;
  ImageView source;
  Size tensor_size;
  std::optional<ChannelValues> padding;  // As a value of the tensor.
  std::string reading;                   // Empty unless it is one of the other readings.
  // If the source is RGB, and the tensor shows it with the wrong YUV matrix: the one that it was
  // encoded with, and the one that decoded it.
  std::optional<std::pair<YuvMatrix, YuvMatrix>> mismatch;

  // Whether the residual looks like that between two decoders.
  bool SuggestsDecoder() const;
};

// Pieces of sentences.
std::string SizeText(Size size);
std::string ValuesText(const ChannelValues& values);
std::string FormulaText(const PreprocessOptions& options);
std::string FillText(const PreprocessOptions& options);
std::string EncodingText(YuvEncoding encoding);
std::string DecodingText(const Finding& finding);  // A whole one, or nothing.

std::vector<std::string> StepsOf(const Finding& finding);
std::vector<Identification::Difference> DifferencesOf(Context& context, const Finding& finding,
                                                      const Preprocess& plan);

// The values that a plan gives to the pixels 0 to 255, for each channel. A mean image counts as 0.
Planes TableOf(Context& context, PreprocessOptions options);

}  // namespace twincv::internal::identify

#endif  // TWINCV_CV_IDENTIFY_FINDING_H_
