// Sine and cosine from IEEE additions and multiplications alone. Those of libm and of CUDA differ
// in the last bit. These are good to about one unit in the last place for |x| < 100.

#ifndef TWINCV_COMMON_MATH_TRIGONOMETRY_H_
#define TWINCV_COMMON_MATH_TRIGONOMETRY_H_

#include <cmath>

#include "common/host_device.h"

namespace twincv::internal {

inline constexpr double kPi = 0x1.921fb54442d18p1;

// Taylor's series without its first term and divided by it: the sine's if `first` is 2, the
// cosine's if it is 1.
template <int kFirst, int kTerms = 9, typename Real>
TWINCV_HD constexpr Real SeriesTail(Real square) {
  if constexpr (kTerms == 0) {
    return 0;
  } else {
    constexpr auto kRatio = static_cast<Real>(-1.0 / (kFirst * (kFirst + 1)));
    return square * kRatio * (1 + SeriesTail<kFirst + 2, kTerms - 1>(square));
  }
}

// sin(x + quarter_turns * pi / 2)
TWINCV_HD_COLD double TurnedSine(double x, int quarter_turns) {
  const double turns = std::rint(x * (2 / kPi));
  // The first part of pi / 2 is short enough for its product to be exact.
  const double rest = x - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a626331p-34;
  const int quadrant = static_cast<int>(turns) + quarter_turns;
  const double value = (quadrant & 1) == 0 ? rest + rest * SeriesTail<2>(rest * rest)
                                           : 1 + SeriesTail<1>(rest * rest);
  return (quadrant & 2) == 0 ? value : -value;
}

TWINCV_HD double Sin(double x) { return TurnedSine(x, 0); }
TWINCV_HD double Cos(double x) { return TurnedSine(x, 1); }

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_TRIGONOMETRY_H_
