#include "tests/support/warps.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "common/errors.h"

namespace twincv::test {
namespace {

double Fraction(Random& random, int32_t lowest, int32_t highest) {
  return random.Between(lowest * 1000, highest * 1000) / 1000.0;
}

// Awkward pitches, with these values.
TestImage Filled(Random& random, Size size, PixelFormat format, const std::vector<float>& values) {
  TestImage image = TestImage::Noise(random, size, format, DataType::kF32);
  TestImage::Plane& plane = image.planes[0];
  const size_t row = values.size() / size.height;
  for (int64_t y = 0; y < size.height; ++y)
    std::memcpy(&plane.block[plane.top + y * plane.pitch], &values[y * row], row * sizeof(float));
  return image;
}

void AddMap(Random& random, Size source, Size output, bool paired, TestPositions& positions) {
  const Size size = random.OneIn(2)   ? output
                    : random.OneIn(2) ? Size{random.Between(1, 5), random.Between(1, 5)}
                                      : random.AnySize();
  const Affine smooth = AnyAffine(random, source, size);
  const int hostility = random.Pick({0, 0, 3, 50});
  const bool scattered = random.OneIn(4);
  std::vector<float> values[2];
  for (int32_t i = 0; i < 2 * size.width * size.height; ++i) {
    const double* row = &smooth.m[i % 2 == 0 ? 0 : 3];
    const int32_t side = i % 2 == 0 ? source.width : source.height;
    const int32_t y = i / 2 / size.width;
    double value = scattered ? random.Between(-12, 4 * side + 12) / 4.0
                             : row[0] * (i / 2 % size.width) + row[1] * y + row[2];
    if (positions.style.kind != MapKind::kAbsolute)
      value =
          (2 * value / side - 1) * (positions.style.kind == MapKind::kRelativeNormalized ? 0.2 : 1);
    values[paired ? 0 : i % 2].push_back(hostility > 0 && random.OneIn(hostility)
                                             ? HostileFloat(random)
                                             : static_cast<float>(value));
  }
  positions.maps.push_back(
      Filled(random, size, paired ? PixelFormat::kGrayAlpha : PixelFormat::kGray, values[0]));
  if (!paired) positions.y_maps.push_back(Filled(random, size, PixelFormat::kGray, values[1]));
}

template <typename Function>
Status WithMaps(Device& device, const TestPositions& positions, const Function& function) {
  const std::vector<ImageView> x = UploadAll(device, positions.maps);
  const std::vector<ImageView> y = UploadAll(device, positions.y_maps);
  Maps maps = positions.style;
  maps.x = x;
  maps.y = y;
  return function(maps);
}

}  // namespace

float HostileFloat(Random& random) {
  using Limits = std::numeric_limits<float>;
  const float value =
      random.Pick({Limits::quiet_NaN(), Limits::infinity(), Limits::max(), Limits::denorm_min(),
                   0.0f, 1e-10f, 0.5f, 1.0f, 32768.0f, 4194303.5f, 4194304.0f, 4194305.0f,
                   12582912.0f, 2147483648.0f, 4294967296.0f, 1e20f});
  return random.OneIn(2) ? value : -value;
}

TestImage PairedMap(Size size, const std::vector<float>& values) {
  return TestImage::Dense(size, PixelFormat::kGrayAlpha, BytesOf(values), DataType::kF32);
}

Affine AnyAffine(Random& random, Size source, Size output) {
  if (random.OneIn(4)) {  // Ties, and whole positions.
    return {{random.Pick({1.0, 0.5, -1.0}), 0, random.Between(-6, 2 * source.width) / 2.0, 0,
             random.Pick({1.0, 0.25}), random.Between(-6, 6) / 2.0}};
  }
  const double scale = random.Pick({0.3, 0.9, 1.5, 30.0});
  const double shear = random.OneIn(3) ? 0 : Fraction(random, -1, 1);
  const double along = random.Pick({1.0, -1.0, 0.01});
  Affine affine = {{scale * along * source.width / output.width,
                    scale * shear * source.width / output.height, 0,
                    -scale * shear * source.height / output.width,
                    scale * along * source.height / output.height, 0}};
  double* m = affine.m;
  m[2] = (source.width - m[0] * output.width - m[1] * output.height) / 2 + Fraction(random, -2, 2);
  m[5] = (source.height - m[3] * output.width - m[4] * output.height) / 2 + Fraction(random, -2, 2);
  if (random.OneIn(30)) m[random.Pick({2, 5})] = random.Pick({1e7, -1e30});
  return affine;
}

Interpolation AnyWarpFilter(Random& random) {
  using enum Interpolation;
  return random.Pick({kNearest, kLinear, kLinear, kCubic, kCatmullRom, kLanczos4});
}

TestPositions TestPositions::Any(Random& random, const std::vector<TestImage>& sources,
                                 const std::vector<Size>& outputs) {
  using enum Interpolation;
  TestPositions positions;
  const int kind = random.Between(0, 3);
  positions.inverse = !random.OneIn(4);
  positions.style = {{},
                     {},
                     static_cast<MapKind>(random.Between(0, 2)),
                     random.Pick({kNearest, kLinear, kCubic, kCatmullRom}),
                     random.OneIn(2)};
  const size_t count = random.OneIn(3) ? 1 : sources.size();
  for (size_t i = 0; i < count; ++i) {
    if (kind >= 2) {
      AddMap(random, sources[i].size, outputs[i], kind == 2, positions);
      continue;
    }
    const Affine affine = AnyAffine(random, sources[i].size, outputs[i]);
    const double* m = affine.m;
    // The last has a column where w is 0.
    const double tilt =
        std::fabs(m[2] + m[5]) > 1e6 ? 0 : random.Pick({0.0, 0.00113, -0.0107, -0.125});
    if (kind == 0) positions.affines.push_back(affine);
    if (kind == 1)
      positions.homographies.push_back(
          {{m[0], m[1], m[2] + 1e-3, m[3], m[4], m[5], tilt, tilt == -0.125 ? 0 : tilt / 3, 1}});
  }
  return positions;
}

TestPositions TestPositions::Gentle(Random& random, Size source, Size output) {
  using enum Interpolation;
  TestPositions positions;
  positions.inverse = true;
  const int kind = random.Between(0, 2);
  if (kind == 2) {
    positions.style = {{},
                       {},
                       MapKind::kRelativeNormalized,
                       random.Pick({kNearest, kLinear, kCubic}),
                       random.OneIn(2)};
    const Size size = {random.Pick({1, 4, 40}), random.Between(1, 1 + output.height / 32)};
    const double reach = random.Pick({0.01, 0.05, 0.3});
    std::vector<float> values(static_cast<size_t>(2) * size.width * size.height);
    for (float& value : values) value = static_cast<float>(reach * Fraction(random, -1, 1));
    if (random.OneIn(4)) values.back() = HostileFloat(random);
    positions.maps.push_back(Filled(random, size, PixelFormat::kGrayAlpha, values));
    return positions;
  }
  const double angle = random.Pick({0.0, 0.785, 1.571, Fraction(random, -3, 3)});
  const double scale = random.Pick({0.2, 1.0, 1.0, 1.03});
  const double c = scale * std::cos(angle);
  const double s = scale * std::sin(angle);
  const double shift = random.Pick({0.0, 0.5, 0.37, -60.0, 3e6, 1e7});
  const double x = (source.width - c * output.width - s * output.height) / 2 + shift;
  const double y = (source.height + s * output.width - c * output.height) / 2;
  if (kind == 0) positions.affines.push_back({{c, s, x, -s, c, y}});
  // A homography means the same at any scale.
  const double k = random.Pick({1.0, 1.0, -3.0, 1e-20, 1e-37, 1e20});
  const double tilt = random.Pick({0.0, 3e-4, 1e-30});
  if (kind == 1)
    positions.homographies.push_back(
        {{k * c, k * s, k * x, -k * s, k * c, k * y, k * tilt, k * tilt, k * 1.1}});
  return positions;
}

TestPositions TestPositions::Shift(Random& random, Size source) {
  const auto by = [&](int32_t side) -> double {
    const int32_t reach = random.Pick({0, 3, 3, side / 2, side + 1});
    return random.Between(-reach, reach);
  };
  Affine affine = {{1, 0, by(source.width), 0, 1, by(source.height)}};
  if (random.OneIn(4)) affine.m[random.Between(0, 5)] += 0.25;
  return {.affines = {affine}, .inverse = random.OneIn(2)};
}

Status TestPositions::Warp(Device& device, const ImageBatch& from, const MutableImageBatch& to,
                           const RemapOptions& options) const {
  const WarpOptions warp = {options.interpolation, options.border, options.border_value, inverse};
  if (!affines.empty()) return WarpAffine(device.context(), from, to, affines, warp);
  if (!homographies.empty()) return WarpPerspective(device.context(), from, to, homographies, warp);
  return WithMaps(device, *this,
                  [&](const Maps& all) { return Remap(device.context(), from, to, all, options); });
}

Status TestPositions::Warp(Device& device, const Preprocess& plan, const ImageBatch& from,
                           const TensorView& to, Border border) const {
  if (!affines.empty())
    return plan.WarpAffine(device.context(), from, affines, to, {border, inverse});
  if (!homographies.empty())
    return plan.WarpPerspective(device.context(), from, homographies, to, {border, inverse});
  return WithMaps(device, *this, [&](const Maps& all) {
    return plan.Remap(device.context(), from, all, to, border);
  });
}

std::string TestPositions::Description() const {
  if (maps.empty()) return affines.empty() ? "perspective" : "affine";
  return internal::Concat(maps[0].size, ' ', style.kind, " map, read ", style.interpolation);
}

Bytes Warped(Device& device, const TestImage& source, Size size, const TestPositions& positions,
             const RemapOptions& options, uint8_t old) {
  const TestImage before = TestImage::Dense(
      size, source.format, Bytes(ImageBytes(size, source.format, source.type), old), source.type);
  const MutableImageView destination = before.Upload(device);
  Require(positions.Warp(device, source.Upload(device), destination, options));
  Bytes after = before.Download(device, destination);
  device.FreeAll();
  return after;
}

}  // namespace twincv::test
