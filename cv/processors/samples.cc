// Recipes that give the views of each image, or of each sample's images, an axis of their own.

#include <algorithm>
#include <cmath>

#include "cv/processors/grids.h"
#include "cv/processors/recipes.h"
#include "cv/processors/sizes.h"
#include "cv/processors/views.h"

namespace twincv::internal::recipes {
namespace {

using enum FeatureForm;

// `append` takes an image, and the views of its sample so far.
template <typename Append>
std::vector<Views> EachSample(Builder& builder, const Append& append) {
  std::vector<Views> samples;
  for (const auto [first, count] : builder.Groups()) {
    Views& views = samples.emplace_back();
    for (int32_t i = first; i < first + count; ++i) append(builder.Image(i), views);
  }
  return samples;
}

// A list for each sample, with a number for each of its images.
template <typename NumberOf>
void AddForEachImage(Builder& builder, std::string_view key, const std::vector<Size>& grids,
                     const NumberOf& number_of) {
  const int32_t feature = builder.AddNumbers(key, kSeparateNumbers);
  for (const auto [first, count] : builder.Groups()) {
    std::vector<double> numbers(count);
    for (int32_t i = 0; i < count; ++i) numbers[i] = std::invoke(number_of, grids[first + i]);
    builder.Append(feature, {count}, numbers);
  }
}

void AddRowsAndColumns(Builder& builder, const std::vector<Size>& grids) {
  AddForEachImage(builder, "rows", grids, &Size::height);
  AddForEachImage(builder, "cols", grids, &Size::width);
}

void WriteIdefics(Builder& builder, std::vector<Views> samples) {
  if (!builder.settings().Flag("do_pad"))
    return WriteSamples(builder, "pixel_values", kArrays, samples);
  if (!builder.UsesPillow()) builder.WriteFloats();
  WriteSamplesWithMask(builder, std::move(samples));
}

// An overview and then tiles, for the images that `tiles` names. The others are padded to a square.
template <typename Tiles>
void WriteAnyResolution(Builder& builder, const Tiles& tiles) {
  const Settings& settings = builder.settings();
  const double shortest = settings.Fields("size").shortest_edge;
  const Size overview = shortest > 0 ? SizeFrom(shortest, shortest) : settings.SizeOf("size");
  const int32_t side =
      settings.Has("crop_size") ? settings.SizeOf("crop_size").height : overview.height;
  std::vector<Views> samples(builder.count());
  std::vector<Size> sizes;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    Views& views = samples[i];
    sizes.push_back(image.size);
    views.push_back(tiles(i)
                        ? builder.Resize(image, overview)
                        : PadToSquare(builder, image, FillOfMean(builder.initial(), "image_mean")));
    if (tiles(i))
      AppendTiles(builder, OnBestResolution(builder, image, "image_grid_pinpoints"), {side, side},
                  views);
    for (Picture& view : views) view = Cropped(builder, Resized(builder, view));
  }
  WriteSamples(builder, "pixel_values", kArrays, samples,
               settings.Flag("do_pad") ? MostViews(samples) : 0);
  AddSizes(builder, "image_sizes", sizes);
}

// Idefics3's first resize.
Size LimitedSize(Size image, double longest) {
  constexpr double kLongest = kLongestIdefics3Side;
  const auto [width, height] = Idefics3Size(image, longest);
  if (Max(width, height) <= kLongest) return {width, height};
  const double aspect = static_cast<double>(width) / height;
  return width >= height ? SizeFrom(kLongest, Max(std::floor(kLongest / aspect), 1.0))
                         : SizeFrom(Max(std::floor(kLongest * aspect), 1.0), kLongest);
}

// The longer side rounds up to whole tiles, and the shorter one follows and then rounds up too.
Size Idefics3Grid(Size image, double side) {
  const double aspect = static_cast<double>(image.width) / image.height;
  const double along = std::ceil(Max(image.width, image.height) / side);
  return image.width >= image.height
             ? SizeFrom(along, std::ceil(std::floor(along * side / aspect) / side))
             : SizeFrom(std::ceil(std::floor(along * side * aspect) / side), along);
}

Size Idefics3Resized(const Settings& settings, Size image, double side) {
  double longest = settings.Fields("size").longest_edge;
  if (longest == 0) return settings.SizeOf("size");
  while (settings.Has("max_image_tiles") && settings.Flag("do_image_splitting") && longest > side) {
    const Size grid = Idefics3Grid(LimitedSize(image, longest), side);
    if (1.0 * grid.width * grid.height <= settings.Whole("max_image_tiles")) break;
    longest -= side;
  }
  return LimitedSize(image, longest);
}

}  // namespace

void LlavaNext(Builder& builder) {
  WriteAnyResolution(builder, [](int32_t /*image*/) { return true; });
}

