// Says what a pipeline does.

#include <algorithm>
#include <iomanip>

#include "common/errors.h"
#include "common/pixel_format.h"
#include "cv/decimal.h"
#include "cv/identify/finding.h"

namespace twincv {
namespace internal::identify {
namespace {

bool Is(const ChannelValues& values, float number) {
  return std::ranges::all_of(values, [&](float value) { return value == number; });
}

std::string StepText(const Scaling& scaling) {
  if (Is(scaling.values, 1)) return "";
  return (scaling.operation == Scaling::Operation::kDivide ? " / " : " * ") +
         ValuesText(scaling.values);
}

std::string RectText(const Rect& rect) {
  return Concat(SizeText(rect.size()), " at (", rect.x, ", ", rect.y, ")");
}

std::string ChannelsText(PixelFormat source, PixelFormat channels) {
  using enum PixelFormat;
  if (channels == kGray) return "It makes one channel of grey.";
  const std::string text = Concat("Its channels are ", channels == kRgb ? "RGB" : "BGR");
  if (Describe(source).model == ColorModel::kYuv || Describe(source).channels < 3)
    return text + ".";
  const bool is_bgr = source == kBgr || source == kBgra || source == kBgrPlanar;
  return text +
         (is_bgr == (channels == kBgr) ? ", as the source's are." : ", the source's reversed.");
}

std::string ResizeText(const Identification& result) {
  const auto& [source, resized, content] = result.placement;
  if (source.size() == resized.size()) return "It does not resize.";
  std::string text = Concat("It resizes ", SizeText(source.size()), " to ",
                            SizeText(resized.size()), " with ", result.filters[0]);
  const ResizeOn on = result.plan.options().resize_on;
  if (on != ResizeOn::kPixels)
    text += on == ResizeOn::kFloats ? ", as floats" : Concat(", once the pixels are ", on);
  for (size_t i = 1; i < result.filters.size(); ++i)
    text += Concat(i == 1 ? " (on this image the same as " : ", ", result.filters[i]);
  return text + (result.filters.size() > 1 ? ")." : ".");
}

}  // namespace

// Another filter errs at edges, and so in all channels alike. Decoders differ most in how they
// upsample chroma, and round each channel apart.
bool Finding::SuggestsDecoder() const {
  constexpr double kLeastColourShare = 0.45;
  constexpr double kLargest = 6;
  constexpr double kOfOpenCvsCubic = 0.35;  // Its last bit varies with its build.
  const PreprocessOptions& options = result.plan.options();
  const double least = result.filters[0] == Interpolation::kCubic ? kOfOpenCvsCubic : 0.05;
  return !result.is_exact && !mismatch && regression.colour_share > kLeastColourShare &&
         result.residual > least && result.residual < kLargest &&
         (options.resize_on == ResizeOn::kPixels || options.type == DataType::kF32);
}

std::string SizeText(Size size) { return Concat(size.width, "x", size.height); }

std::string ValuesText(const ChannelValues& values) {
  if (Is(values, values[0])) return ShortestText(values[0]);
  std::string text;
  for (const float value : values) text += (text.empty() ? "(" : ", ") + ShortestText(value);
  return text + ")";
}

std::string FormulaText(const PreprocessOptions& options) {
  const auto& [before, mean, after] = options.normalization;
  std::string text =
      options.table.empty() ? Concat("x", StepText(before)) : "a table's entry for x";
  if (!Is(mean, 0) || !options.mean_image.empty()) {
    text += " - " + (options.mean_image.empty() ? ValuesText(mean) : "a mean image");
    if (!StepText(after).empty()) text = Concat("(", text, ")");
  }
  return text + StepText(after) + (options.quantization ? ", quantised" : "");
}

std::string FillText(const PreprocessOptions& options) {
  return (options.fill_mode == FillMode::kPixel ? "the pixel " : "the value ") +
         ValuesText(options.fill);
}

std::string EncodingText(YuvEncoding encoding) {
  return Concat("the matrix ", encoding.matrix, ", the ", encoding.range,
                " range and the converter ", encoding.converter);
}

std::string DecodingText(const Finding& finding) {
  if (!finding.reading.empty()) return "It reads the file " + finding.reading + ".";
  if (!finding.SuggestsDecoder()) return "";
  return "It probably has another JPEG or video decoder: its pixels are slightly off, mostly in "
         "colour.";
}

std::vector<std::string> StepsOf(const Finding& finding) {
  const Identification& result = finding.result;
  const PreprocessOptions& options = result.plan.options();
  const auto& [source, resized, content] = result.placement;
  std::vector<std::string> steps;
  if (const std::string text = DecodingText(finding); !text.empty()) steps.push_back(text);
  if (finding.mismatch)
    steps.push_back(Concat("It decodes YUV of ", finding.mismatch->first, " with the matrix ",
                           finding.mismatch->second, "."));
  if (Describe(finding.source.format).model == ColorModel::kYuv)
    steps.push_back("It converts YUV with " + EncodingText(result.yuv) + ".");
  if (options.geometry.source) steps.push_back("It crops the source to " + RectText(source) + ".");
  steps.push_back(ResizeText(result));
  if (content != resized)
    steps.push_back(Concat(
        "It crops that to ",
        RectText({content.x - resized.x, content.y - resized.y, content.width, content.height}),
        "."));
  if (finding.padding)
    steps.push_back(Concat("It puts that at (", content.x, ", ", content.y, ") of ",
                           SizeText(finding.tensor_size), ", and pads with ", FillText(options),
                           "."));
  steps.push_back(ChannelsText(finding.source.format, options.channels));
  steps.push_back(Concat("A pixel x becomes ", result.is_exact ? "" : "about ",
                         FormulaText(options), ", as ", options.type, "."));
  return steps;
}

}  // namespace internal::identify

std::string Identification::Text() const {
  using internal::Concat;
  if (!is_found) return "The tensor does not look like a resized or cropped part of the source.\n";
  std::string text;
  for (const std::string& step : steps) text += step + '\n';
  text += is_exact ? "That gives every value of the tensor.\n"
                   : Concat("That leaves an RMS of ", std::setprecision(2), residual,
                            " steps of an 8-bit pixel unexplained.\n");
  if (!is_compared) return text;
  if (differences.empty())
    return text + (is_exact ? "\nThe plan does the same.\n"
                            : "\nNo setting of the plan explains that: it may lack a step.\n");
  text += "\nIt differs from the plan in:\n";
  for (const auto& [cause, detail] : differences) text += Concat("- ", cause, ": ", detail, '\n');
  return text;
}

}  // namespace twincv
