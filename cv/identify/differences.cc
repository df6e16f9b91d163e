// Says how a pipeline differs from a plan. A difference that follows from another is left out, as
// the offset of a centred crop follows from the resized size.

#include <algorithm>

#include "common/jobs/resize.h"
#include "common/math/write.h"
#include "common/pixel_format.h"
#include "cv/identify/finding.h"
#include "cv/refusal.h"

namespace twincv {
namespace internal::identify {
namespace {

// Along one axis: the room before and after a part, inside a whole.
struct Margins {
  int32_t before;
  int32_t after;
};

// Whether both could be at the start, in the centre or at the end.
bool AreAlike(Margins a, Margins b) {
  if (a.before + a.after == b.before + b.after) return a.before == b.before;
  const auto is_centred = [](Margins each) { return std::abs(each.before - each.after) <= 1; };
  return a.before == b.before || a.after == b.after || (is_centred(a) && is_centred(b));
}

bool AreAlike(const Rect& part, const Rect& whole, const Rect& other_part,
              const Rect& other_whole) {
  const auto margins = [](const Rect& inner, const Rect& outer) {
    return std::pair(Margins{inner.x - outer.x, outer.x + outer.width - inner.x - inner.width},
                     Margins{inner.y - outer.y, outer.y + outer.height - inner.y - inner.height});
  };
  const auto is_alike = [](Margins a, Margins b) {
    return a.before + a.after == 0 || b.before + b.after == 0 || AreAlike(a, b);
  };
  const auto [x, y] = margins(part, whole);
  const auto [other_x, other_y] = margins(other_part, other_whole);
  return is_alike(x, other_x) && is_alike(y, other_y);
}

std::string CropText(const Placement& placement, Size image) {
  const auto& [source, resized, content] = placement;
  if (source.size() != image)
    return Concat(SizeText(source.size()), " at (", source.x, ", ", source.y, ") of the source");
  if (content == resized) return "the whole image";
  return Concat(SizeText(content.size()), " at (", content.x - resized.x, ", ",
                content.y - resized.y, ") of the resized image");
}

class Comparison {
 public:
  Comparison(Context& context, const Finding& finding, const Preprocess& plan)
      : context_(context),
        finding_(finding),
        found_(finding.result),
        theirs_(found_.plan.options()),
        plan_(plan),
        ours_(plan.options()) {}

  std::vector<Identification::Difference> Run() {
    CompareDecoding();
    if (theirs_.channels != ours_.channels)
      Add(Cause::kChannelOrder, Name(theirs_.channels), Name(ours_.channels));
    const Result<TensorShape> shape = plan_.OutputShape(finding_.source);
    if (!shape.ok()) return differences_;  // It takes only the first reading.
    const Placement placement = RefuseUnless(plan_.Place(finding_.source.size));
    CompareGeometry(placement, shape->size);
    if ((theirs_.channels == PixelFormat::kGray) == (ours_.channels == PixelFormat::kGray))
      CompareValues(placement.content.size() != shape->size);
    if (theirs_.type != ours_.type) Add(Cause::kTensor, Name(theirs_.type), Name(ours_.type));
    return differences_;
  }

 private:
  void Add(Cause cause, const std::string& theirs, const std::string& ours) {
    differences_.push_back({cause, Concat(theirs, ", where the plan has ", ours, ".")});
  }

  void CompareDecoding() {
    if (const std::string text = DecodingText(finding_); !text.empty())
      differences_.push_back({Cause::kDecoder, Concat("i", text.substr(1))});
    if (finding_.mismatch)
      Add(Cause::kYuvMatrix, Name(finding_.mismatch->second),
          Concat("pixels that ", finding_.mismatch->first, " gave"));
    if (Describe(finding_.source.format).model == ColorModel::kYuv &&
        found_.yuv != finding_.source.yuv)
      Add(Cause::kYuvMatrix, EncodingText(found_.yuv), EncodingText(finding_.source.yuv));
  }

