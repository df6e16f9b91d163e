// Recipes that cut one view of each image into patches.

#include <algorithm>
#include <cmath>

#include "cv/processors/budgets.h"
#include "cv/processors/recipes.h"
#include "cv/processors/sizes.h"
#include "cv/processors/views.h"

namespace twincv::internal::recipes {
namespace {

using enum FeatureForm;

Views EachResized(Builder& builder) {
  return EachImage(builder, [&](const Picture& image) { return Resized(builder, image); });
}

void AddGrids(Builder& builder, const Views& views, Size patch, bool with_time) {
  const int32_t grids = builder.AddNumbers(with_time ? "image_grid_thw" : "image_grid_hw", kArray);
  for (const Picture& view : views) {
    const auto [columns, rows] = GridOf(view, patch);
    with_time ? builder.Append(grids, 1, rows, columns) : builder.Append(grids, rows, columns);
  }
}

void WriteWithGrids(Builder& builder, const Views& views, bool with_time = true) {
  const PatchLayout layout = LayoutOf(builder);
  const auto [width, height] = layout.size;
  const Settings& settings = builder.settings();
  if (builder.UsesPillow() && settings.Has("patch_expand_factor") &&
      settings.Int("patch_expand_factor") != 1)
    settings.RefuseValue("patch_expand_factor", "1, since transformers ignores it on Pillow");
  if (builder.UsesPillow()) builder.WriteFloats();
  WritePatchRows(builder, views, layout,
                 builder.Has(kPatchAxes) ? Shape{int64_t{3} * layout.repeats, height, width}
                                         : Shape{layout.patch_stride});
  AddGrids(builder, views, layout.size, with_time);
}

// Before the normalisation, which makes it darker than black.
Fill InklingFill() { return Fill::Pixel({-1, -1, -1}); }

Size InklingSize(const Settings& settings, Size image) {
  if (!settings.Has("rescale_image_frac")) return image;
  const double longer = Max(image.width, image.height);
  double wanted = longer * settings.Number("rescale_image_frac");
  if (settings.Has("rescale_image_max_upscaled_long_edge"))
    wanted = Min(wanted, Max(settings.Whole("rescale_image_max_upscaled_long_edge"), longer));
  const double ratio = wanted / longer;
  return SizeFrom(std::floor(image.width * ratio + 0.5), std::floor(image.height * ratio + 0.5));
}

}  // namespace

void Qwen(Builder& builder) { WriteWithGrids(builder, EachResized(builder)); }

void VideoLlama(Builder& builder) {
  Qwen(builder);
  const int32_t merges = builder.AddNumbers("image_merge_sizes", kArray);
  for (int32_t i = 0; i < builder.count(); ++i)
    builder.Append(merges, builder.settings().Int("merge_size"));
}

void Kimi(Builder& builder) {
  const Settings& settings = builder.settings();
  const Size block = Times(settings.SizeOf("merge_size"), settings.SizeOf("patch_size"));
  WriteWithGrids(builder, EachImage(builder, [&](const Picture& image) {
                   const Picture view = Resized(builder, image);
                   return settings.Flag("do_resize")
                              ? PadTo(builder, view, UpToMultiples(view.size, block))
                              : view;
                 }));
}

void Glm5(Builder& builder) {
  WriteWithGrids(builder, EachImage(builder, [&](const Picture& image) {
                   if (!builder.settings().Flag("do_resize")) return image;
                   const auto [resized, padded] = Glm5Size(builder.settings(), image.size);
                   return PadTo(builder, builder.Resize(image, resized), padded);
                 }));
}

void NeoMme(Builder& builder) {
  Views views = EachResized(builder);
  for (Picture& view : views)
    view = PadTo(builder, view, UpToMultiples(view.size, builder.settings().SizeOf("patch_size")));
  WriteWithGrids(builder, views, false);
}

void Nemotron(Builder& builder) {
  WriteWithGrids(builder,
                 EachImage(builder,
                           [&](const Picture& image) {
                             return builder.Resize(
                                 image,
                                 NemotronSize(builder.settings(), image.size, builder.count()));
                           }),
                 false);
}

// There is always padding on the right, if need be a whole column of patches.
void Inkling(Builder& builder) {
  const Settings& settings = builder.settings();
  if (!settings.Flag("do_resize")) settings.RefuseValue("do_resize", "true");
  const int32_t side = settings.Side("size");
  const int32_t counts = builder.AddNumbers("num_patches", kArray);
  builder.WriteFloats();
  const Views views = EachImage(builder, [&](const Picture& image) {
    const Picture view = builder.Resize(image, InklingSize(settings, image.size));
    const Picture padded =
        PadTo(builder, view, UpToMultiples({view.size.width + 1, view.size.height}, {side, side}),
              InklingFill());
    builder.Append(counts, CountOf(GridOf(padded, {side, side})));
    return padded;
  });
  WritePatchRows(builder, views, PatchLayout::Dense({side, side}, true, 2), {2, side, side, 3});
}

void Inkling2(Builder& builder) {
  const Size patch = builder.settings().SizeOf("size");
  builder.WriteFloats();
  const Views views = EachImage(builder, [&](const Picture& image) {
    return PadTo(builder, image, UpToMultiples(image.size, patch), InklingFill());
  });
  WritePatchRows(builder, views, PatchLayout::Dense(patch, true), {patch.height, patch.width, 3});
  AddGrids(builder, views, patch, true);
}

void Siglip2(Builder& builder) {
  const PatchLayout layout = LayoutOf(builder);
  const int32_t rows = builder.settings().Int("max_num_patches");
  const Views views = EachResized(builder);
  WritePatchRows(builder, views, layout, {layout.patch_stride}, rows, kArrays);
  WritePatchMasks(builder, views, layout.size, rows, true);
}

// With kNoBlocks, each block of patches that is pooled is itself one large patch.
void Gemma4(Builder& builder) {
  constexpr int32_t kAllowedTokens[] = {70, 140, 280, 560, 1120};
  const Settings& settings = builder.settings();
  const int32_t tokens = settings.Int("max_soft_tokens");
  if (std::ranges::count(kAllowedTokens, tokens) == 0)
    settings.RefuseValue("max_soft_tokens", "70, 140, 280, 560 or 1120");
  const int32_t pooling = settings.Int("pooling_kernel_size", 1, 16);
  const int32_t merged = builder.Has(kNoBlocks) ? pooling : 1;
  const int32_t per_token = pooling * pooling / (merged * merged);
  const PatchLayout layout =
      PatchLayout::Dense(Times({merged, merged}, settings.SizeOf("patch_size")), true);
  const Views views = EachResized(builder);
  const int64_t rows = int64_t{tokens} * per_token;
  WritePatchRows(builder, views, layout, {layout.patch_stride}, rows);
  const int32_t positions = builder.AddNumbers("image_position_ids", kArray);
  const int32_t counts = builder.AddNumbers("num_soft_tokens_per_image", kNumbers);
  for (const Picture& view : views) {
    const Size grid = GridOf(view, layout.size);
    std::vector<double> places;
    for (int32_t y = 0; y < grid.height; ++y) {
      for (int32_t x = 0; x < grid.width; ++x) places.insert(places.end(), {1.0 * x, 1.0 * y});
    }
    places.resize(2 * rows, -1);
    builder.Append(positions, {rows, 2}, places);
    builder.Append(counts, CountOf(grid) / per_token);
  }
}

}  // namespace twincv::internal::recipes
