// Both pictures are cut into a grid of cells, whose mean brightness comes from summed-area tables.
// A window's score is the correlation of the two grids. A coarse grid rates many windows, and the
// best of them then move their edges on ever finer grids.

#include "cv/identify/align.h"

#include <algorithm>
#include <cmath>

namespace twincv::internal::identify {
namespace {

constexpr int kCoarseCells = 10;
constexpr int kFinestCells = 80;
constexpr double kSmallestShare = 0.19;
constexpr double kShareStep = 0.96;
constexpr size_t kRefined = 6;  // Of each kind of window.
constexpr double kLeastCorrelation = 0.7;

// Of the sum of the channels, each scaled to the same spread.
class SummedArea {
 public:
  SummedArea(const Planes& planes, const Rect& part)
      : size_(part.size()), sums_((size_.width + size_t{1}) * (size_.height + 1)) {
    for (int c = 0; c < planes.channels; ++c) {
      double sum = 0, squares = 0;
      for (int32_t y = 0; y < part.height; ++y) {
        for (const double value :
             Span(planes.Row(c, part.y + y) + part.x, static_cast<size_t>(part.width))) {
          sum += value;
          squares += value * value;
        }
      }
      const double mean = sum / part.width / part.height;
      const double spread = std::sqrt(squares / part.width / part.height - mean * mean);
      for (int32_t y = 0; spread > 0 && y < part.height; ++y) {
        const float* row = planes.Row(c, part.y + y) + part.x;
        for (int32_t x = 0; x < part.width; ++x) At(x + 1, y + 1) += (row[x] - mean) / spread;
      }
    }
    for (int32_t y = 1; y <= part.height; ++y) {
      for (int32_t x = 1; x <= part.width; ++x)
        At(x, y) += At(x - 1, y) + At(x, y - 1) - At(x - 1, y - 1);
    }
  }

  // The cells' sums, less their mean, as a vector of length 1. A plain window gives zeros.
  void Cells(const Window& window, int count, std::vector<double>& cells) {
    corners_.clear();
    for (int row = 0; row <= count; ++row) {
      const double y = window[1] + (window[3] - window[1]) * row / count;
      for (int column = 0; column <= count; ++column)
        corners_.push_back(Between(window[0] + (window[2] - window[0]) * column / count, y));
    }
    cells.clear();
    double sum = 0, squares = 0;
    for (int row = 0; row < count; ++row) {
      const double* above = &corners_[static_cast<size_t>(row) * (count + 1)];
      const double* below = above + count + 1;
      for (int x = 0; x < count; ++x)
        sum += cells.emplace_back(below[x + 1] - below[x] - above[x + 1] + above[x]);
    }
    for (double& cell : cells) {
      cell -= sum / count / count;
      squares += cell * cell;
    }
    const double scale = squares > 1e-9 ? 1 / std::sqrt(squares) : 0;
    for (double& cell : cells) cell *= scale;
  }

 private:
  double& At(int32_t x, int32_t y) { return sums_[y * (size_.width + size_t{1}) + x]; }

  double Between(double x_share, double y_share) {
    const double x = x_share * size_.width;
    const double y = y_share * size_.height;
    const int32_t left = std::clamp(static_cast<int32_t>(x), 0, size_.width - 1);
    const int32_t top = std::clamp(static_cast<int32_t>(y), 0, size_.height - 1);
    const double above = At(left, top) + (At(left + 1, top) - At(left, top)) * (x - left);
    const double below =
        At(left, top + 1) + (At(left + 1, top + 1) - At(left, top + 1)) * (x - left);
    return above + (below - above) * (y - top);
  }

  Size size_;
  std::vector<double> sums_;
  std::vector<double> corners_;
};

struct Match {
  double score;
  Window window;
};

class Aligner {
 public:
  Aligner(const Planes& gray, const Planes& tensor, const Rect& content)
      : source_(gray, {0, 0, gray.size.width, gray.size.height}), tensor_(tensor, content) {}

  void SetCells(int count) {
    count_ = count;
    tensor_.Cells({0, 0, 1, 1}, count, wanted_);
  }

  Match Rate(const Window& window) {
    source_.Cells(window, count_, cells_);
    double correlation = 0;
    for (size_t i = 0; i < cells_.size(); ++i) correlation += cells_[i] * wanted_[i];
    return {std::fabs(correlation), window};
  }

