#include "cv/processors/sizes.h"

#include <cmath>

#include "cv/processors/builder.h"

namespace twincv::internal {
namespace {

double UpTo(double value, double multiple) { return std::ceil(value / multiple) * multiple; }
double DownTo(double value, double multiple) { return std::floor(value / multiple) * multiple; }

Size Oriented(Size image, double shorter, double longer) {
  return image.width < image.height ? SizeFrom(shorter, longer) : SizeFrom(longer, shorter);
}

// As ShortSideSize in common/math/framing.h, but a side may come to 0, which is refused. With
// `always`, a portrait is worked out again even if its shorter side stays.
Size WithinEdges(Size image, double shortest, double longest, bool always = false) {
  const double shorter = Min(image.width, image.height);
  const double longer = Max(image.width, image.height);
  const double exact =
      longer / shorter * shortest > longest ? longest * shorter / longer : shortest;
  if (std::rint(exact) == shorter && !(always && image.width < image.height)) return image;
  return Oriented(image, std::rint(exact), std::floor(exact * longer / shorter));
}

double ShortestEdge(const Settings& settings) {
  return settings.Field("size", &SizeFields::shortest_edge, "shortest_edge");
}

}  // namespace

Size ByShortSide(Size image, double shortest) {
  const double shorter = Min(image.width, image.height);
  return Oriented(image, shortest, std::floor(shortest * Max(image.width, image.height) / shorter));
}

Size ByLongSide(Size image, double longest, double least) {
  const double ratio = longest / Max(image.width, image.height);
  return SizeFrom(Max(std::rint(image.width * ratio), least),
                  Max(std::rint(image.height * ratio), least));
}

Size Touching(Size image, Size room, bool rounds_up) {
  const double across = static_cast<double>(room.width) / image.width;
  const double down = static_cast<double>(room.height) / image.height;
  const auto other = [&](double exact, double most) {
    return Clamp(rounds_up ? std::ceil(exact) : std::floor(exact), 1.0, most);
  };
  return across < down ? SizeFrom(room.width, other(image.height * across, room.height))
                       : SizeFrom(other(image.width * down, room.width), room.height);
}

Size Within(Size image, double width, double height) {
  const double ratio = Min(height / image.height, width / image.width);
  return SizeFrom(std::floor(image.width * ratio), std::floor(image.height * ratio));
}

Size UpToMultiples(Size size, Size multiple) {
  return SizeFrom(UpTo(size.width, multiple.width), UpTo(size.height, multiple.height));
}

Size UsualSize(const Settings& settings, Size image) {
  const SizeFields& size = settings.Fields("size");
  if (size.shortest_edge > 0)
    return size.longest_edge > 0 ? WithinEdges(image, size.shortest_edge, size.longest_edge)
                                 : ByShortSide(image, size.shortest_edge);
  return size.max_height > 0 ? Within(image, size.max_width, size.max_height)
                             : settings.SizeOf("size");
}

Size ShortEdgeSize(const Settings& settings, Size image) {
  const double shortest = settings.Fields("size").shortest_edge;
  return shortest > 0 ? ByShortSide(image, shortest) : settings.SizeOf("size");
}

Size DetrSize(const Settings& settings, Size image) {
  if (settings.Fields("size").shortest_edge > 0)
    settings.Field("size", &SizeFields::longest_edge, "longest_edge too");
  return UsualSize(settings, image);
}

Size YolosSize(const Settings& settings, Size image) {
  constexpr double kMultiple = 16;
  const SizeFields& fields = settings.Fields("size");
  if (fields.shortest_edge == 0 || fields.longest_edge == 0) return DetrSize(settings, image);
  const Size size = WithinEdges(image, fields.shortest_edge, fields.longest_edge, true);
  return SizeFrom(DownTo(size.width, kMultiple), DownTo(size.height, kMultiple));
}

Size MaskFormerSize(const Settings& settings, Size image) {
  const int32_t multiple = Max(settings.Int("size_divisor", 0), 1);
  return UpToMultiples(DetrSize(settings, image), {multiple, multiple});
}

Size LevitSize(const Settings& settings, Size image) {
  const double shortest = settings.Fields("size").shortest_edge;
  return shortest > 0 ? ByShortSide(image, std::floor(256.0 / 224 * shortest))
                      : settings.SizeOf("size");
}

Size PoolFormerSize(const Settings& settings, Size image) {
  if (!settings.Has("crop_pct")) return UsualSize(settings, image);
  const auto before_crop = [&](double side) {
    return std::floor(side / settings.Number("crop_pct"));
  };
  if (const double shortest = settings.Fields("size").shortest_edge; shortest > 0)
    return ByShortSide(image, before_crop(shortest));
  const auto [width, height] = settings.SizeOf("size");
  return width == height ? ByShortSide(image, before_crop(width))
                         : SizeFrom(before_crop(width), before_crop(height));
}

Size TextNetSize(const Settings& settings, Size image) {
  return UpToMultiples(ByShortSide(image, ShortestEdge(settings)), settings.SizeOf("size_divisor"));
}

Size ViltSize(const Settings& settings, Size image) {
  double shorter = ShortestEdge(settings);
  double longer = Max(image.width, image.height) * (shorter / Min(image.width, image.height));
  const double limit = std::floor(1333.0 / 800 * shorter);
  if (const double ratio = limit / Max(longer, shorter); Max(longer, shorter) > limit) {
    shorter *= ratio;
    longer *= ratio;
  }
  const double multiple = settings.Has("size_divisor") ? settings.Whole("size_divisor") : 1;
  return Oriented(image, DownTo(std::floor(shorter + 0.5), multiple),
                  DownTo(std::floor(longer + 0.5), multiple));
}

Size DptSize(const Settings& settings, Size image) {
  const Size size = settings.SizeOf("size");
  double across = static_cast<double>(size.width) / image.width;
  double down = static_cast<double>(size.height) / image.height;
  if (settings.Flag("keep_aspect_ratio"))
    across = down = std::fabs(1 - across) < std::fabs(1 - down) ? across : down;
  const double multiple = settings.Whole("ensure_multiple_of");
  return SizeFrom(std::rint(across * image.width / multiple) * multiple,
                  std::rint(down * image.height / multiple) * multiple);
}

Size GlpnSize(const Settings& settings, Size image) {
  const double multiple = settings.Whole("size_divisor");
  return SizeFrom(DownTo(image.width, multiple), DownTo(image.height, multiple));
}

Size SamSize(const Settings& settings, Size image) {
  const double ratio = settings.Field("size", &SizeFields::longest_edge, "longest_edge") /
                       Max(image.width, image.height);
  return SizeFrom(std::floor(image.width * ratio + 0.5), std::floor(image.height * ratio + 0.5));
}

Size TvpSize(const Settings& settings, Size image) {
  const double longest = settings.Fields("size").longest_edge;
  if (longest == 0) return UsualSize(settings, image);
  const double aspect =
      static_cast<double>(Min(image.width, image.height)) / Max(image.width, image.height);
  return Oriented(image, std::floor(longest * aspect), longest);
}

Size PixtralSize(const Settings& settings, Size image) {
  const double longest = settings.Fields("size").longest_edge;
  const Size room = longest > 0 ? SizeFrom(longest, longest) : settings.SizeOf("size");
  const double ratio = Max(static_cast<double>(image.height) / room.height,
                           static_cast<double>(image.width) / room.width);
  if (ratio > 1)
    image = SizeFrom(std::floor(image.width / ratio), std::floor(image.height / ratio));
  return UpToMultiples(image, settings.SizeOf("patch_size"));
}

Size Idefics2Size(const Settings& settings, Size image) {
  const SizeFields& size = settings.Fields("size");
  if (size.shortest_edge == 0 || size.longest_edge == 0) return settings.SizeOf("size");
  double width = image.width;
  double height = image.height;
  if (const double aspect = width / height; Max(width, height) > size.longest_edge) {
    width =
        image.width >= image.height ? size.longest_edge : std::floor(size.longest_edge * aspect);
    height =
        image.width >= image.height ? std::floor(size.longest_edge / aspect) : size.longest_edge;
  }
  return SizeFrom(Max(width, size.shortest_edge), Max(height, size.shortest_edge));
}

Size Idefics3Size(Size image, double longest) {
  const double aspect = static_cast<double>(image.width) / image.height;
  const double shorter =
      std::floor(image.width >= image.height ? longest / aspect : longest * aspect);
  return Oriented(image, Max(UpTo(shorter, 2), 1.0), longest);
}

Size LcNetSize(const Settings& settings, Size image) {
  if (!settings.Has("resize_short")) return UsualSize(settings, image);
  const double ratio = settings.Whole("resize_short") / Min(image.width, image.height);
  const Size size = SizeFrom(std::rint(image.width * ratio), std::rint(image.height * ratio));
  return settings.Has("size_divisor") ? UpToMultiples(size, settings.SizeOf("size_divisor")) : size;
}

Size OcrDetectorSize(const Settings& settings, Size image) {
  constexpr double kMultiple = 32;
  const std::string& kind = settings.Text("limit_type");
  if (kind != "max" && kind != "min" && kind != "resize_long")
    settings.RefuseValue("limit_type", "max, min or resize_long");
  double ratio = settings.Whole("limit_side_len") /
                 (kind == "min" ? Min(image.width, image.height) : Max(image.width, image.height));
  if (kind != "resize_long") ratio = kind == "max" ? Min(ratio, 1.0) : Max(ratio, 1.0);
  const double width = std::floor(image.width * ratio);
  const double height = std::floor(image.height * ratio);
  ratio = settings.Has("max_side_limit")
              ? Min(settings.Whole("max_side_limit") / Max(width, height), 1.0)
              : 1;
  const auto side = [&](double length) {
    return Max(std::rint(std::floor(length * ratio) / kMultiple), 1.0) * kMultiple;
  };
  return SizeFrom(side(width), side(height));
}

}  // namespace twincv::internal