  void CompareGeometry(const Placement& ours, Size size) {
    const Placement& theirs = found_.placement;
    const Size image = finding_.source.size;
    const size_t before = differences_.size();
    const bool is_resized_alike = theirs.resized.size() == ours.resized.size();
    if (!is_resized_alike)
      Add(Cause::kResizedSize, SizeText(theirs.resized.size()), SizeText(ours.resized.size()));
    const bool is_cropped = theirs.content != theirs.resized;
    const bool crops = ours.content != ours.resized;
    if (theirs.source != ours.source || is_cropped != crops ||
        (crops && theirs.content.size() != ours.content.size()) ||
        !AreAlike(theirs.content, theirs.resized, ours.content, ours.resized))
      Add(Cause::kCrop, CropText(theirs, image), CropText(ours, image));
    const auto place = [](const Rect& content, Size tensor) {
      return Concat("the image at (", content.x, ", ", content.y, ") of ", SizeText(tensor));
    };
    if (!AreAlike(theirs.content, Whole(finding_.tensor_size), ours.content, Whole(size)))
      Add(Cause::kAnchor, place(theirs.content, finding_.tensor_size), place(ours.content, size));
    if (differences_.size() == before && finding_.tensor_size != size)
      Add(Cause::kTensor, SizeText(finding_.tensor_size), SizeText(size));

    const auto filter = [](const PreprocessOptions& options) {
      return Concat(options.interpolation, options.resize_on == ResizeOn::kPixels
                                               ? ""
                                               : Concat(" on ", options.resize_on));
    };
    if (theirs.source.size() != theirs.resized.size() &&
        (std::ranges::count(found_.filters, ours_.interpolation) == 0 ||
         theirs_.resize_on != ours_.resize_on))
      Add(Cause::kFilter, filter(theirs_), filter(ours_));
  }

  void CompareValues(bool pads) {
    PreprocessOptions rounded = ours_;
    if (IsFloat(ours_.type) && IsFloat(theirs_.type)) rounded.type = theirs_.type;
    const Planes ours = TableOf(context_, rounded);
    const Planes theirs = TableOf(context_, theirs_);
    bool is_same = ours_.mean_image.empty();
    for (size_t i = 0; i < ours.values.size(); ++i)
      is_same = is_same &&
                (ours.values[i] == theirs.values[i] || std::isnan(finding_.regression.table[i]));
    if (!is_same)
      Add(Cause::kNormalization, (found_.is_exact ? "" : "about ") + FormulaText(theirs_),
          FormulaText(ours_));
    if (!pads || !finding_.padding) return;

    // In steps of a pixel: the same pixel under another normalisation is no difference.
    const double tolerance = found_.is_exact || is_same ? 0 : 2 + found_.residual;
    for (int c = 0; c < theirs.channels; ++c) {
      const float padding = (*finding_.padding)[c];
      const auto pixel = static_cast<int>(std::clamp<float>(ours_.fill[c], 0, kTableValues - 1));
      const float expected = ours_.fill_mode == FillMode::kPixel
                                 ? theirs.Row(c, 0)[pixel]
                                 : RoundToDepth(theirs_.type, ours_.fill[c]);
      if (std::fabs(padding - expected) > tolerance * std::fabs(finding_.regression.lines[c].slope))
        return Add(Cause::kPadValue, FillText(theirs_), FillText(ours_));
    }
  }

  Context& context_;
  const Finding& finding_;
  const Identification& found_;
  const PreprocessOptions& theirs_;
  const Preprocess& plan_;
  const PreprocessOptions& ours_;
  std::vector<Identification::Difference> differences_;
};

}  // namespace

std::vector<Identification::Difference> DifferencesOf(Context& context, const Finding& finding,
                                                      const Preprocess& plan) {
  return Comparison(context, finding, plan).Run();
}

}  // namespace internal::identify

const char* Name(Cause cause) {
  using enum Cause;
  constexpr std::pair<Cause, const char*> kNames[] = {{kDecoder, "decoder"},
                                                      {kYuvMatrix, "YUV matrix"},
                                                      {kChannelOrder, "channel order"},
                                                      {kResizedSize, "resized size"},
                                                      {kFilter, "filter"},
                                                      {kCrop, "crop"},
                                                      {kAnchor, "anchor"},
                                                      {kPadValue, "pad value"},
                                                      {kNormalization, "normalisation"},
                                                      {kTensor, "tensor"}};
  const auto* found = std::ranges::find(kNames, cause, &std::pair<Cause, const char*>::first);
  return found != std::end(kNames) ? found->second : "invalid";
}

}  // namespace twincv
