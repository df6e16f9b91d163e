// Lowers each kind of fit to one geometry, with the roundings of the library that it comes from.
#ifndef TWINCV_COMMON_MATH_FRAMING_H_
#define TWINCV_COMMON_MATH_FRAMING_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"

#include "twincv/geometry.h"
#include "twincv/types.h"

namespace twincv::internal {

// A validated Geometry as plain data, which a kernel can take. An empty size stands for "not
// given".
struct FramingRule {
  enum class Kind : uint8_t { kExplicit, kLetterbox, kShortSideCrop, kShortSide };

  Kind kind = Kind::kExplicit;
  Rect source;
  int32_t multiple = 0;
  Letterbox letterbox;
  ShortSideCrop short_side_crop;
  ShortSide short_side;
  Size resized;  // This and the rest: kExplicit.
  Rect crop;
  Padding padding;
};

enum class FramingError : uint8_t { kNone, kSourceOutsideImage, kResizedTooLarge, kOutputTooLarge };

struct Framing {
  FramingError error = FramingError::kNone;
  Size output;
  Placement placement;
};

// The steps that every fit comes down to.
struct FitSteps {
  Size resized;
  Rect crop;
  Padding padding;
};

// The output of a letterbox with a stride margin, in the operations of Ultralytics' set_rectangle.
TWINCV_HD Size SizeWithMargin(Size source, const Letterbox& fit) {
  const double aspect = static_cast<double>(source.height) / source.width;
  const auto side = [&](double length, int32_t most) {
    return static_cast<int32_t>(std::ceil(Min<double>(length, most) / fit.stride + 0.5)) *
           fit.stride;
  };
  return {side(1 / aspect * fit.size.height, fit.size.width),
          side(aspect * fit.size.width, fit.size.height)};
}

TWINCV_HD int32_t RoundSide(double exact, SideRounding rounding, int32_t most) {
  const double whole = rounding == SideRounding::kHalfToEven ? std::rint(exact)
                       : rounding == SideRounding::kUp
                           ? std::ceil(exact)
                           : std::floor(rounding == SideRounding::kHalfUp ? exact + 0.5 : exact);
  return static_cast<int32_t>(Clamp<double>(whole, 1, most));
}

TWINCV_HD Size LetterboxedSize(Size source, const Letterbox& fit) {
  const double width = source.width;
  const double height = source.height;
  const Size room = fit.size;
  const auto rounded = [&](double x, double y) {
    return Size{RoundSide(x, fit.rounding, room.width), RoundSide(y, fit.rounding, room.height)};
  };
  if (!fit.upscale && source.width <= room.width && source.height <= room.height) return source;
  if (fit.fixed_height) return rounded(room.height * (width / height), room.height);
  if (fit.rounding == SideRounding::kDownByAspect) {
    const double aspect = height / width;
    return aspect > static_cast<double>(room.height) / room.width
               ? rounded(room.height / aspect, room.height)
               : rounded(room.width, room.width * aspect);
  }
  if (fit.rounding == SideRounding::kDownByDivision) {
    const double reduction = Max(width / room.width, height / room.height);
    return rounded(width / reduction, height / reduction);
  }
  const double ratio = Min(room.width / width, room.height / height);
  return rounded(width * ratio, height * ratio);
}

TWINCV_HD FitSteps LetterboxSteps(Size source, const Letterbox& fit) {
  const Size resized = LetterboxedSize(source, fit);
  const bool has_margin = fit.stride > 0 && fit.stride_margin;
  const Size room = has_margin ? SizeWithMargin(source, fit) : fit.size;
  Size gap = {Max(room.width - resized.width, 0), Max(room.height - resized.height, 0)};
  if (fit.stride > 0 && !has_margin) gap = {gap.width % fit.stride, gap.height % fit.stride};
  const int32_t left = fit.anchor == Anchor::kCenter ? gap.width / 2 : 0;
  const int32_t top = fit.anchor == Anchor::kCenter ? gap.height / 2 : 0;
  return {resized,
          {0, 0, resized.width, resized.height},
          {left, top, gap.width - left, gap.height - top}};
}

TWINCV_HD int32_t CenterCropOffset(int32_t length, int32_t crop, CropRounding rounding) {
  const int32_t margin = length - crop;
  if (rounding == CropRounding::kFloor) return margin >> 1;
  // torchvision pads a short image first, with the smaller half in front.
  return margin < 0 || rounding == CropRounding::kTruncate
             ? margin / 2
             : static_cast<int32_t>(std::rint(margin * 0.5));
}

TWINCV_HD Size ShortSideSize(Size source, const ShortSide& fit) {
  const double shorter = Min(source.width, source.height);
  const double longer = Max(source.width, source.height);
  const auto rounded_sides = [&](double x, double y) {
    return Size{RoundSide(x, fit.side_rounding, kMaxSide + 1),
                RoundSide(y, fit.side_rounding, kMaxSide + 1)};
  };
  if (fit.side_rounding == SideRounding::kDownByDivision) {
    double reduction = shorter / fit.short_side;
    if (fit.max_long_side > 0) reduction = Max(reduction, longer / fit.max_long_side);
    return rounded_sides(source.width / reduction, source.height / reduction);
  }
  if (fit.side_rounding != SideRounding::kDownByAspect) {
    double ratio = fit.short_side / shorter;
    if (fit.max_long_side > 0) ratio = Min(ratio, fit.max_long_side / longer);
    return rounded_sides(source.width * ratio, source.height * ratio);
  }
  double exact = fit.short_side;
  if (fit.max_long_side > 0 && longer / shorter * exact > fit.max_long_side) {
    exact = fit.max_long_side * shorter / longer;
  }
  const auto rounded = static_cast<int32_t>(std::rint(exact));
  if (rounded == shorter) return source;
  const int32_t short_side = Max(rounded, 1);
  const auto long_side = static_cast<int32_t>(Clamp(exact * longer / shorter, 1.0, kMaxSide + 1.0));
  return source.width < source.height ? Size{short_side, long_side} : Size{long_side, short_side};
}

TWINCV_HD FitSteps ShortSideCropSteps(Size source, const ShortSideCrop& fit) {
  const Size resized = ShortSideSize(source, {fit.short_side, 0, fit.side_rounding});
  return {resized,
          {CenterCropOffset(resized.width, fit.crop.width, fit.rounding),
           CenterCropOffset(resized.height, fit.crop.height, fit.rounding), fit.crop.width,
           fit.crop.height},
          {}};
}

TWINCV_HD FitSteps StepsOf(const FramingRule& rule, Size source) {
  if (rule.kind == FramingRule::Kind::kLetterbox) return LetterboxSteps(source, rule.letterbox);
  if (rule.kind == FramingRule::Kind::kShortSideCrop) {
    return ShortSideCropSteps(source, rule.short_side_crop);
  }
  const Size resized = rule.kind == FramingRule::Kind::kShortSide
                           ? ShortSideSize(source, rule.short_side)
                       : rule.resized.width > 0 ? rule.resized
                                                : source;
  return {resized, rule.crop.width > 0 ? rule.crop : Rect{0, 0, resized.width, resized.height},
          rule.padding};
}

// Empty, at the origin, if they do not meet.
TWINCV_HD Rect Intersect(const Rect& a, const Rect& b) {
  const int32_t x = Max(a.x, b.x);
  const int32_t y = Max(a.y, b.y);
  const Rect both = {x, y, Min(a.x + a.width, b.x + b.width) - x,
                     Min(a.y + a.height, b.y + b.height) - y};
  return both.width > 0 && both.height > 0 ? both : Rect{};
}

TWINCV_HD Framing Frame(const FramingRule& rule, Size image) {
  Framing framing;
  Placement& placement = framing.placement;
  const Rect whole = {0, 0, image.width, image.height};
  placement.source = rule.source.width > 0 ? rule.source : whole;
  if (Intersect(placement.source, whole) != placement.source) {
    framing.error = FramingError::kSourceOutsideImage;
    return framing;
  }
  const Size source = placement.source.size();
  const auto [resized, crop, padding] = StepsOf(rule, source);
  framing.output = {padding.left + crop.width + padding.right,
                    padding.top + crop.height + padding.bottom};
  if (const int32_t multiple = rule.multiple; multiple > 0) {
    framing.output = {DivideRoundingUp(framing.output.width, multiple) * multiple,
                      DivideRoundingUp(framing.output.height, multiple) * multiple};
  }
  placement.resized = {padding.left - crop.x, padding.top - crop.y, resized.width, resized.height};
  placement.content =
      Intersect(placement.resized, {padding.left, padding.top, crop.width, crop.height});

  if (Max(resized.width, resized.height) > kMaxSide) {
    framing.error = FramingError::kResizedTooLarge;
  } else if (Max(framing.output.width, framing.output.height) > kMaxSide) {
    framing.error = FramingError::kOutputTooLarge;
  }
  return framing;
}

// From the placement of a part of an image, as if that were the whole, to one in the image's
// coordinates.
TWINCV_HD Placement PlacedWithin(const Rect& part, Placement placement) {
  placement.source.x += part.x;
  placement.source.y += part.y;
  return placement;
}

// Where a source rectangle lands when it is stretched over the whole of an output.
TWINCV_HD Placement Stretched(const Rect& source, Size output) {
  const Rect whole = {0, 0, output.width, output.height};
  return {source, whole, whole};
}

// From a tensor coordinate back to the image's. NaN gives the start of the source.
TWINCV_HD float Unplace(float position, int32_t origin, int32_t resized, int32_t source_begin,
                        int32_t source_length) {
  const auto scale = static_cast<float>(static_cast<double>(resized) / Max(source_length, 1));
  const float offset = (position - static_cast<float>(origin)) / scale;
  return static_cast<float>(source_begin) +
         (offset > 0 ? Min(offset, static_cast<float>(source_length)) : 0.0f);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_FRAMING_H_
