// Recipes that make several views of an image, and return those of a batch as one list.

#include <algorithm>
#include <cmath>

#include "cv/processors/grids.h"
#include "cv/processors/recipes.h"
#include "cv/processors/sizes.h"
#include "cv/processors/views.h"

namespace twincv::internal::recipes {
namespace {

using enum FeatureForm;

std::vector<Size> AllowedGrids(const Settings& settings) {
  return GridsBetween(Max(settings.Int("min_patches", 0, kMaxTiles), 1),
                      settings.Int("max_patches", 1, kMaxTiles));
}

// The tiles of an image that is stretched over a grid and then, if there are several, a thumbnail.
template <typename GridOf>
void WriteTilesAndThumbnail(Builder& builder, const GridOf& grid_of) {
  const Settings& settings = builder.settings();
  const int32_t counts = builder.AddNumbers("num_patches", kNumbers);
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const int64_t before = std::ssize(views);
    if (settings.Flag("crop_to_patches")) {
      const Size tile = settings.SizeOf("size");
      AppendStretchedTiles(builder, image, grid_of(image.size, tile), tile, views);
    } else {
      views.push_back(Resized(builder, image));
    }
    builder.Append(counts, std::ssize(views) - before);
  }
  WriteViews(builder, "pixel_values", kArrays, views);
}

// Step-3 cuts square windows from a copy whose sides are near multiples of them.
struct Windows {
  Windows(Size image, int32_t overview_side, int32_t tile) {
    const int32_t shorter = Min(image.width, image.height);
    const int32_t longer = Max(image.width, image.height);
    const double aspect = static_cast<double>(longer) / shorter;
    side = longer <= overview_side ? (aspect > 1.5 ? shorter : 0)
           : aspect > 4            ? Min(shorter, tile)
                                   : tile;
    if (side == 0) return;
    const auto length = [&](int32_t own) {
      return own < side ? own : side * (own / side + (own % side > 0.2 * side ? 1 : 0));
    };
    copy = SizeFrom(length(image.width), length(image.height));
    grid = {Max(copy.width / side, 1), Max(copy.height / side, 1)};
  }

  int32_t side;
  Size copy;
  Size grid;
};

}  // namespace

void InternVl(Builder& builder) {
  WriteTilesAndThumbnail(builder, [&](Size image, Size tile) {
    return NearestGrid(image, tile, AllowedGrids(builder.settings()));
  });
}

void Cohere(Builder& builder) {
  WriteTilesAndThumbnail(builder, [&](Size image, Size tile) {
    return HoldingGrid(image.width, image.height, tile.height,
                       GridsBetween(1, builder.settings().Int("max_patches", 1, kMaxTiles)), false);
  });
}

void Ovis2(Builder& builder) {
  const Settings& settings = builder.settings();
  const int32_t grids = builder.AddNumbers("grids", kNumbers);
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    Size grid = {1, 1};
    if (const int32_t most = settings.Int("max_patches", 0, kMaxTiles);
        settings.Flag("crop_to_patches") && most > 1) {
      const Size tile = settings.SizeOf("size");
      grid = settings.Flag("use_covering_area_grid")
                 ? CoveringGrid(image.size, tile.height, most)
                 : NearestGrid(image.size, tile, AllowedGrids(settings));
      const int64_t first = std::ssize(views);
      AppendStretchedTiles(builder, image, grid, tile, views);
      std::rotate(views.begin() + first, views.end() - 1, views.end());
    } else {
      views.push_back(Resized(builder, image));
    }
    builder.Append(grids, grid.height, grid.width);
  }
  for (Picture& view : views) view = Cropped(builder, view);
  WriteViews(builder, "pixel_values", kArrays, views);
}

void Gemma3(Builder& builder) {
  const Settings& settings = builder.settings();
  const int32_t counts = builder.AddNumbers("num_crops", kNumbers);
  const bool pans = settings.Flag("do_pan_and_scan");
  if (pans && !settings.Flag("do_resize"))
    settings.RefuseValue("do_resize", "true with do_pan_and_scan");
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const std::vector<Rect> crops =
        pans ? PanAndScanCrops(settings, image.size) : std::vector<Rect>();
    views.push_back(Resized(builder, image));
    for (const Rect& crop : crops) views.push_back(Resized(builder, builder.Crop(image, crop)));
    builder.Append(counts, std::ssize(crops));
  }
  WriteViews(builder, "pixel_values", kArrays, views);
}

