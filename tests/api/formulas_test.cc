// The formulas in common/, against slower ways to the same values.

#include <gtest/gtest.h>

#include <bit>
#include <climits>
#include <cmath>
#include <vector>

#include "common/math/border.h"
#include "common/math/framing.h"
#include "common/math/normalize.h"
#include "common/math/sampler.h"
#include "common/math/saturate.h"
#include "common/math/taps.h"
#include "tests/support/cases.h"

namespace twincv::internal {
namespace {

template <typename T>
class IntegerTest : public testing::Test {};
using Integers = testing::Types<uint8_t, int8_t, uint16_t, int16_t, int32_t>;
TYPED_TEST_SUITE(IntegerTest, Integers);

TYPED_TEST(IntegerTest, Saturates) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  EXPECT_EQ(TypeTraits<T>::kLowest, static_cast<double>(Limits::lowest()));
  EXPECT_EQ(TypeTraits<T>::kHighest, static_cast<double>(Limits::max()));
  EXPECT_EQ(BytesOf(TypeTraits<T>::kType), sizeof(T));
  for (const float huge : {0x1p31f, 1e30f, INFINITY}) {
    EXPECT_EQ(Saturate<T>(huge), Limits::max());
    EXPECT_EQ(Saturate<T>(-huge), Limits::lowest());
  }
  EXPECT_EQ(Saturate<T>(INT32_MAX), Limits::max());
  EXPECT_EQ(Saturate<T>(INT32_MIN), Limits::lowest());
  EXPECT_EQ(Saturate<T>(NAN), 0);
  EXPECT_EQ(Saturate<T>(Float16{0xFE01}), 0);
  EXPECT_EQ(Saturate<T>(0.5f), 0);
  EXPECT_EQ(Saturate<T>(1.5f), 2);
  EXPECT_EQ(Saturate<T>(2.5f), 2);
  EXPECT_EQ(Saturate<T>(-1.5f), Limits::is_signed ? -2 : 0);
  EXPECT_EQ(Saturate<T>(uint8_t{100}), 100);
  EXPECT_EQ(Saturate<T>(BFloat16{0x4228}), 42);
}

template <typename T>
class ShortFloatTest : public testing::Test {};
using ShortFloats = testing::Types<Float16, BFloat16>;
TYPED_TEST_SUITE(ShortFloatTest, ShortFloats);

// Every finite value, and the floats at and beside the tie with its successor.
TYPED_TEST(ShortFloatTest, RoundsToNearestEven) {
  using T = TypeParam;
  constexpr int kFractionBits = std::is_same_v<T, Float16> ? 10 : 7;
  constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  const auto decode = [](int bits) {
    const int exponent = bits >> kFractionBits;
    const int fraction = bits % (1 << kFractionBits) + (exponent > 0 ? 1 << kFractionBits : 0);
    return std::ldexp(fraction, std::max(exponent, 1) - kBias - kFractionBits);
  };
  const int infinity = (2 * kBias + 1) << kFractionBits;
  for (int bits = 0; bits < infinity; ++bits) {
    const auto value = static_cast<float>(decode(bits));
    const auto tie = static_cast<float>((decode(bits) + decode(bits + 1)) / 2);
    ASSERT_EQ(ToWork(T{static_cast<uint16_t>(bits)}), value);
    ASSERT_EQ(Saturate<T>(-value).bits, bits | 0x8000);
    ASSERT_EQ(Saturate<T>(std::nextafter(tie, 0.0f)).bits, bits);
    ASSERT_EQ(Saturate<T>(tie).bits, bits + bits % 2);
    ASSERT_EQ(Saturate<T>(std::nextafter(tie, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(TypeTraits<T>::kHighest, decode(infinity - 1));
  EXPECT_EQ(Saturate<T>(FLT_MAX).bits, infinity);
  EXPECT_EQ(Saturate<float>(Saturate<T>(-INFINITY)), -INFINITY);
  EXPECT_EQ(Saturate<T>(std::bit_cast<float>(0xFFFFFFFFu)).bits,
            infinity | 1 << (kFractionBits - 1));
}

TEST(SaturateTest, WideIntegersRoundOnce) {
  // Through the nearest float this would become a tie, and round down.
  EXPECT_EQ(ToWork(Saturate<BFloat16>((1 << 30) + (1 << 22) + 1)), 0x1p30f + 0x1p23f);
  EXPECT_EQ(Saturate<int32_t>(int32_t{(1 << 30) + 1}), (1 << 30) + 1);
}

TEST(SaturateTest, NanLosesItsSignAndPayload) {
  EXPECT_EQ(std::bit_cast<uint32_t>(Saturate<float>(std::bit_cast<float>(0xFF812345u))),
            0x7FC00000u);
}

TEST(BorderTest, KnownRows) {
  const auto row = [](Border border) {
    std::vector<int> values;
    for (const int x : {-4, -2, -1, 3, 4, 7}) values.push_back(10 + 10 * BorderIndex(border, x, 3));
    return values;
  };
  EXPECT_EQ(row(Border::kReplicate), std::vector({10, 10, 10, 30, 30, 30}));
  EXPECT_EQ(row(Border::kReflect), std::vector({30, 20, 10, 30, 20, 20}));
  EXPECT_EQ(row(Border::kReflect101), std::vector({10, 30, 20, 20, 10, 20}));
  EXPECT_EQ(row(Border::kWrap), std::vector({30, 20, 30, 10, 20, 20}));
  for (const Border border : {Border::kConstant, Border::kTransparent}) {
    EXPECT_EQ(BorderIndex(border, -1, 3), kOutside);
    EXPECT_EQ(BorderIndex(border, 2, 3), 2);
    EXPECT_EQ(BorderIndex(border, 3, 3), kOutside);
  }
}

// Folds the index back one edge at a time.
int64_t Fold(Border border, int64_t index, int64_t length) {
  const int skip = border == Border::kReflect101 ? 1 : 0;
  while (length > 1 && (index < 0 || index >= length)) {
    if (border == Border::kWrap) {
      index += index < 0 ? length : -length;
    } else {
      index = index < 0 ? -index - 1 + skip : 2 * length - 1 - index - skip;
    }
  }
  return length == 1 ? 0 : index;
}

TEST(BorderTest, AnyDistanceAndLength) {
  for (const Border border : {Border::kReflect, Border::kReflect101, Border::kWrap}) {
    for (int32_t length = 1; length < 8; ++length) {
      for (int32_t index = -50; index < 50; ++index) {
        ASSERT_EQ(BorderIndex(border, index, length), Fold(border, index, length));
      }
    }
    for (const int32_t length : {1, 99991, kMaxSide}) {
      for (const int32_t index : {INT32_MIN, INT32_MAX}) {
        EXPECT_EQ(BorderIndex(border, index, length), Fold(border, index, length));
      }
    }
  }
}

// What the tuned kernels rely on.
Axis AxisOf(Interpolation interpolation, int32_t from, int32_t to, DataType depth = DataType::kU8) {
  return MakeSampler(interpolation, Stretched({5, 0, from, 3}, {to, 3}), depth, 3).columns;
}

TEST(WindowTest, ReachesRiseAndStayInsideAndWithinMaxTaps) {
  test::Random random(0);
  for (int trial = 0; trial < test::Cases(5000); ++trial) {
    const int32_t to = random.Side();
    const int32_t from = random.OneIn(3)
                             ? to * random.Between(1, 9) / random.Between(1, 2) + (to == 1)
                             : random.Side();
    const Axis axis =
        AxisOf(random.AnyInterpolation(), from, to, random.Pick({DataType::kU8, DataType::kF32}));
    Reach last = {5, 5};
    for (int32_t i = 0; i < to; ++i) {
      const Reach reach = Window(axis, i).reach();
      ASSERT_TRUE(reach.first >= last.first && reach.end >= last.end && reach.end <= 5 + from);
      ASSERT_TRUE(reach.count() >= 1 && reach.count() <= MaxTaps(axis));
      last = reach;
    }
  }
}

TEST(WindowTest, TorchsPrecisionIsThatOfTheLargestOfAllWeights) {
  test::Random random(0);
  for (int trial = 0; trial < test::Cases(20000); ++trial) {
    const Interpolation interpolation =
        random.Pick({Interpolation::kTorchBilinear, Interpolation::kTorchBicubic,
                     Interpolation::kTorchLanczos});
    const Axis axis = AxisOf(interpolation, random.Between(1, 200), random.Between(1, 100));
    if (axis.sampling == Sampling::kUnchanged) continue;
    double largest = 0;
    for (int32_t i = 0; i < axis.end; ++i) {
      const Window window(axis, i);
      for (int32_t tap = 0; tap < window.reach().count(); ++tap)
        largest = Max(largest, window.ExactWeight(tap));
    }
    ASSERT_EQ(axis.weight_bits, TorchBitsFor(largest)) << axis.source_length << " to " << axis.end;
  }
}

TEST(AxisTest, ARunningSumSkipsNoRounding) {
  test::Random random(0);
  for (int trial = 0; trial < test::Cases(300); ++trial) {
    const int32_t to = random.Between(1, trial < 10 ? kMaxSide : 3000);
    const double step =
        static_cast<double>(random.Between(1, trial % 2 == 0 ? kMaxSide : 3000)) / to;
    double sum = step / 2;
    for (int32_t i = 0; i < to; ++i, sum += step) {
      if (i < 3000 || i % 97 == 0) {
        ASSERT_EQ(RunningSum(step / 2, step, i), sum);
      }
    }
  }
}

TEST(TrigonometryTest, AgreesWithTheStandardLibrary) {
  for (int i = -20000; i <= 20000; ++i) {
    ASSERT_NEAR(Sin(i / 1000.0), std::sin(i / 1000.0), 3e-16);
    ASSERT_NEAR(Cos(i / 1000.0), std::cos(i / 1000.0), 3e-16);
  }
}

TEST(TapsTest, StayInsideAndSumToAboutOne) {
  for (const Interpolation interpolation :
       {Interpolation::kNearest, Interpolation::kLinear, Interpolation::kPillowNearest}) {
    for (const int32_t from : {1, 2, 7, 1080, kMaxSide}) {
      for (const int32_t to : {1, 3, 640, 99991}) {
        const Axis axis = AxisOf(interpolation, from, to);
        for (int32_t i = 0; i < 2 * to; ++i) {
          const auto [index, weight] =
              TapsAt(axis, i % 2 == 0 ? Direction::kColumns : Direction::kRows, i / 2);
          ASSERT_TRUE(index[0] >= 5 && index[1] < 5 + from);
          ASSERT_TRUE(index[1] == index[0] || (index[1] == index[0] + 1 && weight[1] > 0));
          ASSERT_TRUE(weight[0] > 0 && weight[1] >= 0);
          ASSERT_NEAR(weight[0] + weight[1], kWeightOne, 1);
        }
      }
    }
  }
}

// If these needed the division, results would stay right and only be slow.
TEST(NormalizeTest, UsualConstantsNeedNoDivision) {
  for (const auto& [mean, deviation] : {std::pair{0.0f, 1.0f},
                                        {0.485f, 0.229f},
                                        {0.456f, 0.224f},
                                        {0.406f, 0.225f},
                                        {0.5f, 0.5f}}) {
    const ChannelNormalizer channel = {MakeScale(255, true), mean, MakeScale(deviation, true)};
    for (int value = 0; value < 256; ++value) {
      const auto x = static_cast<float>(value);
      ASSERT_EQ(NormalizeByFma(x, channel), (x / 255 - mean) / deviation);
    }
  }
}

}  // namespace
}  // namespace twincv::internal
