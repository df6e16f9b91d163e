// Finds the resize whose pixels explain a tensor best, whatever values those were then given.
#ifndef TWINCV_CV_IDENTIFY_SEARCH_H_
#define TWINCV_CV_IDENTIFY_SEARCH_H_

#include <array>
#include <cmath>
#include <compare>
#include <map>
#include <vector>

#include "cv/identify/align.h"

namespace twincv::internal::identify {

// Below this residual, only the rounding of floats is left.
inline constexpr double kExactResidual = 1e-3;

// Along one axis: the source's pixels that are resized, and where the result lies in the tensor.
struct AxisGuess {
  int32_t source_begin;
  int32_t source_end;
  int32_t begin;
  int32_t end;

  auto operator<=>(const AxisGuess&) const = default;
};

struct Guess {
  static Guess Of(const Placement& placement);

  Rect Source() const;
  Rect Resized() const;

  auto operator<=>(const Guess&) const = default;

  std::array<AxisGuess, 2> axes = {};
  Interpolation filter = Interpolation::kLinear;
  bool is_rounded = true;  // Whether the resize rounds to 8 bits.
  PixelFormat channels = PixelFormat::kRgb;
  size_t image = 0;  // Among those of the search.
};

// How a tensor's values follow from a guess's pixels.
struct Regression {
  struct Line {
    double slope = 1;
    double offset = 0;
  };

  double residual = INFINITY;  // As in Identification.
  // The share of the line's errors that is not common to a pixel's channels.
  double colour_share = 0;
  std::vector<Line> lines;   // For each channel.
  std::vector<float> table;  // The mean value for each 8-bit pixel and channel, or NaN.
};

class Search {
 public:
  // `images` are versions of the source that have its size. All arguments are borrowed.
  Search(Context& context, Span<const ImageView> images, const Planes& tensor, const Rect& content);

  // Options that give a guess's resize, with that part of it as the tensor's only content.
  PreprocessOptions OptionsOf(const Guess& guess, const Rect& content) const;

  // Whether the guess covers the content, and lies inside the source.
  bool IsValid(const Guess& guess) const;
  double Residual(const Guess& guess);
  Regression Regress(const Guess& guess, bool on_all_rows);

  // Guesses for a window: as a crop of the resized source, and as a resize of the cropped source.
  std::array<Guess, 2> GuessesFor(const Window& window) const;

  // Changes one thing at a time for as long as that helps.
  Guess Descend(Guess guess);
  // The same from starts with filters of each kind, since they differ in where pixels land.
  Guess DescendWithEachKind(Guess guess);

  // The guess with each filter in turn.
  static std::vector<Guess> WithEachFilter(Guess guess);

 private:
  bool Improve(Guess& best, const std::vector<Guess>& others);
  std::vector<Guess> Moved(const Guess& guess, int axis, int32_t farthest) const;
  std::vector<Guess> WithEachColour(Guess guess) const;

  Context& context_;
  Span<const ImageView> images_;
  const Planes& tensor_;
  const Rect content_;
  bool may_be_unrounded_;  // Whether the tensor has more values than bytes would give.
  std::map<Guess, double> residuals_;
  std::vector<float> pixels_;
};

}  // namespace twincv::internal::identify

#endif  // TWINCV_CV_IDENTIFY_SEARCH_H_
