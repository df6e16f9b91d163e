#include "cv/processors/views.h"

#include <algorithm>
#include <cmath>

#include "cv/processors/grids.h"
#include "cv/processors/sizes.h"

namespace twincv::internal {

std::vector<Shape> InForm(std::string_view key, FeatureForm form, std::vector<Shape> shapes) {
  if (form != FeatureForm::kArray) return shapes;
  if (std::ranges::adjacent_find(shapes, std::not_equal_to()) != shapes.end())
    Refuse("the images give ", key,
           " of different shapes; expected one shape, as transformers does without padding");
  shapes[0].insert(shapes[0].begin(), std::ssize(shapes));
  return {shapes[0]};
}

Picture Resized(Builder& builder, const Picture& picture) {
  const Settings& settings = builder.settings();
  return settings.Flag("do_resize")
             ? builder.Resize(picture, builder.row().size(settings, picture.size))
             : picture;
}

Picture CropCenter(Builder& builder, const Picture& picture, Size size) {
  const CropRounding rounding =
      builder.UsesPillow() ? CropRounding::kFloor : CropRounding::kTruncate;
  return builder.Crop(picture, {CenterCropOffset(picture.size.width, size.width, rounding),
                                CenterCropOffset(picture.size.height, size.height, rounding),
                                size.width, size.height});
}

Picture Cropped(Builder& builder, const Picture& picture) {
  const Settings& settings = builder.settings();
  return builder.Has(kCrops) && settings.Flag("do_center_crop")
             ? CropCenter(builder, picture, settings.SizeOf("crop_size"))
             : picture;
}

Picture PadTo(Builder& builder, const Picture& picture, Size size, const Fill& fill) {
  builder.Image(picture.image);
  if (picture.size.width > size.width || picture.size.height > size.height)
    Refuse("it is ", picture.size, " when it is padded; expected it to fit ", size);
  return builder.Crop(picture, Whole(size), fill);
}

Picture PadAround(Builder& builder, const Picture& picture, Size size, const Fill& fill) {
  return builder.Crop(picture,
                      {-((size.width - picture.size.width) >> 1),
                       -((size.height - picture.size.height) >> 1), size.width, size.height},
                      fill);
}

Picture PadToSquare(Builder& builder, const Picture& picture, const Fill& fill) {
  const int32_t side = Max(picture.size.width, picture.size.height);
  return PadAround(builder, picture, {side, side}, fill);
}

Fill FillOfMean(const Settings& settings, std::string_view name) {
  std::array<double, 3> color = settings.Colors(name);
  for (double& value : color) {
    if (value < 0 || value > 1) settings.RefuseValue(name, "values from 0 to 1, since they pad");
    value = std::floor(value * 255);
  }
  return Fill::Pixel(color);
}

Size Times(Size grid, Size tile) {
  return SizeFrom(1.0 * grid.width * tile.width, 1.0 * grid.height * tile.height);
}

void AppendTiles(Builder& builder, const Picture& picture, Size tile, Views& views) {
  const auto [width, height] = picture.size;
  if (int64_t{DivideRoundingUp(width, tile.width)} * DivideRoundingUp(height, tile.height) >
      kMaxTiles)
    Refuse("it would have more than ", kMaxTiles, " tiles of ", tile);
  for (int32_t y = 0; y < height; y += tile.height) {
    for (int32_t x = 0; x < width; x += tile.width)
      views.push_back(
          builder.Crop(picture, {x, y, Min(tile.width, width - x), Min(tile.height, height - y)}));
  }
}

void AppendStretchedTiles(Builder& builder, const Picture& image, Size grid, Size tile,
                          Views& views) {
  AppendTiles(builder, builder.Resize(image, Times(grid, tile)), tile, views);
  if (grid != Size{1, 1}) views.push_back(builder.Resize(image, tile));
}

void AppendPaddedTiles(Builder& builder, const Picture& image, Size grid, int32_t side, bool fills,
                       Views& views) {
  const Size canvas = Times(grid, {side, side});
  const Size room = fills ? canvas
                          : Size{Clamp(image.size.width, side, canvas.width),
                                 Clamp(image.size.height, side, canvas.height)};
  AppendTiles(builder,
              PadTo(builder, builder.Resize(image, Touching(image.size, room, false)), canvas),
              {side, side}, views);
}

Picture OnBestResolution(Builder& builder, const Picture& image, std::string_view name) {
  const Size best = BestResolution(image.size, builder.settings().Sizes(name));
  const Size canvas = SizeFrom(best.width, best.height);
  const Picture resized = builder.Resize(image, Touching(image.size, canvas, true));
  // transformers works the padding out from the resized image, which can leave the canvas short.
  const Size again = Touching(resized.size, canvas, true);
  return PadAround(builder, resized,
                   {resized.size.width + canvas.width - again.width,
                    resized.size.height + canvas.height - again.height});
}

Size LargestSides(Span<const Picture> views) {
  Size largest = {};
  for (const Picture& view : views)
    largest = {Max(largest.width, view.size.width), Max(largest.height, view.size.height)};
  return largest;
}

Shape ShapeOf(Size size, Shape outer) {
  outer.insert(outer.end(), {3, size.height, size.width});
  return outer;
}

void WriteViews(Builder& builder, std::string_view key, FeatureForm form,
                Span<const Picture> views) {
  std::vector<Shape> shapes;
  for (const Picture& view : views) shapes.push_back(ShapeOf(view.size));
  Cursor cursor = builder.AddPixels(key, form, InForm(key, form, std::move(shapes)));
  for (const Picture& view : views) builder.Write(view, cursor);
}

int64_t MostViews(Span<const Views> samples) {
  return std::ssize(std::ranges::max(samples, {}, &Views::size));
}

void WriteSamples(Builder& builder, std::string_view key, FeatureForm form,
                  Span<const Views> samples, int64_t slots) {
  const Size usual = std::ranges::find_if_not(samples, &Views::empty)->front().size;
  std::vector<Shape> shapes;
  for (const Views& views : samples) {
    const Size size = views.empty() ? usual : views[0].size;
    for (const Picture& view : views) {
      builder.Image(view.image);
      if (view.size != size)
        Refuse("it gives ", view.size, " where its sample has ", size, "; expected one size");
    }
    shapes.push_back(ShapeOf(size, {Max(slots, std::ssize(views))}));
  }
  Cursor cursor = builder.AddPixels(key, form, InForm(key, form, std::move(shapes)));
  for (const Views& views : samples) {
    for (const Picture& view : views) builder.Write(view, cursor);
    const Size size = views.empty() ? usual : views[0].size;
    builder.WriteZeros((slots - std::ssize(views)) * 3 * size.width * size.height, cursor);
  }
}

void WriteSamplesWithMask(Builder& builder, std::vector<Views> samples, bool masks_slots) {
  Size size = {};
  for (const Views& views : samples) {
    const Size own = LargestSides(views);
    size = {Max(size.width, own.width), Max(size.height, own.height)};
  }
  const int64_t slots = MostViews(samples);
  Cursor mask =
      builder.AddMask("pixel_attention_mask", FeatureForm::kArray,
                      {{std::ssize(samples), slots, size.height, size.width}}, FeatureType::kI64);
  for (Views& views : samples) {
    for (int64_t i = 0; i < slots; ++i)
      builder.WriteMask(size,
                        i < std::ssize(views)          ? views[i].size
                        : masks_slots || views.empty() ? Size()
                                                       : views[0].size,
                        mask);
    for (Picture& view : views) view = PadTo(builder, view, size, Fill::Zeros());
  }
  WriteSamples(builder, "pixel_values", FeatureForm::kArray, samples, slots);
}

Size GridOf(const Picture& view, Size patch) {
  return {view.size.width / patch.width, view.size.height / patch.height};
}

int64_t CountOf(Size grid) { return int64_t{grid.width} * grid.height; }

PatchLayout LayoutOf(const Builder& builder) {
  constexpr int32_t kMostMerged = 1024;
  const Settings& settings = builder.settings();
  const int32_t side = settings.Int("patch_size", 1, kMaxPatchHeight);
  // Frames inside a pixel would be a fourth kind of layout, which no model has.
  const int32_t times =
      settings.Has("temporal_patch_size")
          ? settings.Int("temporal_patch_size", 1, builder.Has(kChannelsLast) ? 1 : kMostMerged)
          : 1;
  PatchLayout layout =
      PatchLayout::Dense({side, side}, builder.Has(kChannelsLast), times, builder.Has(kTimeFirst));
  if (settings.Has("merge_size") && !builder.Has(kNoBlocks))
    layout.block = settings.Int("merge_size", 1, kMostMerged);
  return layout;
}

void WritePatchRows(Builder& builder, Span<const Picture> views, const PatchLayout& layout,
                    const Shape& row, int64_t rows, FeatureForm form) {
  Shape shape = {0};
  for (const Picture& view : views) shape[0] += CountOf(GridOf(view, layout.size));
  if (rows > 0) shape = {rows};
  shape.insert(shape.end(), row.begin(), row.end());
  Cursor cursor =
      builder.AddPixels("pixel_values", form,
                        rows > 0 ? InForm("pixel_values", form, std::vector(views.size(), shape))
                                 : std::vector(1, shape));
  for (const Picture& view : views) {
    const int64_t count = CountOf(GridOf(view, layout.size));
    builder.WritePatches(view, layout, cursor);
    if (rows > 0 && count > rows) Refuse("it has ", count, " patches; expected up to ", rows);
    cursor.offset += count * layout.patch_stride;
    builder.WriteZeros((rows - count) * layout.patch_stride, cursor);
  }
}

void WritePatchMasks(Builder& builder, Span<const Picture> views, Size patch, int32_t rows,
                     bool as_lists) {
  const int32_t mask =
      builder.AddNumbers("pixel_attention_mask",
                         as_lists ? FeatureForm::kArrays : FeatureForm::kArray, FeatureType::kI32);
  const int32_t grids =
      builder.AddNumbers("spatial_shapes", as_lists ? FeatureForm::kNumbers : FeatureForm::kArray);
  for (const Picture& view : views) {
    const Size grid = GridOf(view, patch);
    std::vector<double> used(CountOf(grid), 1);
    used.resize(rows);
    builder.Append(mask, {rows}, used);
    builder.Append(grids, grid.height, grid.width);
  }
}

void AddSizes(Builder& builder, std::string_view key, Span<const Size> sizes) {
  const int32_t feature = builder.AddNumbers(key, FeatureForm::kNumbers);
  for (const Size size : sizes) builder.Append(feature, size.height, size.width);
}

}  // namespace twincv::internal
