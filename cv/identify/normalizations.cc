// A line through the values gives a mean and a deviation to about the precision of the tensor's
// type. The exact ones are sought among the numbers near those that a person would write, or that a
// library would work out from such. Each has a cost, which is about its count of digits.

#include "cv/identify/normalizations.h"

#include <algorithm>
#include <cfloat>

#include "common/math/write.h"
#include "cv/refusal.h"
#include "twincv/identify.h"

namespace twincv {
namespace internal::identify {
namespace {

using Line = Regression::Line;

constexpr int kMostDigits = 7;
constexpr int kFarthestUlps = 4;
constexpr float kBrightest = kTableValues - 1;

struct FirstStep {
  Scaling scaling;
  int cost;
};

const FirstStep kFirstSteps[] = {{Scaling::Divide({255}), 1},
                                 {Scaling(), 0},
                                 {Scaling::Multiply({static_cast<float>(1 / 255.0)}), 2},
                                 {Scaling::Divide({127.5f}), 3},
                                 {Scaling::Multiply({static_cast<float>(1 / 127.5)}), 4},
                                 {Scaling::Divide({256}), 4}};

// ImageNet's and CLIP's. The latter have more digits than a tensor of halves could show.
constexpr double kKnownMeans[] = {0.485, 0.456, 0.406, 0.48145466, 0.4578275, 0.40821073};
constexpr double kKnownDeviations[] = {0.229, 0.224, 0.225, 0.26862954, 0.26130258, 0.27577711};

struct Number {
  float value;
  int cost;
};

std::vector<std::pair<double, int>> DecimalsNear(double estimate, Span<const double> known) {
  std::vector<std::pair<double, int>> decimals = {{0, 0}, {1, 0}};
  for (int digits = 1; digits <= kMostDigits && std::isnormal(estimate); ++digits) {
    const double scale = std::pow(10, digits - 1 - std::floor(std::log10(std::fabs(estimate))));
    decimals.emplace_back(std::round(estimate * scale) / scale, digits);
  }
  for (const double each : known) decimals.emplace_back(each, 1);
  return decimals;
}

// `is_scaled`: whether it may be a statistic of pixels in 0..1, times 255.
std::vector<Number> NumbersNear(double estimate, Span<const double> known, bool is_scaled,
                                bool is_reciprocal) {
  std::vector<Number> numbers;
  const auto add = [&](double value, int cost) {
    if (std::fabs(value) <= FLT_MAX) numbers.push_back({static_cast<float>(value), cost});
  };
  for (const auto& [decimal, cost] : DecimalsNear(estimate, known)) add(decimal, cost);
  const double plain = is_reciprocal ? 1 / estimate : estimate;
  for (const int factor : {1, 255}) {
    if (factor == 1 ? !is_reciprocal : !is_scaled) continue;
    for (const auto& [decimal, cost] : DecimalsNear(plain / factor, known)) {
      if (decimal == 0 || std::fabs(decimal) > FLT_MAX) continue;
      const double exact = decimal * factor;
      for (const double value : {exact, double{static_cast<float>(decimal) * factor}})
        add(is_reciprocal ? 1 / value : value, cost + 1);
    }
  }
  for (int ulps = -kFarthestUlps; ulps <= kFarthestUlps; ++ulps)
    add(estimate * (1 + ulps * FLT_EPSILON / 2.0), kMostDigits + 2 + std::abs(ulps));
  return numbers;
}

bool Divides(const Scaling& scaling) { return scaling.operation == Scaling::Operation::kDivide; }

struct ChannelFit {
  float mean = 0;
  float after = 1;
  int cost = INT32_MAX;
};

// The cheapest numbers that give the table, and the cheapest that are close to the line.
std::array<ChannelFit, 2> FitChannel(const Scaling& before, bool divides, Line line,
                                     Span<const float> table, DataType type, double tolerance) {
  const Scale first = MakeScale(before.values[0], Divides(before));
  const double gain = double{first.high} + first.low;
  const double slope = line.slope / gain;
  std::array<ChannelFit, 2> best;
  const std::vector<Number> means =
      NumbersNear(-line.offset / slope, kKnownMeans, gain == 1, false);
  for (const Number& after :
       NumbersNear(divides ? 1 / slope : slope, kKnownDeviations, gain == 1, !divides)) {
    if (after.value == 0) continue;
    for (const Number& mean : means) {
      const ChannelFit fit = {mean.value, after.value, mean.cost + after.cost};
      const ChannelNormalizer normalizer = {first, mean.value, MakeScale(after.value, divides)};
      const auto value_of = [&](float x) {
        return Normalize(x, normalizer, {Divides(before), divides});
      };
      const auto is_close = [&](float x) {
        return std::fabs(value_of(x) - line.offset - line.slope * x) <=
               tolerance * std::fabs(line.slope);
      };
      if (fit.cost < best[1].cost && is_close(0) && is_close(kBrightest)) best[1] = fit;
      bool is_exact = fit.cost < best[0].cost && !table.empty();
      for (size_t x = 0; is_exact && x < table.size(); ++x) {
        const float value = RoundToDepth(type, value_of(static_cast<float>(x)));
        is_exact = std::isnan(table[x]) ||
                   (value == table[x] &&
                    (!IsFloat(type) || std::signbit(value) == std::signbit(table[x])));
      }
      if (is_exact) best[0] = fit;
    }
  }
  return best;
}

ChannelValues Shortened(const std::vector<float>& values) {
  return std::ranges::count(values, values[0]) == std::ssize(values) ? ChannelValues{values[0]}
                                                                     : ChannelValues(values);
}

Line LineThrough(Span<const float> table) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (int pixel = 0; pixel < kTableValues; ++pixel) {
    if (std::isnan(table[pixel])) continue;
    n += 1;
    x += pixel;
    y += table[pixel];
    xx += pixel * pixel;
    xy += pixel * double{table[pixel]};
  }
  const double slope = (n * xy - x * y) / (n * xx - x * x);
  return {slope, (y - slope * x) / n};
}

}  // namespace

std::vector<Normalization> NormalizationsFor(Span<const Line> lines, Span<const float> table,
                                             DataType type, double tolerance) {
  for (const Line& line : lines) {
    if (!std::isnormal(line.slope) || !std::isfinite(line.offset)) return {};
  }
  std::multimap<std::pair<int, int64_t>, Normalization> found;
  for (const auto& [before, first_cost] : kFirstSteps) {
    for (const bool divides : {true, false}) {
      std::vector<std::array<ChannelFit, 2>> fits;
      for (size_t c = 0; c < lines.size(); ++c) {
        const Span<const float> own =
            table.empty() ? table : Span(&table[c * kTableValues], size_t{kTableValues});
        fits.push_back(FitChannel(before, divides, lines[c], own, type, tolerance));
      }
      for (const int kind : {0, 1}) {
        std::vector<float> means, afters;
        int64_t cost = first_cost;
        for (const auto& fit : fits) {
          means.push_back(fit[kind].mean);
          afters.push_back(fit[kind].after);
          cost += fit[kind].cost;
        }
        if (cost >= INT32_MAX) continue;
        const Scaling after = (divides ? Scaling::Divide : Scaling::Multiply)(Shortened(afters));
        found.insert({{kind, cost}, {before, Shortened(means), after}});
      }
    }
  }
  std::vector<Normalization> sorted;
  for (const auto& [rank, normalization] : found) sorted.push_back(normalization);
  return sorted;
}

double PrecisionOf(DataType type, Span<const Line> lines) {
  // These are several times the error of a line through rounded values.
  const double relative = type == DataType::kBF16 ? 1e-3 : type == DataType::kF16 ? 1e-4 : 5e-7;
  double steps = 0;
  for (const auto& [slope, offset] : lines) {
    const double largest = std::max(std::fabs(offset), std::fabs(offset + slope * kBrightest));
    steps = std::max(steps, (IsFloat(type) ? relative * largest : 0.1) / std::fabs(slope));
  }
  return steps;
}

}  // namespace internal::identify

using namespace internal;  // NOLINT(google-build-using-namespace)
using namespace identify;  // NOLINT(google-build-using-namespace)

Result<std::vector<Normalization>> FindNormalizations(Span<const float> table, DataType type) {
  return Guard([&]() -> Result<std::vector<Normalization>> {
    TWINCV_RETURN_IF_ERROR(CheckEnum({"type"}, type));
    if ((table.size() != kTableValues && table.size() != size_t{3} * kTableValues) ||
        table.data() == nullptr)
      return Invalid("table has ", table.size(),
                     " values; expected 256 for each of 1 or 3 channels");
    std::vector<Line> lines;
    for (size_t first = 0; first < table.size(); first += kTableValues)
      lines.push_back(LineThrough({&table[first], kTableValues}));
    return NormalizationsFor(lines, table, type, PrecisionOf(type, lines));
  });
}

}  // namespace twincv
