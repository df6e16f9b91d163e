// Colour conversion: known values, and every input against float64.

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "common/errors.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/values.h"

namespace twincv::test {
namespace {

using enum PixelFormat;
using enum YuvMatrix;
using enum YuvRange;

constexpr YuvEncoding kEncodings[] = {{kBt601, kLimited}, {kBt601, kFull},     {kBt709, kLimited},
                                      {kBt709, kFull},    {kBt2020, kLimited}, {kBt2020, kFull}};

// From the standards, with R, G and B from 0 to 1.
struct Exact {
  Exact(YuvEncoding encoding, int bits)
      : red(encoding.matrix == kBt601   ? 0.299
            : encoding.matrix == kBt709 ? 0.2126
                                        : 0.2627),
        blue(encoding.matrix == kBt601   ? 0.114
             : encoding.matrix == kBt709 ? 0.0722
                                         : 0.0593),
        zero(1 << (bits - 1)),
        black(encoding.range == kFull ? 0 : 16 << (bits - 8)),
        luma(encoding.range == kFull ? (1 << bits) - 1 : 219 << (bits - 8)),
        chroma(encoding.range == kFull ? (1 << bits) - 1 : 224 << (bits - 8)) {}

  std::array<double, 3> ToRgb(double y, double u, double v) const {
    y = std::max(y - black, 0.0) / luma;
    const double r = y + 2 * (1 - red) * (v - zero) / chroma;
    const double b = y + 2 * (1 - blue) * (u - zero) / chroma;
    return {r, (y - red * r - blue * b) / (1 - red - blue), b};
  }

  std::array<double, 3> ToYuv(double r, double g, double b) const {
    const double y = red * r + (1 - red - blue) * g + blue * b;
    return {black + luma * y, zero + chroma * (b - y) / (2 * (1 - blue)),
            zero + chroma * (r - y) / (2 * (1 - red))};
  }

