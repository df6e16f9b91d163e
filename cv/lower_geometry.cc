#include <cstdlib>
#include <variant>

#include "common/image_check.h"
#include "cv/lower.h"
#include "cv/validate.h"

namespace twincv::internal {
namespace {

Status CheckRange(Argument argument, int32_t value, int32_t lowest) {
  if (value >= lowest && value <= kMaxSide) return {};
  return Invalid(argument, " is ", value, "; expected ", lowest, " to ", kMaxSide);
}

Status CheckRect(Argument argument, const Rect& rect, int32_t lowest_offset) {
  if (IsValidSize(rect.size()) && Min(rect.x, rect.y) >= lowest_offset &&
      Max(rect.x, rect.y) <= kMaxSide) {
    return {};
  }
  return Invalid(argument, " is ", rect, "; expected sides from 1 and offsets from ", lowest_offset,
                 ", up to ", kMaxSide);
}

Status LowerFit(Argument argument, const Stretch& fit, FramingRule& rule) {
  rule.resized = fit.size;
  return CheckSize(argument.Field(".fit.size"), fit.size);
}

Status LowerFit(Argument argument, const Letterbox& fit, FramingRule& rule) {
  rule.kind = FramingRule::Kind::kLetterbox;
  rule.letterbox = fit;
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".fit.anchor"), fit.anchor));
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".fit.rounding"), fit.rounding));
  TWINCV_RETURN_IF_ERROR(CheckSize(argument.Field(".fit.size"), fit.size));
  return CheckRange(argument.Field(".fit.stride"), fit.stride, 0);
}

Status LowerFit(Argument argument, const ShortSideCrop& fit, FramingRule& rule) {
  rule.kind = FramingRule::Kind::kShortSideCrop;
  rule.short_side_crop = fit;
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".fit.side_rounding"), fit.side_rounding));
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".fit.rounding"), fit.rounding));
  TWINCV_RETURN_IF_ERROR(CheckRange(argument.Field(".fit.short_side"), fit.short_side, 1));
  return CheckSize(argument.Field(".fit.crop"), fit.crop);
}

Status LowerFit(Argument argument, const ShortSide& fit, FramingRule& rule) {
  rule.kind = FramingRule::Kind::kShortSide;
  rule.short_side = fit;
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".fit.side_rounding"), fit.side_rounding));
  TWINCV_RETURN_IF_ERROR(CheckRange(argument.Field(".fit.short_side"), fit.short_side, 1));
  return CheckRange(argument.Field(".fit.max_long_side"), fit.max_long_side, 0);
}

Status LowerFit(Argument argument, const ExplicitFit& fit, FramingRule& rule) {
  if (fit.resized) {
    rule.resized = *fit.resized;
    TWINCV_RETURN_IF_ERROR(CheckSize(argument.Field(".fit.resized"), rule.resized));
  }
  if (fit.crop) {
    rule.crop = *fit.crop;
    TWINCV_RETURN_IF_ERROR(CheckRect(argument.Field(".fit.crop"), rule.crop, -kMaxSide));
  }
  rule.padding = fit.padding;
  TWINCV_RETURN_IF_ERROR(CheckRange(argument.Field(".fit.padding.left"), fit.padding.left, 0));
  TWINCV_RETURN_IF_ERROR(CheckRange(argument.Field(".fit.padding.top"), fit.padding.top, 0));
  TWINCV_RETURN_IF_ERROR(CheckRange(argument.Field(".fit.padding.right"), fit.padding.right, 0));
  return CheckRange(argument.Field(".fit.padding.bottom"), fit.padding.bottom, 0);
}

}  // namespace

Result<FramingRule> LowerGeometry(Argument argument, const Geometry& geometry) {
  FramingRule rule;
  rule.multiple = geometry.pad_to_multiple;
  TWINCV_RETURN_IF_ERROR(CheckRange(argument.Field(".pad_to_multiple"), rule.multiple, 0));
  if (geometry.source) {
    rule.source = *geometry.source;
    TWINCV_RETURN_IF_ERROR(CheckRect(argument.Field(".source"), rule.source, 0));
  }
  TWINCV_RETURN_IF_ERROR(
      std::visit([&](const auto& fit) { return LowerFit(argument, fit, rule); }, geometry.fit));
  return rule;
}

Result<Framing> FrameImage(Argument argument, const FramingRule& rule, Size image) {
  TWINCV_RETURN_IF_ERROR(CheckSize(argument.Field(".size"), image));
  const Framing framing = Frame(rule, image);
  switch (framing.error) {
    case FramingError::kNone:
      break;
    case FramingError::kSourceOutsideImage:
      return Invalid("the source crop is ", rule.source, "; expected it to lie inside ", argument,
                     ", which is ", image);
    case FramingError::kResizedTooLarge:
      return Invalid(argument, " is ", image, ", so its long side would be resized to more than ",
                     kMaxSide, "; expected a less narrow image");
    case FramingError::kOutputTooLarge:
      return Invalid("the output for ", argument, " would be ", framing.output,
                     "; expected sides up to ", kMaxSide);
  }
  return framing;
}

}  // namespace twincv::internal
