#include "cv/processors/grids.h"

#include <algorithm>
#include <cmath>

#include "common/math/framing.h"

namespace twincv::internal {
namespace {

double AspectOf(Size size) { return static_cast<double>(size.width) / size.height; }

// PerceptionLM's order: aspect ratios as they first appear from the most tiles down.
std::vector<Size> GridsByAspect(int32_t most) {
  std::vector<Size> all = GridsBetween(1, most);
  std::ranges::stable_sort(all, std::greater(), [](Size grid) { return grid.width * grid.height; });
  std::map<double, size_t> ranks;
  for (const Size grid : all) ranks.emplace(AspectOf(grid), ranks.size());
  std::ranges::stable_sort(all, {}, [&](Size grid) { return ranks[AspectOf(grid)]; });
  return all;
}

}  // namespace

std::vector<Size> GridsBetween(int32_t least, int32_t most, int32_t longest_side) {
  std::vector<Size> grids;
  for (int32_t count = least; count <= most; ++count) {
    for (int32_t columns = 1; columns <= Min(count, longest_side); ++columns) {
      if (count % columns == 0 && count / columns <= longest_side)
        grids.push_back({columns, count / columns});
    }
  }
  return grids;
}

std::vector<Size> GridsByRows(int32_t most) {
  std::vector<Size> grids = GridsBetween(1, most);
  for (Size& grid : grids) std::swap(grid.width, grid.height);
  return grids;
}

Size NearestGrid(Size image, Size tile, Span<const Size> grids) {
  Size best = {1, 1};
  double nearest = INFINITY;
  for (const Size grid : grids) {
    const double distance = std::fabs(AspectOf(image) - AspectOf(grid));
    const bool half_fills = 1.0 * image.width * image.height >
                            0.5 * tile.height * tile.width * grid.width * grid.height;
    if (distance < nearest || (distance == nearest && half_fills)) best = grid;
    nearest = Min(nearest, distance);
  }
  return best;
}

Size HoldingGrid(double width, double height, int32_t tile, Span<const Size> grids, bool in_float32,
                 bool largest) {
  const auto ratio_of = [&](Size grid) {
    const double ratio = Min(1.0 * grid.width * tile / width, 1.0 * grid.height * tile / height);
    return in_float32 ? static_cast<float>(ratio) : ratio;
  };
  return std::ranges::min(grids, {}, [&](Size grid) {
    const double ratio = ratio_of(grid);
    return std::pair(ratio < 1, ratio < 1 || largest ? -ratio : ratio);
  });
}

Size BestResolution(Size image, Span<const Size> sizes) {
  return std::ranges::min(sizes, {}, [&](Size size) {
    const double ratio = Min(1.0 * size.width / image.width, 1.0 * size.height / image.height);
    const double kept = Min(std::floor(image.width * ratio) * std::floor(image.height * ratio),
                            1.0 * image.width * image.height);
    return std::pair(-kept, 1.0 * size.width * size.height - kept);
  });
}

Size GraniteGrid(const Settings& settings, Size image) {
  constexpr int32_t kLongestSide = 16;
  const int32_t most = settings.Int("max_patches", 0, kMaxTiles);
  if (!settings.Flag("crop_to_patches") || most <= 1) return {1, 1};
  const Size tile = settings.SizeOf("size");
  const auto grid_of = [&](int32_t tiles) {
    return NearestGrid(image, tile,
                       GridsBetween(settings.Int("min_patches", 1, tiles), tiles, kLongestSide));
  };
  const Size usual = grid_of(most);
  const int32_t dense = settings.Int("dense_max_patches", 0, kMaxTiles);
  const double largest_scale = settings.Number("dense_max_scale");
  const double least_aspect = settings.Number("dense_min_aspect");
  const double most_aspect = settings.Number("dense_max_aspect");
  const bool is_dense =
      dense > 0 && (largest_scale > 0 || least_aspect > 0) && AspectOf(image) > least_aspect &&
      (most_aspect <= 0 || AspectOf(image) <= most_aspect) &&
      (largest_scale <= 0 || 1.0 * usual.width * tile.width / image.width < largest_scale);
  return is_dense ? grid_of(dense) : usual;
}

// The fewest tiles that keep nine tenths of the pixels, or else those that keep the most. The class
// cuts the image into as many rows as it then makes columns.
Size CoveringGrid(Size image, int32_t tile, int32_t most) {
  const auto part = [](int32_t length, int32_t parts, int32_t index) {
    return index + 1 < parts ? length / parts : length - index * (length / parts);
  };
  const auto kept_share = [&](Size grid) {
    double kept = 0;
    for (int32_t i = 0; i < grid.width * grid.height; ++i) {
      const double height = part(image.height, grid.width, i / grid.height);
      const double width = part(image.width, grid.height, i % grid.height);
      const double longer = Max(width, height);
      kept += longer > tile ? tile * (Min(width, height) / longer * tile) : width * height;
    }
    return kept / (1.0 * image.width * image.height);
  };
  return std::ranges::min(GridsBetween(1, most), {}, [&](Size grid) {
    const double share = kept_share(grid);
    const double tiles = grid.width * grid.height;
    return share > 0.9 ? std::tuple(0, tiles, -share) : std::tuple(1, -share, tiles);
  });
}

// The last grid that holds the image largest, or else the nearest aspect ratio on the side of a
// square.
Size PerceptionGrid(Size image, int32_t tile, int32_t most) {
  const double aspect = AspectOf(image);
  const std::vector<Size> grids = GridsByAspect(most);
  Size best = {};
  double largest = 0;
  for (const Size grid : grids) {
    const double ratio =
        Min(1.0 * grid.width * tile / image.width, 1.0 * grid.height * tile / image.height);
    const double shorter = aspect > 1   ? std::floor(ratio * image.width / aspect)
                           : aspect < 1 ? std::floor(ratio * image.height * aspect)
                                        : ratio * image.height;
    if (ratio < 1 || shorter < largest) continue;
    best = grid;
    largest = shorter;
  }
  if (best.width > 0) return best;
  return std::ranges::min(grids, {}, [&](Size grid) {
    const double own = AspectOf(grid);
    return aspect >= 1 ? std::pair(own > aspect, std::fabs(own - aspect))
                       : std::pair(own <= aspect, std::fabs(1 / own - 1 / aspect));
  });
}

Size MiniCpmGrid(Size image, double side, int32_t most) {
  const auto wanted = static_cast<int32_t>(
      Min<double>(std::ceil(1.0 * image.width * image.height / (side * side)), most));
  if (wanted <= 1) return {};
  return std::ranges::min(
      GridsBetween(Max(wanted - 1, 2), Min(wanted + 1, most)), {}, [&](Size grid) {
        return std::pair(std::fabs(std::log(AspectOf(image)) - std::log(AspectOf(grid))),
                         -grid.height);
      });
}

std::vector<Rect> PanAndScanCrops(const Settings& settings, Size image) {
  const int32_t shorter = Min(image.width, image.height);
  const int32_t longer = Max(image.width, image.height);
  const double aspect = static_cast<double>(longer) / shorter;
  if (aspect < settings.Number("pan_and_scan_min_ratio_to_activate")) return {};
  const int32_t least = settings.Int("pan_and_scan_min_crop_size");
  const int32_t count = Min(Max(Min(longer / least, static_cast<int32_t>(aspect + 0.5)), 2),
                            settings.Int("pan_and_scan_max_num_crops", 1, kMaxTiles));
  const int32_t length = DivideRoundingUp(longer, count);
  std::vector<Rect> crops;
  for (int32_t i = 0; Min(length, shorter) >= least && i < count; ++i) {
    const Rect crop = image.width >= image.height ? Rect{i * length, 0, length, shorter}
                                                  : Rect{0, i * length, shorter, length};
    crops.push_back(Intersect(crop, {0, 0, image.width, image.height}));
  }
  return crops;
}

}  // namespace twincv::internal
