// Recipes that make several views of an image, and cut each into patches.

#include <cmath>

#include "cv/processors/budgets.h"
#include "cv/processors/grids.h"
#include "cv/processors/recipes.h"
#include "cv/processors/views.h"

namespace twincv::internal::recipes {
namespace {

using enum FeatureForm;

// MiniCPM-V's size for an image or a slice: about `side` squared if it `scales`, and in multiples.
Size MiniCpmSize(double width, double height, double side, double multiple, bool scales) {
  if (const double aspect = width / height; scales || width * height > side * side) {
    height = std::floor(side / std::sqrt(aspect));
    width = std::floor(height * aspect);
  }
  return SizeFrom(Max(std::rint(width / multiple), 1.0) * multiple,
                  Max(std::rint(height / multiple), 1.0) * multiple);
}

// Appends the windows of a pooling over a grid of patches, which is centred in them, and returns
// their grid. `index_at` gives a patch's row in the pixel values.
template <typename IndexAt>
Size AppendPooling(Builder& builder, int32_t feature, Size patches, Size window,
                   const IndexAt& index_at) {
  const Size grid = {DivideRoundingUp(patches.width, window.width),
                     DivideRoundingUp(patches.height, window.height)};
  const int32_t left = (grid.width * window.width - patches.width) / 2;
  const int32_t top = (grid.height * window.height - patches.height) / 2;
  std::vector<double> indices(CountOf(window));
  for (int32_t i = 0; i < CountOf(grid); ++i) {
    for (int32_t k = 0; k < std::ssize(indices); ++k) {
      const int32_t x = i % grid.width * window.width + k % window.width - left;
      const int32_t y = i / grid.width * window.height + k / window.width - top;
      indices[k] =
          x >= 0 && x < patches.width && y >= 0 && y < patches.height ? index_at(x, y) : -1;
    }
    builder.Append(feature, {std::ssize(indices)}, indices);
  }
  return grid;
}

Size OnePair(const Settings& settings, std::string_view name, int32_t lowest, int32_t highest) {
  const std::vector<Size> pairs = settings.Sizes(name);
  if (pairs.size() == 1 && Min(pairs[0].width, pairs[0].height) >= lowest &&
      Max(pairs[0].width, pairs[0].height) <= highest)
    return pairs[0];
  settings.RefuseValue(name, Concat("two whole numbers from ", lowest, " to ", highest));
}

}  // namespace

void Lfm2(Builder& builder) {
  const Settings& settings = builder.settings();
  if (!settings.Flag("do_pad")) settings.RefuseValue("do_pad", "true");
  const Size patch = settings.SizeOf("encoder_patch_size");
  const Size tile = settings.SizeOf("tile_size");
  const bool splits = settings.Flag("do_image_splitting");
  const int32_t most = splits ? settings.Int("max_tiles", 1, kMaxTiles) : 1;
  const int32_t least = splits ? settings.Int("min_tiles", 1, most) : 1;
  const double unit = settings.Whole("downsample_factor") * patch.width;
  const double budget = settings.Whole("max_image_tokens") * unit * unit;
  const auto rounded = [&](int32_t side) {
    return Max<double>(std::rint(side / unit) * unit, patch.width);
  };
  const bool informs = settings.Flag("return_row_col_info");
  const int32_t rows = informs ? builder.AddNumbers("image_rows", kNumbers) : kNone;
  const int32_t columns = informs ? builder.AddNumbers("image_cols", kNumbers) : kNone;
  Views views;
  std::vector<Size> sizes;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    Size grid = {1, 1};
    sizes.push_back(Lfm2Size(settings, image.size));
    const bool tiles = most > 1 && rounded(image.size.height) * rounded(image.size.width) >
                                       budget * settings.Number("max_pixels_tolerance");
    if (tiles) {
      grid = NearestGrid(image.size, tile, GridsBetween(least, most));
      AppendTiles(builder, builder.Resize(image, Times(grid, tile)), tile, views);
    }
    if (!tiles || (settings.Flag("use_thumbnail") && grid != Size{1, 1}))
      views.push_back(builder.Resize(image, sizes.back()));
    if (informs) builder.Append(rows, grid.height);
    if (informs) builder.Append(columns, grid.width);
  }
  if (informs) AddSizes(builder, "image_sizes", sizes);
  const double per_tile = splits ? std::pow(tile.width / patch.width, 2) : 0;
  const int32_t patches = SizeFrom(Max(budget / patch.width / patch.width, per_tile), 1).width;
  const PatchLayout layout = PatchLayout::Dense(patch, true);
  WritePatchRows(builder, views, layout, {layout.patch_stride}, patches);
  WritePatchMasks(builder, views, patch, patches);
}