void Llama4(Builder& builder) {
  const Settings& settings = builder.settings();
  if (!settings.Flag("do_resize")) settings.RefuseValue("do_resize", "true");
  const int32_t side = settings.Side("size");
  const bool fills = settings.Flag("resize_to_max_canvas");
  const std::vector<Size> allowed = GridsByRows(settings.Int("max_patches", 1, kMaxTiles));
  const int32_t grids = builder.AddNumbers("aspect_ratios", kArrays);
  std::vector<Views> samples(builder.count());
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const Size grid = HoldingGrid(image.size.width, image.size.height, side, allowed, true, fills);
    AppendPaddedTiles(builder, image, grid, side, fills, samples[i]);
    if (grid != Size{1, 1}) samples[i].push_back(builder.Resize(image, {side, side}));
    builder.Append(grids, grid.height, grid.width);
  }
  WriteSamples(builder, "pixel_values", kJoinedArrays, samples);
}

void Aria(Builder& builder) {
  const Settings& settings = builder.settings();
  const int32_t side = settings.Int("max_image_size");
  if (side != 490 && side != 980) settings.RefuseValue("max_image_size", "490 or 980");
  Views views;
  int64_t most = 0;
  for (int32_t i = 0; i < builder.count(); ++i) {
    Views crops = {builder.Image(i)};
    if (settings.Flag("split_image")) {
      const Picture canvas = OnBestResolution(builder, crops[0], "split_resolutions");
      crops.clear();
      AppendTiles(builder, canvas, {side, side}, crops);
    }
    most = Max(most, std::ssize(crops));
    for (const Picture& crop : crops) {
      const auto [width, height] = crop.size;
      const double shorter = Max(std::floor(Min(width, height) * (1.0 * side / Max(width, height))),
                                 settings.Whole("min_image_size", 1, side));
      views.push_back(builder.Resize(
          crop, width >= height ? SizeFrom(side, shorter) : SizeFrom(shorter, side)));
    }
  }
  Cursor mask =
      builder.AddMask("pixel_mask", kArray, {{std::ssize(views), side, side}}, FeatureType::kBool);
  for (Picture& view : views) {
    builder.WriteMask({side, side}, view.size, mask);
    view = PadTo(builder, view, {side, side});
  }
  WriteViews(builder, "pixel_values", kArray, views);
  builder.Append(builder.AddNumbers("num_crops", kNumber), most);
}

// With do_split_image, squares that overlap along the longer side.
void Eomt(Builder& builder) {
  const Settings& settings = builder.settings();
  const SizeFields& fields = settings.Fields("size");
  const int32_t offsets = builder.AddNumbers("patch_offsets", kSeparateArrays);
  const auto shortest = [&] {
    return settings.Field("size", &SizeFields::shortest_edge, "shortest_edge");
  };
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture view = Resized(builder, builder.Image(i));
    if (!settings.Flag("do_split_image")) {
      views.push_back(view);
      continue;
    }
    const auto [width, height] = view.size;
    const int32_t side = SizeFrom(shortest(), 1).width;
    const int32_t count = DivideRoundingUp(Max(width, height), side);
    const double overlap = count > 1 ? 1.0 * (count * side - Max(width, height)) / (count - 1) : 0;
    for (int32_t k = 0; k < count; ++k) {
      const auto start = static_cast<int32_t>(k * (side - overlap));
      views.push_back(builder.Crop(view, Intersect(height > width ? Rect{0, start, width, side}
                                                                  : Rect{start, 0, side, height},
                                                   Whole(view.size))));
      builder.Append(offsets, i, start, start + side);
    }
  }
  for (Picture& view : views) {
    if (!settings.Flag("do_pad")) break;
    const double width = fields.longest_edge > 0 ? fields.longest_edge : shortest();
    view = PadTo(
        builder, view,
        SizeFrom(Max<double>(width, view.size.width), Max<double>(shortest(), view.size.height)));
  }
  WriteViews(builder, "pixel_values", kArrays, views);
}

