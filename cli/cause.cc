// Each cause predicts b from a at a sample of places. It fits if it leaves much less unexplained
// than every simpler one.

#include "cli/cause.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

namespace twincv::cli {
namespace {

constexpr size_t kMostSamples = 20000;
constexpr size_t kSamplesPerValue = 4;
constexpr double kRequiredGain = 3;
constexpr int kFarthestHalfPixels = 6;
constexpr double kLimitedRange = 219.0 / 255;

struct Line {
  double scale = 1;
  double offset = 0;
};

class Explainer {
 public:
  Explainer(const Stack& a, const Stack& b) : a_(a), b_(b), sides_(a.sides()) {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
    const auto below = [&](int64_t side) { return static_cast<int64_t>(random() % side); };
    const size_t count = std::min(kMostSamples, kSamplesPerValue * a.array().values.size());
    for (size_t i = 0; i < count; ++i) {
      const Index at = {below(sides_.image), below(sides_.channel), below(sides_.y),
                        below(sides_.x)};
      if (std::isfinite(a[at]) && std::isfinite(b[at])) samples_.push_back(at);
    }
    unexplained_ = Error([&](const Index& at) { return a[at]; });
  }

  std::string Explain() {
    const bool has_colour = sides_.channel == 3 || sides_.channel == 4;
    const std::string swap = "red and blue are swapped (RGB and BGR)";
    if (has_colour) Offer(Error([&](const Index& at) { return Source(at, true); }), swap);
    OfferShift();
    if (sides_.channel <= 4) OfferLines(false, "");
    if (has_colour) OfferLines(true, swap + ", and ");
    return cause_;
  }

 private:
  template <typename Predict>
  double Error(const Predict& predict) const {
    double sum = 0;
    for (const Index& at : samples_) sum += std::fabs(predict(at) - b_[at]);
    return sum;
  }

  void Offer(double error, const std::string& cause) {
    if (!(error * kRequiredGain < unexplained_)) return;
    unexplained_ = error;
    cause_ = cause;
  }

  double Source(Index at, bool swapped) const {
    if (swapped && at.channel < 3) at.channel = 2 - at.channel;
    return a_[at];
  }

  // Of a, moved right and down by these numbers of half pixels.
  double Moved(const Index& at, int right, int down) const {
    double sum = 0;
    for (int corner = 0; corner < 4; ++corner) {
      sum += a_[{at.image, at.channel,
                 std::clamp<int64_t>(at.y - ((down + corner / 2) >> 1), 0, sides_.y - 1),
                 std::clamp<int64_t>(at.x - ((right + corner % 2) >> 1), 0, sides_.x - 1)}];
    }
    return sum / 4;
  }

  void OfferShift() {
    double least = INFINITY;
    std::string cause;
    for (int down = -kFarthestHalfPixels; down <= kFarthestHalfPixels; ++down) {
      for (int right = -kFarthestHalfPixels; right <= kFarthestHalfPixels; ++right) {
        const double error = Error([&](const Index& at) { return Moved(at, right, down); });
        if (!(error < least)) continue;
        least = error;
        cause = "a shift: the second is moved by " + NumberText(right / 2.0) + " in x and " +
                NumberText(down / 2.0) + " in y";
      }
    }
    Offer(least, cause);
  }

  // By least squares, over one channel or, for -1, all.
  Line Fit(int64_t channel, bool swapped) const {
    double n = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (const Index& at : samples_) {
      if (channel >= 0 && at.channel != channel) continue;
      const double from = Source(at, swapped);
      n += 1;
      x += from;
      y += b_[at];
      xx += from * from;
      xy += from * b_[at];
    }
    const double spread = n * xx - x * x;
    const double scale = spread > 1e-9 * n * xx ? (n * xy - x * y) / spread : 1;
    const double offset = (y - scale * x) / n;
    return {scale, std::fabs(offset) < 1e-5 * std::fabs(y / n) ? 0 : offset};
  }

  void OfferLines(bool swapped, const std::string& prefix) {
    const auto text = [](const Line& line) {
      return NumberText(line.scale) + " x the first" + (line.offset < 0 ? " - " : " + ") +
             NumberText(std::fabs(line.offset));
    };
    const Line all = Fit(-1, swapped);
    // Clipping bends the line a little.
    const bool is_range =
        std::fabs(std::fabs(std::log(all.scale)) + std::log(kLimitedRange)) < 0.03;
    Offer(Error([&](const Index& at) { return all.scale * Source(at, swapped) + all.offset; }),
          prefix + (is_range ? "another YUV range (limited and full)" : "another scale") +
              ": the second is about " + text(all));

    std::vector<Line> lines;
    std::string cause = prefix + "another normalisation: by channel, the second is about ";
    for (int64_t channel = 0; channel < sides_.channel; ++channel)
      cause += (channel > 0 ? "; " : "") + text(lines.emplace_back(Fit(channel, swapped)));
    // Below this, one line for all is already as exact as float32 can show.
    if (unexplained_ < 1e-6 * Error([](const Index&) { return 0; })) return;
    Offer(Error([&](const Index& at) {
            return lines[at.channel].scale * Source(at, swapped) + lines[at.channel].offset;
          }),
          cause);
  }

  const Stack& a_;
  const Stack& b_;
  Index sides_;
  std::vector<Index> samples_;
  double unexplained_ = 0;
  std::string cause_;
};

}  // namespace

std::string LikelyCause(const Stack& a, const Stack& b, double largest) {
  double lowest = INFINITY;
  double highest = -INFINITY;
  bool whole = true;
  for (const double value : a.array().values) {
    if (!std::isfinite(value)) continue;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    whole = whole && value == std::floor(value);
  }
  if (!std::isfinite(largest)) return "";
  if (largest <= 1e-6 * std::max(-lowest, highest))
    return "the rounding of floats, as between a division and a reciprocal";
  std::string cause = Explainer(a, b).Explain();
  // An image may not span its whole range, so a step can be more than 1/255 of what it does span.
  const double step = whole && highest - lowest > 1 ? 1 : (highest - lowest) / 170;
  if (cause.empty() && largest <= step) return "another rounding, by one step of an 8-bit pixel";
  return cause;
}

std::string NumberText(double value) {
  char text[32];
  std::snprintf(text, sizeof(text), "%.6g", value);
  return text;
}

}  // namespace twincv::cli
