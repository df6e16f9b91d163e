// Seeded warps: matrices and maps, from gentle to hostile.

#ifndef TWINCV_TESTS_SUPPORT_WARPS_H_
#define TWINCV_TESTS_SUPPORT_WARPS_H_

#include <string>
#include <vector>

#include "tests/support/cases.h"

namespace twincv::test {

// NaN, an infinity, or a number at which something might overflow.
float HostileFloat(Random& random);

// x and y in turn, row by row.
TestImage PairedMap(Size size, const std::vector<float>& values);

// Where each image of a call is sampled.
struct TestPositions {
  // One of these three has an entry for all images, or one for each.
  std::vector<Affine> affines = {};
  std::vector<Homography> homographies = {};
  std::vector<TestImage> maps = {};
  std::vector<TestImage> y_maps = {};
  bool inverse = false;
  Maps style = {};  // Its images are ignored.

  static TestPositions Any(Random& random, const std::vector<TestImage>& sources,
                           const std::vector<Size>& outputs);
  // A turn, a mild keystone or a coarse map, which keeps about the source's scale.
  static TestPositions Gentle(Random& random, Size source, Size output);
  // Mostly a move by whole pixels, which may leave the source; now and then, nearly that.
  static TestPositions Shift(Random& random, Size source);

  Status Warp(Device& device, const ImageBatch& from, const MutableImageBatch& to,
              const RemapOptions& options) const;
  Status Warp(Device& device, const Preprocess& plan, const ImageBatch& from, const TensorView& to,
              Border border) const;
  std::string Description() const;
};

// From the output to the source, mostly over it.
Affine AnyAffine(Random& random, Size source, Size output);

Interpolation AnyWarpFilter(Random& random);

// A dense image, over one that is full of `old`.
Bytes Warped(Device& device, const TestImage& source, Size size, const TestPositions& positions,
             const RemapOptions& options = {}, uint8_t old = 0);

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_WARPS_H_