// An overview on a square, and tiles under a key of their own. Unlimited-OCR has maximum_pad_value.
void DeepseekOcr(Builder& builder) {
  const Settings& settings = builder.settings();
  const bool is_unlimited = settings.Has("maximum_pad_value");
  const bool tiles = settings.Flag("crop_to_patches");
  const Size tile = settings.SizeOf("tile_size");
  const Size size = settings.SizeOf("size");
  const int32_t side = is_unlimited ? Max(size.width, size.height)
                       : tiles      ? size.height
                                    : tile.height;
  const bool stretches = is_unlimited && !tiles && side <= settings.Number("maximum_pad_value");
  const int32_t counts =
      builder.AddNumbers("num_local_patches", is_unlimited ? kSeparateNumbers : kNumbers);
  const int32_t grids = is_unlimited ? builder.AddNumbers("patches_grid", kSeparateNumbers) : kNone;
  const std::array<double, 3> color = builder.initial().Colors("background_color");
  if (!std::ranges::all_of(color, [](double value) {
        return value >= 0 && value <= 255 && value == std::floor(value);
      }))
    builder.initial().RefuseValue("background_color", "three whole numbers from 0 to 255");
  Views overviews;
  Views locals;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const int64_t before = std::ssize(locals);
    Size grid = {1, 1};
    if (tiles && Max(image.size.width, image.size.height) > tile.width) {
      grid = NearestGrid(image.size, tile, AllowedGrids(settings));
      AppendTiles(builder, builder.Resize(image, Times(grid, tile)), tile, locals);
    }
    builder.Append(counts, std::ssize(locals) - before);
    if (is_unlimited) builder.Append(grids, grid.width, grid.height);
    overviews.push_back(PadToSquare(
        builder, builder.Resize(image, stretches ? Size{side, side} : ByLongSide(image.size, side)),
        Fill::Pixel(color)));
  }
  WriteViews(builder, "pixel_values", kArrays, overviews);
  if (!locals.empty()) WriteViews(builder, "pixel_values_local", kArrays, locals);
}

void Step3(Builder& builder) {
  constexpr int32_t kThinSide = 32;
  const int32_t side = builder.settings().SizeOf("size").height;
  const int32_t tile = builder.settings().Int("patch_size");
  const double longest = builder.initial().Whole("max_image_size");
  const int32_t counts = builder.AddNumbers("num_local_patches", kNumbers);
  Views overviews;
  Views locals;
  std::vector<Size> grids;
  for (int32_t i = 0; i < builder.count(); ++i) {
    Picture image = builder.Image(i);
    const int32_t shorter = Min(image.size.width, image.size.height);
    const int32_t longer = Max(image.size.width, image.size.height);
    if (shorter < kThinSide && longer > 4 * shorter)
      image = builder.Keep(PadTo(builder, image, {longer, longer}));
    const Size limited = longer > longest ? Within(image.size, longest, longest) : image.size;
    overviews.push_back(builder.Resize(builder.Resize(image, limited), {side, side}));
    const Windows windows(limited, side, tile);
    Views own;
    if (windows.side > 0)
      AppendTiles(builder, builder.Resize(image, windows.copy), {windows.side, windows.side}, own);
    for (const Picture& window : own) locals.push_back(builder.Resize(window, {tile, tile}));
    builder.Append(counts, std::ssize(own));
    grids.push_back(windows.grid);
  }
  WriteViews(builder, "pixel_values", kArray, overviews);
  if (locals.empty()) return;
  WriteViews(builder, "pixel_values_local", kArray, locals);
  const auto tiles_of = [](Size grid) { return grid.width * grid.height; };
  const int32_t most = tiles_of(std::ranges::max(grids, {}, tiles_of));
  const int32_t newlines =
      builder.AddNumbers("patch_newline_masks", kSeparateNumbers, FeatureType::kBool);
  for (const Size grid : grids) {
    std::vector<double> ends(most);
    for (int32_t row = 1; row < grid.height; ++row) ends[row * grid.width - 1] = 1;
    builder.Append(newlines, {most}, ends);
  }
}

}  // namespace twincv::internal::recipes
