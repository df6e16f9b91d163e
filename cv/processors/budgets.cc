#include "cv/processors/budgets.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "cv/processors/builder.h"

namespace twincv::internal {
namespace {

constexpr double kLongestAspect = 200;

double BlockSide(const Settings& settings) {
  const double side = settings.Whole("patch_size") * settings.Whole("merge_size");
  return settings.Has("patch_expand_factor") ? side * settings.Whole("patch_expand_factor") : side;
}

void CheckAspect(double width, double height, double longest = kLongestAspect) {
  if (Max(width, height) / Min(width, height) > longest)
    Refuse("one side is over ", longest, " times the other; expected less, as in transformers");
}

// A side may round down to `least_side`, and first rounds to at least `least_rounded`.
Size FitBudget(double width, double height, const PixelBudget& budget, double least_side,
               double least_rounded = 0) {
  const double unit = budget.multiple;
  const auto rounded = [&](double side) {
    return Max(std::rint(side / unit) * unit, least_rounded);
  };
  const double pixels = budget.frames * rounded(height) * rounded(width);
  if (pixels > budget.most) {
    const double reduction = std::sqrt(budget.frames * height * width / budget.most);
    const auto side = [&](double length) {
      return Max(std::floor(length / reduction / unit) * unit, least_side);
    };
    return SizeFrom(side(width), side(height));
  }
  if (pixels >= budget.least) return SizeFrom(rounded(width), rounded(height));
  const double growth = std::sqrt(budget.least / (budget.frames * height * width));
  return SizeFrom(std::ceil(width * growth / unit) * unit,
                  std::ceil(height * growth / unit) * unit);
}

// CPython's hash of a pair of small integers, which is one round of xxHash for each.
uint64_t HashOfPair(uint64_t first, uint64_t second) {
  constexpr uint64_t kPrimes[] = {11400714785074694791ULL, 14029467366897019727ULL,
                                  2870177450012600261ULL};
  uint64_t hash = kPrimes[2];
  for (const uint64_t value : {first, second})
    hash = std::rotl(hash + value * kPrimes[1], 31) * kPrimes[0];
  return hash + (2 ^ (kPrimes[2] ^ 3527539));
}

// Up to four (height, width) pairs, in the order of a Python set of them: that of its eight slots.
std::vector<Size> InOrderOfPythonSet(std::initializer_list<Size> pairs) {
  std::optional<Size> slots[8];
  for (const Size pair : pairs) {
    uint64_t rest = HashOfPair(pair.height, pair.width);
    size_t slot = rest % 8;
    while (slots[slot].value_or(pair) != pair) slot = (slot * 5 + 1 + (rest >>= 5)) % 8;
    slots[slot] = pair;
  }
  std::vector<Size> ordered;
  for (const std::optional<Size>& slot : slots) {
    if (slot) ordered.push_back(*slot);
  }
  return ordered;
}

}  // namespace

PixelBudget PixelBudget::Of(const Settings& settings) {
  return {BlockSide(settings), settings.Field("size", &SizeFields::shortest_edge, "shortest_edge"),
          settings.Field("size", &SizeFields::longest_edge, "longest_edge")};
}

Size SmartResize(Size image, const PixelBudget& budget) {
  CheckAspect(image.width, image.height);
  return FitBudget(image.width, image.height, budget, budget.multiple);
}

Size SmartResizeGrowing(Size image, const PixelBudget& budget) {
  const double growth = Max(budget.multiple / Min(image.width, image.height), 1.0);
  const double width = std::floor(image.width * growth);
  const double height = std::floor(image.height * growth);
  CheckAspect(width, height);
  return FitBudget(width, height, budget, budget.multiple);
}

Size QwenSize(const Settings& settings, Size image) {
  return SmartResize(image, PixelBudget::Of(settings));
}

Size GlmSize(const Settings& settings, Size image) {
  PixelBudget budget = PixelBudget::Of(settings);
  budget.frames = settings.Whole("temporal_patch_size");
  return SmartResizeGrowing(image, budget);
}

Size GlmImageSize(const Settings& settings, Size image) {
  const PixelBudget budget = PixelBudget::Of(settings);
  const double unit = budget.multiple;
  const double shorter = Min(image.width, image.height);
  const double longer = Max(image.width, image.height);
  if (shorter < unit) Refuse("a side is under ", unit, "; expected more, as in transformers");
  CheckAspect(longer, shorter, 4);
  const double longest = std::rint(std::sqrt(budget.most));
  double ratio = Max(std::rint(std::sqrt(budget.least)) / shorter, 1.0);
  if (longer * ratio > longest) ratio = longest / longer;
  const auto halved = [&](double side) {
    return Max(std::rint(std::floor(side / 2) * ratio / unit) * unit, unit);
  };
  const double reduction = Max(halved(longer) / longest, 1.0);
  const auto side = [&](double length) {
    return Max(std::floor(halved(length) / reduction / unit) * unit, unit);
  };
  return SizeFrom(side(image.width), side(image.height));
}

Size PaddleVlSize(const Settings& settings, Size image) {
  const PixelBudget budget = PixelBudget::Of(settings);
  const double unit = budget.multiple;
  double width = image.width;
  double height = image.height;
  if (height < unit) width = std::rint(width * unit / std::exchange(height, unit));
  if (width < unit) height = std::rint(height * unit / std::exchange(width, unit));
  CheckAspect(width, height);
  return FitBudget(width, height, budget, unit);
}

Size OvisSize(const Settings& settings, Size image) {
  const PixelBudget budget = PixelBudget::Of(settings);
  double shorter = Min(image.width, image.height);
  double longer = Max(image.width, image.height);
  if (shorter < budget.multiple) {
    longer = std::rint(budget.multiple / shorter * longer);
    shorter = budget.multiple;
  } else {
    longer = Min(longer, kLongestAspect * shorter);
  }
  return image.height < image.width ? FitBudget(longer, shorter, budget, 0)
                                    : FitBudget(shorter, longer, budget, 0);
}

Size ApertusSize(const Settings& settings, Size image) {
  return SmartResize(image, {settings.Whole("spatial_factor"),
                             settings.Field("size", &SizeFields::min_pixels, "min_pixels"),
                             settings.Fields("size").max_pixels});
}

Size Emu3Size(const Settings& settings, Size image) {
  return SmartResize(image, {settings.Whole("spatial_factor"), settings.Budget("min_pixels"),
                             settings.Budget("max_pixels")});
}

Size KimiSize(const Settings& settings, Size image) {
  const double patch = settings.Whole("patch_size");
  const double longest = settings.Field("size", &SizeFields::max_height, "max_height") * patch;
  if (settings.Fields("size").max_width * patch != longest)
    settings.RefuseValue("size", "a max_width that equals max_height");
  const double patches =
      Max(std::floor(image.height / patch), 1.0) * Max(std::floor(image.width / patch), 1.0);
  const double ratio = std::min({1.0, std::sqrt(settings.Budget("max_patches") / patches),
                                 longest / Max(image.width, image.height)});
  return SizeFrom(Clamp(std::floor(image.width * ratio), 1.0, longest),
                  Clamp(std::floor(image.height * ratio), 1.0, longest));
}

// The grid of blocks whose shape is nearest the image's. A tie goes to the first of a Python set.
Size MuseSize(const Settings& settings, Size image) {
  const double unit = BlockSide(settings);
  const double most = settings.Whole("max_image_tokens");
  double across = image.width / unit;
  double down = image.height / unit;
  if (const double aspect = across / down; down * across > most) {
    down = std::pow(most / aspect, 0.5);
    across = down * aspect;
  }
  const auto grid = [&](double columns, double rows) {
    return Size{static_cast<int32_t>(columns), static_cast<int32_t>(rows)};
  };
  std::vector<Size> grids = InOrderOfPythonSet(
      {grid(std::floor(across), std::floor(down)), grid(std::ceil(across), std::floor(down)),
       grid(std::floor(across), std::ceil(down)), grid(std::ceil(across), std::ceil(down))});
  std::erase_if(grids, [&](Size each) {
    return Min(each.width, each.height) < 1 || 1.0 * each.width * each.height > most;
  });
  if (grids.empty()) grids = {grid(Max(std::rint(across), 1.0), Max(std::rint(down), 1.0))};
  const Size best = std::ranges::min(grids, {}, [&](Size each) {
    return std::fabs(1.0 * each.height / each.width - 1.0 * image.height / image.width);
  });
  return SizeFrom(best.width * unit, best.height * unit);
}

Size NeoMmeSize(const Settings& settings, Size image) {
  const double pixels = 1.0 * image.width * image.height;
  const double least =
      settings.Has("size") ? settings.Field("size", &SizeFields::min_pixels, "min_pixels") : 0;
  const double most = settings.Has("size") ? settings.Fields("size").max_pixels : INFINITY;
  const double longest = settings.Has("max_side") ? settings.Whole("max_side") : INFINITY;
  const double ratio =
      std::min({pixels < least ? std::pow(least / pixels, 0.5) : 1,
                longest / Max(image.width, image.height), std::pow(most / pixels, 0.5)});
  if (ratio == 1) return image;
  const auto scaled = [&](double (*round)(double)) {
    return SizeFrom(Max(round(image.width * ratio), 1.0), Max(round(image.height * ratio), 1.0));
  };
  const auto area = [](Size size) { return 1.0 * size.width * size.height; };
  const auto fits = [&](Size size) {
    return Max(size.width, size.height) <= longest && area(size) <= most;
  };
  const Size nearest = scaled([](double side) { return std::rint(side); });
  if (fits(nearest)) {
    const Size up = scaled([](double side) { return std::ceil(side); });
    return pixels < least && area(nearest) < least && fits(up) ? up : nearest;
  }
  Size down = scaled([](double side) { return std::floor(side); });
  if (area(down) > most) {
    const auto longer =
        static_cast<int32_t>(Max(std::floor(most / Min(down.width, down.height)), 1.0));
    (down.height >= down.width ? down.height : down.width) = longer;
  }
  return down;
}

// The largest ratio that stays within the patches, by bisection.
Size Siglip2Size(const Settings& settings, Size image) {
  constexpr double kPrecision = 1e-5;
  const double patch = settings.Whole("patch_size");
  const double most = settings.Whole("max_num_patches");
  const auto patches = [&](double side, double ratio) {
    return Max(std::ceil(side * ratio / patch), 1.0);
  };
  double low = kPrecision / 10;
  for (double high = 100; high - low >= kPrecision;) {
    const double ratio = (low + high) / 2;
    (patches(image.height, ratio) * patches(image.width, ratio) <= most ? low : high) = ratio;
  }
  return SizeFrom(patches(image.width, low) * patch, patches(image.height, low) * patch);
}

Size Gemma4Size(const Settings& settings, Size image) {
  const double tokens = settings.Whole("max_soft_tokens");
  const double unit = settings.Whole("pooling_kernel_size") * settings.Whole("patch_size");
  const double ratio = std::sqrt(tokens * unit * unit / (1.0 * image.height * image.width));
  double across = std::floor(ratio * image.width / unit);
  double down = std::floor(ratio * image.height / unit);
  if (down == 0 || across == 0) {
    const double longer = Min(
        std::floor(1.0 * Max(image.width, image.height) / Min(image.width, image.height)), tokens);
    across = down == 0 ? longer : 1;
    down = down == 0 ? 1 : longer;
  }
  return SizeFrom(across * unit, down * unit);
}

Size Lfm2Size(const Settings& settings, Size image) {
  const double unit = settings.Whole("encoder_patch_size") * settings.Whole("downsample_factor");
  return FitBudget(image.width, image.height,
                   {unit, settings.Whole("min_image_tokens") * unit * unit,
                    settings.Whole("max_image_tokens") * unit * unit},
                   unit, unit);
}

Size NemotronSize(const Settings& settings, Size image, int32_t images_in_batch) {
  const double patch = settings.Whole("patch_size");
  const double block = std::rint(1 / settings.Number("downsample_ratio"));
  if (!(block >= 1 && block <= kMaxSide))
    settings.RefuseValue("downsample_ratio", "a number above 0 and up to 1");
  const double least = settings.Whole("min_num_patches", 0);
  double most =
      Max((settings.Budget("max_model_len") - 4) * block * block, least * images_in_batch);
  if (settings.Has("max_num_patches") && settings.Whole("max_num_patches", 0) > 0)
    most = Min(most, settings.Whole("max_num_patches"));
  most = Max(most, least);
  double down = std::rint(image.height / patch + 0.5);
  double across = std::rint(image.width / patch + 0.5);
  const double reduction = Min(std::sqrt(most / (down * across)), 1.0);
  down = std::floor(reduction * down);
  across = std::floor(reduction * across);
  if (const double growth = std::sqrt(least / (down * across));
      most > least && down * across < least) {
    down = std::ceil(growth * down);
    across = std::ceil(growth * across);
  }
  const auto in_blocks = [&](double side, double other) {
    const double up = std::ceil(side / block) * block;
    return up == side || up * other <= most ? up : Max(up - block, block);
  };
  down = in_blocks(down, across);
  return SizeFrom(in_blocks(across, down) * patch, down * patch);
}

PaddedSize Glm5Size(const Settings& settings, Size image) {
  const double unit = BlockSide(settings);
  const double least = settings.Whole("min_image_tokens", 0);
  const double most = settings.Whole("max_image_tokens");
  const double width = image.width;
  const double height = image.height;
  const auto blocks = [&](double side) { return std::ceil(side / unit); };
  double across = blocks(width);
  double down = blocks(height);
  if (across * down < least) {
    const double growth = std::sqrt(least * unit * unit / (height * width));
    across = blocks(Max(std::ceil(width * growth), 1.0));
    down = blocks(Max(std::ceil(height * growth), 1.0));
  }
  if (across * down > most) {
    across = down = 1;
    for (int32_t low = 1, high = image.height; low <= high;) {
      const int32_t rows = (low + high) / 2;
      const double columns = blocks(Max(std::floor(width * rows / height), 1.0));
      if (blocks(rows) * columns > most) {
        high = rows - 1;
        continue;
      }
      across = columns;
      down = blocks(rows);
      low = rows + 1;
    }
  }
  const Size padded = SizeFrom(across * unit, down * unit);
  double ratio = Min(padded.height / height, padded.width / width);
  if (height * width >= unit * unit * least) ratio = Min(ratio, 1.0);
  return {SizeFrom(Clamp<double>(std::floor(width * ratio), 1, padded.width),
                   Clamp<double>(std::floor(height * ratio), 1, padded.height)),
          padded};
}

}  // namespace twincv::internal