  // Moves one edge, or two opposite ones, by steps that halve.
  Match Refine(const Window& start) {
    constexpr double kFirstStep = 0.3;  // Of a cell.
    constexpr int kHalvings = 6;
    constexpr int kMostMoves = 40;
    Match best = Rate(start);
    for (int halvings = 0, moves = 0; halvings < kHalvings && moves < kMostMoves;) {
      const Match before = best;
      for (const int axis : {0, 1}) {
        const double step = std::ldexp(kFirstStep / count_, -halvings) *
                            (best.window[axis + 2] - best.window[axis]);
        for (int move = 0; move < 9; ++move) {
          const int low = move / 3 - 1;
          const int high = move % 3 - 1;
          Window window = best.window;
          window[axis] = std::max(window[axis] + step * low, 0.0);
          window[axis + 2] = std::min(window[axis + 2] + step * high, 1.0);
          if (const Match match = Rate(window); match.score > best.score) best = match;
        }
      }
      ++(best.window == before.window ? halvings : moves);
    }
    return best;
  }

 private:
  SummedArea source_;
  SummedArea tensor_;
  int count_ = 0;
  std::vector<double> wanted_;
  std::vector<double> cells_;
};

void KeepBest(std::vector<Match>& matches, size_t count) {
  std::ranges::stable_sort(matches, std::greater(), &Match::score);
  while (matches.size() > count) matches.pop_back();
}

std::vector<double> Shares() {
  std::vector<double> shares = {1};
  while (shares.back() * kShareStep > kSmallestShare) shares.push_back(shares.back() * kShareStep);
  return shares;
}

// Windows whose width is `aspect` times their height, in shares, at every place.
std::vector<Match> MatchAnywhere(Aligner& aligner, double aspect) {
  constexpr double kStepsInWindow = 2 * kCoarseCells;
  std::vector<Match> matches;
  for (const double share : Shares()) {
    const double width = share * std::min(aspect, 1.0);
    const double height = share / std::max(aspect, 1.0);
    if (std::min(width, height) < kSmallestShare / 2) break;
    const auto across = static_cast<int>(std::ceil((1 - width) / width * kStepsInWindow));
    const auto down = static_cast<int>(std::ceil((1 - height) / height * kStepsInWindow));
    std::vector<Match> own;
    for (int row = 0; row <= down; ++row) {
      for (int column = 0; column <= across; ++column) {
        const double x = (1 - width) * column / std::max(across, 1);
        const double y = (1 - height) * row / std::max(down, 1);
        own.push_back(aligner.Rate({x, y, x + width, y + height}));
      }
    }
    KeepBest(own, 1);
    matches.push_back(own[0]);
  }
  return matches;
}

std::vector<Match> MatchCentred(Aligner& aligner) {
  std::vector<Match> matches;
  for (const double width : Shares()) {
    for (const double height : Shares())
      matches.push_back(
          aligner.Rate({(1 - width) / 2, (1 - height) / 2, (1 + width) / 2, (1 + height) / 2}));
  }
  return matches;
}

}  // namespace

std::vector<Window> Align(const Planes& gray, Size source, const Planes& tensor,
                          const Rect& content) {
  if (std::min(content.width, content.height) < kCoarseCells) return {{0, 0, 1, 1}};
  Aligner aligner(gray, tensor, content);
  aligner.SetCells(kCoarseCells);
  std::vector<Match> matches = {aligner.Rate({0, 0, 1, 1})};
  // A crop off the centre is of an image that has kept its aspect ratio, or has become a square.
  const double aspect = static_cast<double>(content.width) / content.height;
  for (std::vector<Match> kind :
       {MatchCentred(aligner), MatchAnywhere(aligner, aspect * source.height / source.width),
        MatchAnywhere(aligner, aspect)}) {
    KeepBest(kind, kRefined);
    matches.insert(matches.end(), kind.begin(), kind.end());
  }
  const int finest =
      std::clamp(std::min(content.width, content.height), kCoarseCells, kFinestCells);
  for (int cells = kCoarseCells; cells <= finest; cells *= 2) {
    aligner.SetCells(cells);
    for (Match& match : matches) match = aligner.Refine(match.window);
    KeepBest(matches, (matches.size() + 2) / 3);
  }
  std::vector<Window> windows;
  for (const Match& match : matches) {
    if (match.score > kLeastCorrelation) windows.push_back(match.window);
  }
  return windows;
}

}  // namespace twincv::internal::identify