  double red, blue, zero, black, luma, chroma;
};

constexpr int32_t kAll = 1 << 24;

// Pixel i has the luma i % 256, the U i / 256 % 256 and the V i / 65536.
TestImage EveryYuv(YuvEncoding encoding) {
  Bytes bytes(size_t{2} * kAll);
  for (size_t i = 0; i < kAll; ++i) {
    bytes[2 * i] = i;
    bytes[2 * i + 1] = i % 2 == 0 ? i >> 8 : i >> 16;
  }
  TestImage image = TestImage::Dense({4096, 4096}, kYuyv, bytes);
  image.yuv = encoding;
  return image;
}

// Each colour fills a block of a row of one pixel's height, and so has its own chroma.
TestImage ColorsWithBlue(int first_blue, int blues) {
  Bytes bytes;
  for (int i = first_blue << 16; i < (first_blue + blues) << 16; ++i) {
    for (int k = 0; k < 6; ++k) bytes.push_back(i >> (k % 3 * 8));
  }
  return TestImage::Dense({blues << 17, 1}, kRgb, bytes);
}

TEST(ColorAccuracyTest, EveryYuvIsWithinOneOfFloat64) {
  Device cpu(Context::Cpu());
  for (const YuvEncoding encoding : kEncodings) {
    const Bytes rgb = Converted(cpu, EveryYuv(encoding), kRgb);
    const Exact exact(encoding, 8);
    double worst = 0;
    for (int32_t i = 0; i < kAll; ++i) {
      const auto wanted = exact.ToRgb(i & 255, i >> 8 & 255, i >> 16);
      for (int c = 0; c < 3; ++c)
        worst = std::max(worst, std::abs(rgb[3 * i + c] - std::clamp(255 * wanted[c], 0.0, 255.0)));
    }
    EXPECT_LT(worst, encoding == YuvEncoding() ? 1 : 0.501)
        << Name(encoding.matrix) << Name(encoding.range);
    cpu.FreeAll();
  }
}

TEST(ColorAccuracyTest, EveryRgbIsWithinOneOfFloat64) {
  Device cpu(Context::Cpu());
  for (int blue = 0; blue < 256; blue += 8) {
    const TestImage colors = ColorsWithBlue(blue, 8);
    for (const YuvEncoding encoding : kEncodings) {
      const Bytes yuv = Converted(cpu, colors, kNv12, DataType::kU8, encoding);
      const Exact exact(encoding, 8);
      const int32_t width = colors.size.width;
      double worst = 0;
      for (int32_t i = 0; i < width / 2; ++i) {
        const auto wanted =
            exact.ToYuv((i & 255) / 255.0, (i >> 8 & 255) / 255.0, (blue + (i >> 16)) / 255.0);
        const uint8_t got[3] = {yuv[2 * i], yuv[width + 2 * i], yuv[width + 2 * i + 1]};
        for (int c = 0; c < 3; ++c)
          worst = std::max(worst, std::abs(got[c] - std::min(wanted[c], 255.0)));
      }
      ASSERT_LT(worst, encoding == YuvEncoding() ? 1 : 0.501)
          << Name(encoding.matrix) << Name(encoding.range);
      cpu.FreeAll();
    }
  }
}

TEST(ColorAccuracyTest, P010IsWithinOneOfFloat64) {
  Device cpu(Context::Cpu());
  Random random(0);
  constexpr int32_t kWidth = 1 << 18;
  Bytes bytes(4 * kWidth);
  for (uint8_t& byte : bytes) byte = random.Between(0, 255);
  const auto code = [&](int32_t index) {
    return std::floor(ValueAt(&bytes[2 * index], DataType::kU16) / 64);
  };
  for (const YuvEncoding encoding : kEncodings) {
    for (const DataType type : {DataType::kU8, DataType::kU16}) {
      TestImage frame = TestImage::Dense({kWidth, 1}, kP010, bytes, DataType::kU16);
      frame.yuv = encoding;
      const Bytes rgb = Converted(cpu, frame, kRgb, type);
      const double white = type == DataType::kU8 ? 255 : 65535;
      for (int32_t x = 0; x < kWidth; ++x) {
        const auto wanted =
            Exact(encoding, 10).ToRgb(code(x), code(kWidth + x / 2 * 2), code(kWidth + (x | 1)));
        for (int c = 0; c < 3; ++c)
          ASSERT_NEAR(ValueAt(&rgb[(3 * x + c) * SizeOf(type)], type),
                      white * std::clamp(wanted[c], 0.0, 1.0), 0.8);
      }
    }
  }
}

class ColorTest : public BackendTest {
 protected:
  Bytes ToRgb(Size size, PixelFormat format, const Bytes& bytes, YuvEncoding encoding = {}) {
    TestImage image = TestImage::Dense(size, format, bytes);
    image.yuv = encoding;
    return Converted(device(), image, kRgb);
  }
};
INSTANTIATE_FOR_BACKENDS(ColorTest, AllBackends());

TEST_P(ColorTest, LargeImagesOfEveryInputGiveTheSameBytes) {
  const auto hashes_on = [](Device& on) {
    std::vector<size_t> hashes;
    for (const auto& [source, to] : {std::pair{EveryYuv({}), kBgr},
                                     {ColorsWithBlue(248, 8), kGray},
                                     {ColorsWithBlue(0, 8), kI420}}) {
      const Bytes bytes = Converted(on, source, to);
      hashes.push_back(std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    }
    return hashes;
  };
  Device cpu(Context::Cpu());
  static const std::vector<size_t> kOnCpu = hashes_on(cpu);
  EXPECT_EQ(hashes_on(device()), kOnCpu);
}

TEST_P(ColorTest, EachLayoutFindsItsChroma) {
  const Bytes red_and_black = {254, 0, 0, 179, 0, 0};
  EXPECT_EQ(ToRgb({2, 1}, kNv12, {81, 16, 90, 240}), red_and_black);
  EXPECT_EQ(ToRgb({2, 1}, kNv21, {81, 16, 240, 90}), red_and_black);
  EXPECT_EQ(ToRgb({2, 1}, kI420, {81, 16, 90, 240}), red_and_black);
  EXPECT_EQ(ToRgb({2, 1}, kYv12, {81, 16, 240, 90}), red_and_black);
  EXPECT_EQ(ToRgb({2, 1}, kYuyv, {81, 90, 16, 240}), red_and_black);
  EXPECT_EQ(ToRgb({2, 1}, kUyvy, {90, 81, 240, 16}), red_and_black);
}

TEST_P(ColorTest, FullRangeBt709) {
  EXPECT_EQ(ToRgb({1, 1}, kNv12, {54, 99, 255}, {kBt709, kFull}), Bytes({254, 0, 0}));
}

TEST_P(ColorTest, TheLastPixelOfAnOddSideHasItsChroma) {
  EXPECT_EQ(ToRgb({3, 1}, kUyvy, {128, 16, 128, 235, 90, 81, 240, 7}),
            Bytes({0, 0, 0, 255, 255, 255, 254, 0, 0}));
  Bytes i420(9, 81);
  i420.insert(i420.end(), {128, 128, 128, 90, 128, 128, 128, 240});
  const Bytes rgb = ToRgb({3, 3}, kI420, i420);
  EXPECT_EQ(Bytes(rgb.end() - 6, rgb.end()), Bytes({76, 76, 76, 254, 0, 0}));
  EXPECT_EQ(Converted(device(), TestImage::Dense({3, 3}, kRgb, rgb), kI420), i420);
}

TEST_P(ColorTest, ChromaIsTheMeanOrTheTopLeft) {
  const TestImage image = TestImage::Dense({2, 2}, kRgb, {0, 0, 200, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  const auto u = [&](ChromaSampling chroma) {
    return Converted(device(), image, kNv12, DataType::kU8, {kBt601, kFull}, {chroma})[4];
  };
  EXPECT_EQ(u(ChromaSampling::kMean), 153);
  EXPECT_EQ(u(ChromaSampling::kTopLeft), 228);
}

TEST_P(ColorTest, AlphaIsKeptOrOpaque) {
  EXPECT_EQ(Converted(device(), TestImage::Dense({1, 1}, kRgba, {1, 2, 3, 4}), kBgra),
            Bytes({3, 2, 1, 4}));
  EXPECT_EQ(Converted(device(), TestImage::Dense({1, 1}, kRgb, {1, 2, 3}), kBgra),
            Bytes({3, 2, 1, 255}));
  EXPECT_EQ(Converted(device(), TestImage::Dense({1, 1}, kGrayAlpha, {7, 9}), kRgba),
            Bytes({7, 7, 7, 9}));
  const Bytes floats = Converted(
      device(), TestImage::Dense({1, 1}, kGray, Bytes(4), DataType::kF32), kRgba, DataType::kF32);
  EXPECT_EQ(ValueAt(&floats[12], DataType::kF32), 1);
}

TEST_P(ColorTest, WhatCannotBeConvertedIsNamed) {
  const auto message = [&](const TestImage& from, const TestImage& to) {
    return ConvertColor(context(), from.Upload(device()), to.Upload(device())).message();
  };
  const auto blank = [](PixelFormat format, DataType type = DataType::kU8) {
    return TestImage::Blank({2, 2}, format, type);
  };
  EXPECT_TRUE(message(blank(kRgb), blank(kYuyv)).starts_with("destinations[0].format is yuyv"));
  EXPECT_TRUE(message(blank(kI420), blank(kNv12)).starts_with("sources[0] is i420 of uint8"));
  EXPECT_TRUE(message(blank(kRgb), blank(kBgr, DataType::kF32))
                  .starts_with("destinations[0].type is float32"));
  EXPECT_TRUE(
      message(blank(kNv12, DataType::kU16), blank(kRgb)).starts_with("sources[0].type is uint16"));
  EXPECT_TRUE(message(blank(kRgb), TestImage::Blank({2, 3}, kBgr))
                  .starts_with("destinations[0].size is 2x3"));
}

}  // namespace
}  // namespace twincv::test