// Only an image that is alone in its sample gets tiles.
void LlavaOnevision(Builder& builder) {
  const int32_t counts = builder.AddNumbers("batch_num_images", kNumbers);
  std::vector<bool> is_alone;
  for (const auto [first, count] : builder.Groups(true)) {
    is_alone.insert(is_alone.end(), count, count == 1);
    if (count > 0) builder.Append(counts, count);
  }
  WriteAnyResolution(builder, [&](int32_t image) -> bool { return is_alone[image]; });
}

void Idefics2(Builder& builder) {
  WriteIdefics(builder, EachSample(builder, [&](const Picture& image, Views& views) {
                 const auto [width, height] = image.size;
                 for (int i = 0; builder.settings().Flag("do_image_splitting") && i < 4; ++i) {
                   const int32_t x = i % 2 * (width / 2);
                   const int32_t y = i / 2 * (height / 2);
                   views.push_back(Resized(
                       builder, builder.Crop(image, {x, y, i % 2 == 0 ? width / 2 : width - x,
                                                     i < 2 ? height / 2 : height - y})));
                 }
                 views.push_back(Resized(builder, image));
               }));
}

void Idefics3(Builder& builder) {
  const Settings& settings = builder.settings();
  const double side = settings.Field("max_image_size", &SizeFields::longest_edge, "longest_edge");
  const Size tile = SizeFrom(side, side);
  std::vector<Size> grids;
  WriteIdefics(builder, EachSample(builder, [&](Picture view, Views& views) {
                 if (settings.Flag("do_resize"))
                   view = builder.Resize(view, Idefics3Resized(settings, view.size, side));
                 const Size grid = settings.Flag("do_image_splitting")
                                       ? Idefics3Grid(view.size, side)
                                       : Size{1, 1};
                 view = builder.Resize(view, Times(grid, tile));
                 grids.push_back(grid == Size{1, 1} ? Size() : grid);
                 if (grid != Size{1, 1})
                   AppendTiles(builder, view = builder.Keep(view), tile, views);
                 views.push_back(builder.Resize(view, tile));
               }));
  if (settings.Flag("return_row_col_info")) AddRowsAndColumns(builder, grids);
}

void Granite(Builder& builder) {
  const Settings& settings = builder.settings();
  std::vector<Size> grids;
  const std::vector<Views> samples = EachSample(builder, [&](const Picture& image, Views& views) {
    AppendStretchedTiles(builder, image, grids.emplace_back(GraniteGrid(settings, image.size)),
                         settings.SizeOf("size"), views);
  });
  const auto slots = static_cast<int32_t>(MostViews(samples));
  WriteSamples(builder, "pixel_values", kArray, samples, slots);
  Cursor mask = builder.AddMask("pixel_attention_mask", kArray, {{std::ssize(samples), slots}},
                                FeatureType::kBool);
  for (const Views& views : samples)
    builder.WriteMask({slots, 1}, {static_cast<int32_t>(views.size()), 1}, mask);
  AddRowsAndColumns(builder, grids);
}

void Mllama(Builder& builder) {
  const Settings& settings = builder.settings();
  const int32_t side = settings.Side("size");
  const int32_t most = settings.Int("max_image_tiles", 1, kMaxTiles);
  const std::vector<Size> allowed = GridsByRows(most);
  std::vector<Size> numbered = allowed;
  std::ranges::stable_sort(numbered, {}, &Size::height);
  const std::vector<Group> groups = builder.Groups();
  const int32_t slots = std::ranges::max(groups, {}, &Group::count).count;
  builder.WriteFloats();
  Cursor pixels = builder.AddPixels("pixel_values", kArray,
                                    {ShapeOf({side, side}, {std::ssize(groups), slots, most})});
  const int32_t ids = builder.AddNumbers("aspect_ratio_ids", kArray);
  const int32_t mask = builder.AddNumbers("aspect_ratio_mask", kArray);
  std::vector<Size> grids;
  for (const auto [first, count] : groups) {
    std::vector<double> own_ids(slots);
    std::vector<double> used(int64_t{slots} * most);
    for (int32_t slot = 0; slot < slots; ++slot) {
      Views tiles;
      if (slot < count) {
        const Picture image = builder.Image(first + slot);
        const Size grid = grids.emplace_back(
            HoldingGrid(image.size.width, image.size.height, side, allowed, false));
        AppendPaddedTiles(builder, image, grid, side, false, tiles);
        own_ids[slot] =
            static_cast<double>(std::ranges::find(numbered, grid) - numbered.begin() + 1);
      }
      for (const Picture& tile : tiles) builder.Write(tile, pixels);
      builder.WriteZeros((most - std::ssize(tiles)) * 3 * side * side, pixels);
      std::fill_n(&used[int64_t{slot} * most], Max<size_t>(tiles.size(), 1), 1);
    }
    builder.Append(ids, {slots}, own_ids);
    builder.Append(mask, {slots, most}, used);
  }
  AddForEachImage(builder, "num_tiles", grids, [](Size grid) { return grid.width * grid.height; });
}