// All patches lie side by side in one image, so each row of them is written as one wide patch.
void MiniCpm(Builder& builder) {
  const Settings& settings = builder.settings();
  if (!settings.Flag("do_resize")) settings.RefuseValue("do_resize", "true");
  const std::string upsize =
      settings.Has("small_image_upsize") ? settings.Text("small_image_upsize") : "always";
  if (upsize == "adaptive")
    settings.RefuseValue("small_image_upsize",
                         "another mode, since that one depends on the pixels");
  const int32_t patch = settings.Int("patch_size", 1, kMaxPatchHeight);
  const double side = settings.Whole("scale_resolution");
  const double multiple = patch * (settings.Text("downsample_mode") == "4x" ? 2.0 : 4.0);
  const int32_t grids = builder.AddNumbers("grids", kSeparateNumbers);
  const int32_t counts = builder.AddNumbers("num_patches_per_image", kSeparateNumbers);
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const auto [width, height] = image.size;
    const Size grid =
        settings.Flag("slice_mode")
            ? MiniCpmGrid(image.size, side, settings.Int("max_slice_nums", 0, kMaxTiles))
            : Size();
    views.push_back(builder.Resize(
        image, MiniCpmSize(width, height, side, multiple, grid == Size() && upsize == "always")));
    if (grid != Size()) {
      const Size slice =
          MiniCpmSize(Max(std::rint(1.0 * width / grid.width), 1.0),
                      Max(std::rint(1.0 * height / grid.height), 1.0), side, multiple, true);
      AppendTiles(builder, builder.Resize(image, Times(grid, slice)), slice, views);
    }
    builder.Append(grids, grid.height, grid.width);
    builder.Append(counts, 1 + CountOf(grid));
  }
  const int32_t sizes = builder.AddNumbers("target_sizes", kArray, FeatureType::kI32);
  int64_t length = 0;
  for (const Picture& view : views) {
    length += CountOf(view.size) / patch;
    builder.Append(sizes, view.size.height / patch, view.size.width / patch);
  }
  if (!builder.UsesPillow()) builder.WriteFloats();
  Cursor cursor = builder.AddPixels("pixel_values", kArray, {{1, 3, patch, length}});
  for (const Picture& view : views) {
    builder.WritePatches(
        view, {{view.size.width, patch}, false, length, length * patch, 0, view.size.width, 1},
        cursor);
    cursor.offset += CountOf(view.size) / patch;
  }
}

// An overview, and crops that overlap by a margin of patches. Each patch is pooled from the crop
// in whose inner window it lies.
void Molmo(Builder& builder) {
  constexpr int32_t kMostPatches = 256;  // Along a crop.
  const Settings& settings = builder.settings();
  const int32_t side = settings.Side("size");
  const int32_t patch = settings.Int("patch_size", DivideRoundingUp(side, kMostPatches), side);
  const int32_t along = side / patch;
  const auto [after, before] = OnePair(settings, "overlap_margins", 0, along);
  const int32_t window = along - before - after;
  if (window < 1 || side % patch != 0)
    settings.RefuseValue("size", "a multiple of patch_size that is larger than the margins");
  const Size pooling = OnePair(settings, "pooling_size", 1, along);
  const int32_t margin = (before + after) * patch;
  const std::vector<Size> allowed = GridsByRows(settings.Int("max_crops", 1, kMaxTiles));
  const int32_t indices = builder.AddNumbers("image_token_pooling", kArray, FeatureType::kI32);
  const int32_t grids = builder.AddNumbers("image_grids", kArray);
  const int32_t counts = builder.AddNumbers("image_num_crops", kArray);
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const Size grid = HoldingGrid(image.size.width - margin, image.size.height - margin,
                                  window * patch, allowed, true);
    const Size patches = {grid.width * window + before + after,
                          grid.height * window + before + after};
    const Picture canvas = builder.Keep(builder.Resize(image, Times(patches, {patch, patch})));
    views.push_back(builder.Resize(image, {side, side}));
    for (int32_t k = 0; k < CountOf(grid); ++k)
      views.push_back(builder.Crop(
          canvas, {k % grid.width * window * patch, k / grid.width * window * patch, side, side}));
    const Size low = AppendPooling(builder, indices, {along, along}, pooling,
                                   [&](int32_t x, int32_t y) { return y * along + x; });
    const Size high = AppendPooling(
        builder, indices, patches, pooling, [&, first = before](int32_t x, int32_t y) {
          const int32_t column = Clamp((x - first) / window, 0, grid.width - 1);
          const int32_t row = Clamp((y - first) / window, 0, grid.height - 1);
          return ((1 + row * grid.width + column) * along + y - row * window) * along + x -
                 column * window;
        });
    builder.Append(grids, low.height, low.width, high.height, high.width);
    builder.Append(counts, 1 + CountOf(grid));
  }
  const PatchLayout layout = PatchLayout::Dense({patch, patch}, true);
  WritePatchRows(builder, views, layout, {layout.patch_stride}, int64_t{along} * along);
}

}  // namespace twincv::internal::recipes
