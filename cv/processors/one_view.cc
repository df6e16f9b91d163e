// Recipes that make one view of each image.

#include <algorithm>
#include <cmath>

#include "cv/processors/recipes.h"
#include "cv/processors/sizes.h"
#include "cv/processors/views.h"

namespace twincv::internal::recipes {
namespace {

using enum FeatureForm;

template <typename ViewOf>
void WriteEach(Builder& builder, const ViewOf& view_of, std::string_view key = "pixel_values") {
  WriteViews(builder, key, kArrays, EachImage(builder, view_of));
}

std::vector<Size> SizesOf(const Views& views) {
  std::vector<Size> sizes;
  for (const Picture& view : views) sizes.push_back(view.size);
  return sizes;
}

std::vector<Size> OriginalSizes(Builder& builder) {
  return SizesOf(EachImage(builder, [](const Picture& image) { return image; }));
}

// Pads a batch with zeros after the normalisation, as far as the row's traits say.
void WritePadded(Builder& builder, Views views) {
  const Settings& settings = builder.settings();
  const bool pads = builder.Has(kAlwaysPads) || (builder.Has(kPads) && settings.Flag("do_pad"));
  const bool stacks = (builder.Has(kStacks) && !builder.UsesPillow()) ||
                      (pads && builder.Has(kResizedSizes) && !builder.Has(kOriginalSizes));
  const FeatureForm form = stacks ? kArray : kArrays;
  if (pads) {
    const Size size = builder.Has(kTakesPadSize) && settings.Has("pad_size")
                          ? settings.SizeOf("pad_size")
                          : LargestSides(views);
    if (builder.Has(kMasks)) {
      const Shape shape = {size.height, size.width};
      Cursor mask = builder.AddMask("pixel_mask", form,
                                    InForm("pixel_mask", form, std::vector(views.size(), shape)),
                                    FeatureType::kI64);
      for (const Picture& view : views) builder.WriteMask(size, view.size, mask);
    }
    for (Picture& view : views) view = PadTo(builder, view, size, Fill::Zeros());
  }
  WriteViews(builder, "pixel_values", form, views);
}

Picture JanusView(Builder& builder, Picture view, std::string_view prefix) {
  const Settings& settings = builder.settings();
  const auto name = [&](const char* rest) { return std::string(prefix) + rest; };
  if (settings.Flag("do_resize")) {
    Resample filter = settings.Filter(name("resample"));
    // On Pillow, the number of nearest is taken for no filter.
    if (builder.UsesPillow() && filter == Resample::kNearest)
      filter = builder.initial().Filter("resample");
    view = builder.Resize(
        view, ByLongSide(view.size, settings.Side(name("size")), settings.Whole("min_size")),
        filter, 0);
  }
  return settings.Flag("do_pad")
             ? PadToSquare(builder, view, FillOfMean(builder.initial(), name("image_mean")))
             : view;
}

// As Pillow's thumbnail, but that the shorter side may end up too long.
Size ThumbnailSize(Size image, Size room) {
  double width = Min(image.width, room.width);
  double height = Min(image.height, room.height);
  if (width == image.width && height == image.height) return image;
  if (image.height > image.width) width = std::floor(image.width * height / image.height);
  if (image.width > image.height) height = std::floor(image.height * width / image.width);
  return SizeFrom(width, height);
}

}  // namespace

void OneView(Builder& builder) {
  Views views = EachImage(builder, [&](const Picture& image) { return Resized(builder, image); });
  if (builder.Has(kOriginalSizes)) AddSizes(builder, "original_sizes", OriginalSizes(builder));
  const auto crop = [&] {
    for (Picture& view : views) view = Cropped(builder, view);
  };
  if (builder.UsesPillow() && !builder.Has(kOriginalSizes)) crop();  // Again, it changes nothing.
  if (builder.Has(kResizedSizes))
    AddSizes(builder, builder.Has(kOriginalSizes) ? "reshaped_input_sizes" : "image_sizes",
             SizesOf(views));
  crop();
  WritePadded(builder, std::move(views));
}

void ConvNext(Builder& builder) {
  constexpr double kSmallestUncropped = 384;
  const Settings& settings = builder.settings();
  WriteEach(builder, [&](Picture view) {
    if (!settings.Flag("do_resize")) return Cropped(builder, view);
    const double side = settings.Field("size", &SizeFields::shortest_edge, "shortest_edge");
    const Size square = SizeFrom(side, side);
    view = builder.Resize(
        view, side < kSmallestUncropped
                  ? ByShortSide(view.size, std::floor(side / settings.Number("crop_pct")))
                  : square);
    return Cropped(builder, CropCenter(builder, view, square));
  });
}

void Perceiver(Builder& builder) {
  const Settings& settings = builder.settings();
  WriteEach(builder, [&](const Picture& image) {
    if (!settings.Flag("do_center_crop")) return Resized(builder, image);
    const Size size = settings.SizeOf("size");
    const Size crop = settings.SizeOf("crop_size");
    const int32_t shorter = Min(image.size.width, image.size.height);
    return Resized(builder,
                   CropCenter(builder, image,
                              SizeFrom(std::floor(1.0 * size.width / crop.width * shorter),
                                       std::floor(1.0 * size.height / crop.height * shorter))));
  });
}

void BridgeTower(Builder& builder) {
  const Settings& settings = builder.settings();
  WritePadded(builder, EachImage(builder, [&](const Picture& image) {
                const Picture view = Resized(builder, image);
                if (!settings.Flag("do_center_crop")) return view;
                const double side =
                    settings.Field("crop_size", &SizeFields::shortest_edge, "shortest_edge");
                return CropCenter(builder, view, SizeFrom(side, side));
              }));
}

void Dpt(Builder& builder) {
  const Settings& settings = builder.settings();
  WriteEach(builder, [&](const Picture& image) {
    Picture view = Resized(builder, image);
    if (!builder.UsesPillow()) view = Cropped(builder, view);
    if (!settings.Flag("do_pad") || !settings.Has("size_divisor")) return view;
    return PadAround(builder, view, UpToMultiples(view.size, settings.SizeOf("size_divisor")),
                     Fill::Zeros());
  });
}

void Donut(Builder& builder) {
  const Settings& settings = builder.settings();
  const Size size = settings.SizeOf("size");
  WriteEach(builder, [&](Picture view) {
    if (settings.Flag("do_align_long_axis") &&
        int64_t{size.width - size.height} * (view.size.width - view.size.height) < 0)
      Refuse(
          "do_align_long_axis would turn it, which twincv does not; expected an image that is "
          "already turned");
    if (settings.Flag("do_resize"))
      view = builder.Resize(view, ByShortSide(view.size, Min(size.width, size.height)));
    if (settings.Flag("do_thumbnail")) {
      const Size thumbnail = ThumbnailSize(view.size, size);
      if (builder.UsesPillow() &&
          Max(view.size.width / thumbnail.width, view.size.height / thumbnail.height) >= 4)
        Refuse(
            "its thumbnail would take Pillow's reducing_gap, which twincv does not have; expected "
            "a less narrow image");
      view =
          builder.Resize(view, thumbnail,
                         builder.Has(kCrops) ? settings.Filter("resample") : Resample::kBicubic, 0);
    }
    if (settings.Flag("do_pad"))
      view = builder.UsesPillow() ? PadAround(builder,
                                              PadTo(builder, view,
                                                    {Min(view.size.width, size.width),
                                                     Min(view.size.height, size.height)}),
                                              size)
                                  : PadAround(builder, view, size);
    return Cropped(builder, view);
  });
}

void Sapiens(Builder& builder) {
  const Settings& settings = builder.settings();
  WriteEach(builder, [&](const Picture& image) {
    if (!settings.Flag("do_resize") || !settings.Flag("do_pad"))
      return Cropped(builder, Resized(builder, image));
    const Size size = settings.SizeOf("size");
    return Cropped(
        builder,
        CropCenter(builder, builder.Resize(image, Within(image.size, size.width, size.height)),
                   size));
  });
}

void Llava(Builder& builder) {
  const Settings& settings = builder.settings();
  WriteEach(builder, [&](Picture view) {
    if (settings.Flag("do_pad"))
      view = PadToSquare(builder, view, FillOfMean(settings, "image_mean"));
    return Cropped(builder, Resized(builder, view));
  });
}

void Janus(Builder& builder) {
  WriteEach(builder, [&](const Picture& image) { return JanusView(builder, image, ""); });
}

void TwoResolutions(Builder& builder) {
  if (!builder.settings().Flag("do_resize") || !builder.settings().Flag("do_pad"))
    Refuse("do_resize or do_pad is false; expected both for two resolutions");
  const Views large = EachImage(builder, [&](const Picture& image) {
    return builder.Keep(JanusView(builder, image, "high_res_"));
  });
  WriteEach(builder,
            [&](const Picture& image) { return JanusView(builder, large[image.image], ""); });
  builder.UseHighResolutionValues();
  WriteViews(builder, "high_res_pixel_values", kArrays, large);
}

void OcrDetector(Builder& builder) {
  OneView(builder);
  const int32_t sizes = builder.AddNumbers("target_sizes", kArrays, FeatureType::kF32);
  if (!builder.settings().Flag("do_resize")) builder.settings().RefuseValue("do_resize", "true");
  for (const Size size : OriginalSizes(builder)) builder.Append(sizes, size.height, size.width);
}

// Every image gets the size that suits the first of the widest.
void OcrRecognizer(Builder& builder) {
  const Settings& settings = builder.settings();
  const Size widest = std::ranges::max(OriginalSizes(builder), {}, &Size::width);
  const Size usual = builder.initial().SizeOf("size");
  const double aspect = 1.0 * widest.width / widest.height;
  const double room = std::floor(usual.height * Max(aspect, 1.0 * usual.width / usual.height));
  const double limit = builder.initial().Whole("max_image_width");
  const Size size =
      SizeFrom(room > limit ? limit : Min(room, std::ceil(usual.height * aspect)), usual.height);
  const bool pads = settings.Flag("do_pad") && size.width < settings.SizeOf("pad_size").width;
  WriteEach(builder, [&](const Picture& image) {
    const Picture view =
        Cropped(builder, settings.Flag("do_resize") ? builder.Resize(image, size) : image);
    return pads ? PadTo(builder, view, settings.SizeOf("pad_size"), Fill::Zeros()) : view;
  });
}

void VideoLlava(Builder& builder) {
  const char* key = builder.settings().Flag("return_legacy_image_output") ? "pixel_values_images"
                                                                          : "pixel_values";
  WriteEach(
      builder, [&](const Picture& image) { return Cropped(builder, Resized(builder, image)); },
      key);
}

void Fuyu(Builder& builder) {
  const Settings& settings = builder.settings();
  const Size size = settings.SizeOf("size");
  const int32_t heights = builder.AddNumbers("image_unpadded_heights", kNumbers);
  const int32_t widths = builder.AddNumbers("image_unpadded_widths", kNumbers);
  const int32_t ratios = builder.AddNumbers("image_scale_factors", kNumbers, FeatureType::kF64);
  const int32_t sizes = builder.AddNumbers("image_sizes", kNumbers);
  const auto append = [&](int32_t feature, double value) {
    builder.Append(feature, {1}, std::array{value});
  };
  std::vector<Views> samples;
  for (const auto [first, count] : builder.Groups(true)) {
    for (int32_t i = first; i < first + count; ++i) {
      const Picture image = builder.Image(i);
      const bool shrinks = settings.Flag("do_resize") &&
                           (image.size.width > size.width || image.size.height > size.height);
      Picture view =
          shrinks ? builder.Resize(image, Within(image.size, size.width, size.height)) : image;
      if (i == first) {
        samples.emplace_back();
        append(heights, view.size.height);
        append(widths, view.size.width);
        append(ratios, 1.0 * view.size.height / image.size.height);
        builder.Append(sizes, image.size.height, image.size.width);
      }
      if (settings.Flag("do_pad")) {
        if (settings.Text("padding_mode") != "constant")
          settings.RefuseValue("padding_mode", "constant");
        const double fill = settings.Whole("padding_value", 0, 255);
        view = PadTo(builder, view, size, Fill::Pixel({fill, fill, fill}));
      }
      samples.back().push_back(view);
    }
  }
  WriteSamples(builder, "images", builder.UsesPillow() ? kArrays : kArray, samples);
}

void Clips(Builder& builder) {
  const Settings& settings = builder.settings();
  const bool pads = builder.Has(kPads) && settings.Flag("do_pad");
  if (pads && (settings.Number("constant_values") != 0 || settings.Text("pad_mode") != "constant"))
    Refuse("constant_values or pad_mode is changed; expected a constant 0");
  std::vector<Views> clips;
  for (const auto [first, count] : builder.Groups()) {
    if (count == 0) Refuse("a video has no frames; expected at least one");
    Views& frames = clips.emplace_back();
    for (int32_t i = first; i < first + count; ++i) {
      const Picture view = Cropped(builder, Resized(builder, builder.Image(i)));
      frames.push_back(pads ? PadTo(builder, view, settings.SizeOf("pad_size"), Fill::Zeros())
                            : view);
    }
  }
  WriteSamples(builder,
               builder.row().frames != nullptr && !builder.Has(kPlainKey) ? "pixel_values_videos"
                                                                          : "pixel_values",
               kArrays, clips);
}

}  // namespace twincv::internal::recipes
