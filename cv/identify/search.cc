#include "cv/identify/search.h"

#include <algorithm>

#include "common/math/sampler.h"
#include "common/math/write.h"
#include "cv/refusal.h"

namespace twincv::internal::identify {
namespace {

// A large tensor is rated on some of its rows, with about this many pixels.
constexpr int64_t kRatedPixels = 30000;
// With fewer pixels than this, a table would fit nearly any guess.
constexpr int64_t kLeastForTable = 4 * kTableValues;
// Noise in the residual must not move a guess that is as good as any.
constexpr double kRequiredGain = 0.999;

struct Sums {
  void Add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
  }
  double Scatter() const { return count > 0 ? std::max(squares - sum * sum / count, 0.0) : 0; }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

}  // namespace

Guess Guess::Of(const Placement& placement) {
  const auto& [source, resized, content] = placement;
  return {{{{source.x, source.x + source.width, resized.x, resized.x + resized.width},
            {source.y, source.y + source.height, resized.y, resized.y + resized.height}}}};
}

Rect Guess::Source() const {
  const auto& [x, y] = axes;
  return {x.source_begin, y.source_begin, x.source_end - x.source_begin,
          y.source_end - y.source_begin};
}

Rect Guess::Resized() const {
  const auto& [x, y] = axes;
  return {x.begin, y.begin, x.end - x.begin, y.end - y.begin};
}

Search::Search(Context& context, Span<const ImageView> images, const Planes& tensor,
               const Rect& content)
    : context_(context), images_(images), tensor_(tensor), content_(content) {
  const int64_t pixels = int64_t{content.width} * content.height;
  may_be_unrounded_ =
      std::ssize(tensor.DistinctValues(0, content)) > Min<int64_t>(kTableValues, pixels / 2);
}

PreprocessOptions Search::OptionsOf(const Guess& guess, const Rect& content) const {
  const Rect resized = guess.Resized();
  const Rect crop = {content.x - resized.x, content.y - resized.y, content.width, content.height};
  const bool is_whole = guess.Source().size() == images_[0].size;
  return {
      .geometry = {ExplicitFit{resized.size(),
                               crop.size() == resized.size() ? std::nullopt : std::optional(crop)},
                   is_whole ? std::nullopt : std::optional(guess.Source())},
      .interpolation = guess.filter,
      .channels = guess.channels,
      .resize_on = guess.is_rounded ? ResizeOn::kPixels : ResizeOn::kFloats};
}

bool Search::IsValid(const Guess& guess) const {
  const auto is_valid = [](const AxisGuess& axis, int32_t side, int32_t begin, int32_t length) {
    return axis.source_begin >= 0 && axis.source_begin < axis.source_end &&
           axis.source_end <= side && axis.begin <= begin && axis.end >= begin + length &&
           axis.end - axis.begin <= kMaxSide;
  };
  return is_valid(guess.axes[0], images_[0].size.width, content_.x, content_.width) &&
         is_valid(guess.axes[1], images_[0].size.height, content_.y, content_.height) &&
         (guess.channels == PixelFormat::kGray) == (tensor_.channels == 1) &&
         (guess.is_rounded || may_be_unrounded_);
}

Regression Search::Regress(const Guess& guess, bool on_all_rows) {
  const auto [width, height] = content_.size();
  const int channels = tensor_.channels;
  const TensorShape shape = {1, channels, content_.size()};
  pixels_.resize(shape.bytes() / sizeof(float));
  RefuseUnless(RefuseUnless(Preprocess::Create(OptionsOf(guess, content_)))
                   .Run(context_, images_[guess.image], {pixels_.data(), shape, {}}));
  const auto step =
      static_cast<int32_t>(on_all_rows ? 1 : (int64_t{width} * height / kRatedPixels) | 1);
  const auto for_each = [&](int channel, const auto& function) {
    for (int32_t y = 0; y < height; y += step) {
      const float* pixels = &pixels_[(static_cast<size_t>(channel) * height + y) * width];
      const float* values = tensor_.Row(channel, content_.y + y) + content_.x;
      for (int32_t x = 0; x < width; ++x) function(double{pixels[x]}, double{values[x]});
    }
  };

  Regression regression;
  const int64_t count = int64_t{width} * DivideRoundingUp(height, step);
  std::vector<float> common(on_all_rows ? count : 0);
  double variance = 0, of_lines = 0;
  for (int c = 0; c < channels; ++c) {
    Sums xs, ys;
    double products = 0;
    for_each(c, [&](double x, double y) {
      xs.Add(x);
      ys.Add(y);
      products += x * y;
    });
    const double slope = (products - xs.sum * ys.sum / xs.count) / std::max(xs.Scatter(), 1e-9);
    const double offset = (ys.sum - slope * xs.sum) / xs.count;
    regression.lines.push_back({slope, offset});
    // The errors from the line, in steps of a pixel. Where there is no slope, they are not finite.
    std::array<Sums, kTableValues> bins;
    size_t index = 0;
    const double inverse = ys.Scatter() > 0 ? 1 / slope : 0;
    for_each(c, [&](double x, double y) {
      const double error = (y - offset - slope * x) * inverse;
      bins[static_cast<int32_t>(x) & (kTableValues - 1)].Add(error);
      if (on_all_rows) common[index++] += static_cast<float>(error);
    });
    double squares = 0, scatter = 0, freedom = 0;
    for (int x = 0; const Sums& bin : bins) {
      squares += bin.squares;
      scatter += bin.Scatter();
      freedom += std::max(bin.count - 1, 0.0);
      regression.table.push_back(static_cast<float>(
          bin.count > 0 ? offset + slope * (x + bin.sum / bin.count) : double{NAN}));
      ++x;
    }
    of_lines += squares;
    variance +=
        guess.is_rounded && count >= kLeastForTable ? scatter / freedom : squares / xs.count;
  }
  if (std::isfinite(variance)) regression.residual = std::sqrt(variance / channels);
  double shared = 0;
  for (const float error : common) shared += error * error / static_cast<float>(channels);
  if (of_lines > 0) regression.colour_share = 1 - shared / of_lines;
  return regression;
}

double Search::Residual(const Guess& guess) {
  if (!IsValid(guess)) return INFINITY;
  const auto [found, is_new] = residuals_.try_emplace(guess);
  if (is_new) found->second = Regress(guess, false).residual;
  // Two nearest filters may differ in a single row.
  if (is_new && found->second < kExactResidual) found->second = Regress(guess, true).residual;
  return found->second;
}

std::array<Guess, 2> Search::GuessesFor(const Window& window) const {
  const auto whole = [](double value) {
    return static_cast<int32_t>(std::lrint(std::clamp<double>(value, -kMaxSide, kMaxSide)));
  };
  std::array<Guess, 2> guesses;
  for (const int axis : {0, 1}) {
    const int32_t side = axis == 0 ? images_[0].size.width : images_[0].size.height;
    const int32_t begin = axis == 0 ? content_.x : content_.y;
    const int32_t length = axis == 0 ? content_.width : content_.height;
    const double resized = length / std::max(window[axis + 2] - window[axis], 1e-9);
    guesses[0].axes[axis] = {0, side, begin - whole(window[axis] * resized),
                             begin + length + whole((1 - window[axis + 2]) * resized)};
    guesses[1].axes[axis] = {whole(window[axis] * side), whole(window[axis + 2] * side), begin,
                             begin + length};
  }
  if (tensor_.channels == 1) guesses[0].channels = guesses[1].channels = PixelFormat::kGray;
  return guesses;
}

std::vector<Guess> Search::WithEachFilter(Guess guess) {
  std::vector<Guess> guesses;
  for (int i = 0; CheckEnum({""}, static_cast<Interpolation>(i)).ok(); ++i) {
    guess.filter = static_cast<Interpolation>(i);
    guess.is_rounded = true;
    guesses.push_back(guess);
    guess.is_rounded = false;
    if (Describe(guess.filter).library == Library::kTorchInFloats) guesses.push_back(guess);
  }
  return guesses;
}

std::vector<Guess> Search::WithEachColour(Guess guess) const {
  std::vector<Guess> guesses;
  for (guess.image = 0; guess.image < images_.size(); ++guess.image) {
    for (const PixelFormat channels : {PixelFormat::kRgb, PixelFormat::kBgr, PixelFormat::kGray}) {
      guess.channels = channels;
      guesses.push_back(guess);
    }
  }
  return guesses;
}

// A guess either crops the source or the resized image, and moves the edges of that.
std::vector<Guess> Search::Moved(const Guess& guess, int axis, int32_t farthest) const {
  const bool crops_source = guess.Source().size() != images_[0].size;
  std::vector<Guess> guesses;
  for (int32_t low = -farthest; low <= farthest; ++low) {
    for (int32_t high = -farthest; high <= farthest; ++high) {
      AxisGuess& moved = guesses.emplace_back(guess).axes[axis];
      (crops_source ? moved.source_begin : moved.begin) += low;
      (crops_source ? moved.source_end : moved.end) += high;
    }
  }
  return guesses;
}

bool Search::Improve(Guess& best, const std::vector<Guess>& others) {
  const Guess before = best;
  for (const Guess& other : others) {
    if (Residual(best) < kExactResidual) break;
    if (Residual(other) < Residual(best) * kRequiredGain) best = other;
  }
  return best != before;
}

Guess Search::Descend(Guess guess) {
  constexpr int kMostRounds = 16;
  if (!IsValid(guess)) return guess;
  Improve(guess, WithEachColour(guess));
  const auto move = [&](int32_t farthest) {
    const bool moved = Improve(guess, Moved(guess, 0, farthest));
    return Improve(guess, Moved(guess, 1, farthest)) || moved;
  };
  for (int round = 0; round < kMostRounds; ++round) {
    if (!move(1) && !Improve(guess, WithEachFilter(guess)) &&
        !Improve(guess, WithEachColour(guess)) && !move(2))
      break;
  }
  return guess;
}

Guess Search::DescendWithEachKind(Guess guess) {
  using enum Interpolation;
  if (!IsValid(guess)) return guess;
  Improve(guess, WithEachColour(guess));
  Guess best = guess;
  for (const Interpolation filter : {kPillowBilinear, kLinear, kPillowNearest, kNearest}) {
    Guess start = guess;
    start.filter = filter;
    // OpenCV's nearest takes the first of the pixels under an output, and not the middle one.
    if (filter == kNearest && start.Source().size() != images_[0].size) {
      for (AxisGuess& axis : start.axes) {
        const int32_t shift = (axis.source_end - axis.source_begin) / (axis.end - axis.begin) / 2;
        axis.source_begin += shift;
        axis.source_end += shift;
      }
    }
    Improve(best, {Descend(start)});
    if (Residual(best) < kExactResidual) break;
  }
  return best;
}

}  // namespace twincv::internal::identify