void PerceptionLm(Builder& builder) {
  const Settings& settings = builder.settings();
  const Size tile = settings.SizeOf("tile_size");
  std::vector<Views> samples;
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    Views& views =
        samples.emplace_back(1, settings.Flag("do_resize") ? builder.Resize(image, tile) : image);
    if (!settings.Flag("do_resize") || settings.Text("vision_input_type") != "thumb+tile") continue;
    const Size grid = settings.Int("max_num_tiles", 0) > 1
                          ? PerceptionGrid(image.size, tile.width,
                                           builder.initial().Int("max_num_tiles", 1, kMaxTiles))
                          : Size{1, 1};
    AppendTiles(builder, builder.Resize(image, Times(grid, tile)), tile, views);
  }
  WriteSamples(builder, "pixel_values", kArrays, samples);
}

// Tiles of an image on white, after an overview that is resized from their normalised values.
void Phi4(Builder& builder) {
  constexpr int32_t kThinnest = 10;
  constexpr int64_t kOtherTokens = 256 + 1 + 16;
  const Settings& settings = builder.settings();
  const int32_t side = settings.Side("size");
  const int32_t patch = settings.Int("patch_size", 1, side);
  const int32_t cells = side / patch;  // Along a side of a tile's mask.
  const int32_t most = settings.Int("dynamic_hd", 1, kMaxTiles);
  const int32_t sizes = builder.AddNumbers("image_sizes", kArray);
  const int32_t tokens = builder.AddNumbers("num_img_tokens", kNumbers);
  std::vector<Views> samples(builder.count());
  std::vector<std::vector<double>> masks(builder.count());
  for (int32_t i = 0; i < builder.count(); ++i) {
    const Picture image = builder.Image(i);
    const auto [width, height] = image.size;
    Size grid = {DivideRoundingUp(width, side), DivideRoundingUp(height, side)};
    if (int64_t{grid.width} * grid.height > most)
      grid = NearestGrid(image.size, {side, side}, GridsBetween(1, most));
    const Size size = Times(grid, {side, side});
    const double across = 1.0 * size.width / width;
    const double down = 1.0 * size.height / height;
    const Size resized = across < down ? SizeFrom(size.width, std::floor(height * across))
                                       : SizeFrom(std::floor(width * down), size.height);
    if (Min(resized.width, resized.height) < kThinnest)
      Refuse("it would become ", resized, "; expected sides from ", kThinnest,
             ", as in transformers");
    const Picture canvas =
        builder.Keep(PadTo(builder, builder.Resize(image, resized, Resample::kBilinear, 0), size,
                           Fill::Pixel({255, 255, 255})));
    samples[i] = {builder.Resize(canvas, {side, side}, settings.Filter("resample"),
                                 kOnNormalized | kNoAntialias)};
    AppendTiles(builder, canvas, {side, side}, samples[i]);
    builder.Append(sizes, size.height, size.width);

    const Size used = {grid.width * cells - (size.width - resized.width) / patch,
                       grid.height * cells - (size.height - resized.height) / patch};
    builder.Spend(8.0 * cells * cells * (most + 1));
    masks[i].assign(int64_t{cells} * cells, 1);
    for (int64_t k = 0; k < int64_t{grid.width} * grid.height * cells * cells; ++k) {
      const int64_t tile = k / cells / cells;
      masks[i].push_back(tile % grid.width * cells + k % cells < used.width &&
                                 tile / grid.width * cells + k / cells % cells < used.height
                             ? 1
                             : 0);
    }
    // Every other cell of each tile is a token, and each row of those ends with one more.
    const auto halved = [&](int64_t count) {
      return count <= 0 ? 0 : count / cells * ((cells + 1) / 2) + (count % cells + 1) / 2;
    };
    builder.Append(tokens, kOtherTokens + halved(used.height) *
                                              (halved(used.width) + (used.width > 0 ? 1 : 0)));
  }
  const int64_t slots = MostViews(samples);
  WriteSamples(builder, "image_pixel_values", kArray, samples, slots);
  const int32_t mask = builder.AddNumbers("image_attention_mask", kArray, FeatureType::kF32);
  for (std::vector<double>& own : masks) {
    own.resize(slots * cells * cells, 1);
    builder.Append(mask, {slots, cells, cells}, own);
  }
}

}  // namespace twincv::internal::recipes
