// Makes and combines matrices for warps. This header needs Eigen, so twincv.h leaves it out.

#ifndef TWINCV_EIGEN_H_
#define TWINCV_EIGEN_H_

#include <Eigen/Geometry>
#include <Eigen/LU>

#include <array>
#include <cmath>
#include <vector>

#include "twincv/matrices.h"
#include "twincv/status.h"
#include "twincv/transforms.h"
#include "twincv/types.h"

namespace twincv {

inline Eigen::Matrix3d ToEigen(const Homography& homography) {
  return Eigen::Map<const Eigen::Matrix3d>(homography.m).transpose();
}

inline Eigen::Matrix3d ToEigen(const Affine& affine) {
  const double* m = affine.m;
  return ToEigen(Homography{{m[0], m[1], m[2], m[3], m[4], m[5], 0, 0, 1}});
}

inline Homography ToHomography(const Eigen::Matrix3d& matrix) {
  Homography homography;
  Eigen::Map<Eigen::Matrix3d>(homography.m) = matrix.transpose();
  return homography;
}

// Drops the last row.
inline Affine ToAffine(const Eigen::Matrix3d& m) {
  return {{m(0, 0), m(0, 1), m(0, 2), m(1, 0), m(1, 1), m(1, 2)}};
}

namespace eigen_detail {

// Affine or Homography, or an error if the matrix is singular or not finite.
template <typename Matrix>
Result<Matrix> Regular(const Eigen::Matrix3d& m, const char* problem) {
  const Eigen::Matrix3d a = m.cwiseAbs();
  double magnitude = 0;  // Of the determinant's terms.
  for (int i = 0; i < 3; ++i)
    magnitude +=
        a(0, i) * (a(1, (i + 1) % 3) * a(2, (i + 2) % 3) + a(1, (i + 2) % 3) * a(2, (i + 1) % 3));
  if (!m.allFinite() || !(std::abs(m.determinant()) > 1e-12 * magnitude))
    return Status(StatusCode::kInvalidArgument, problem);
  if constexpr (std::is_same_v<Matrix, Affine>) {
    return ToAffine(m);
  } else {
    return ToHomography(m);
  }
}

inline std::vector<PrecisePoint> ToPoints(Span<const Eigen::Vector2d> vectors) {
  std::vector<PrecisePoint> points;
  for (const Eigen::Vector2d& each : vectors) points.push_back({each.x(), each.y()});
  return points;
}

}  // namespace eigen_detail

// For Affine and Homography.
template <typename Matrix>
Result<Matrix> Inverse(const Matrix& matrix) {
  constexpr const char* kProblem = "the matrix is singular or not finite";
  Result<Matrix> given = eigen_detail::Regular<Matrix>(ToEigen(matrix), kProblem);
  return given.ok() ? eigen_detail::Regular<Matrix>(ToEigen(matrix).inverse(), kProblem) : given;
}

// Applies `first`, then `second`. The result is an Affine if both are, and otherwise a Homography.
template <typename First, typename Second>
auto Compose(const First& first, const Second& second) {
  const Eigen::Matrix3d product = ToEigen(second) * ToEigen(first);
  if constexpr (std::is_same_v<First, Affine> && std::is_same_v<Second, Affine>) {
    return ToAffine(product);
  } else {
    return ToHomography(product);
  }
}

// The rest are RotationMatrix, FitAffine, FitHomography and FitSimilarity.
inline Affine Rotation(const Eigen::Vector2d& center, double degrees, double scale = 1) {
  return RotationMatrix({center.x(), center.y()}, degrees, scale);
}

inline Result<Affine> AffineFromPoints(const std::array<Eigen::Vector2d, 3>& from,
                                       const std::array<Eigen::Vector2d, 3>& to) {
  return FitAffine(eigen_detail::ToPoints(from), eigen_detail::ToPoints(to));
}

inline Result<Homography> HomographyFromPoints(const std::array<Eigen::Vector2d, 4>& from,
                                               const std::array<Eigen::Vector2d, 4>& to) {
  return FitHomography(eigen_detail::ToPoints(from), eigen_detail::ToPoints(to));
}

inline Result<Affine> SimilarityFromLandmarks(Span<const Eigen::Vector2d> from,
                                              Span<const Eigen::Vector2d> to) {
  return FitSimilarity(eigen_detail::ToPoints(from), eigen_detail::ToPoints(to));
}

}  // namespace twincv

#endif  // TWINCV_EIGEN_H_
