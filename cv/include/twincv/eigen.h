// Makes and combines matrices for warps. This header needs Eigen, so twincv.h leaves it out.

#ifndef TWINCV_EIGEN_H_
#define TWINCV_EIGEN_H_

#include <Eigen/Geometry>
#include <Eigen/LU>

#include <array>
#include <cmath>
#include <string>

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

// The first three points as homogeneous columns.
inline Eigen::Matrix3d Columns(const Eigen::Vector2d* points) {
  Eigen::Matrix3d columns;
  for (int i = 0; i < 3; ++i) columns.col(i) = points[i].homogeneous();
  return columns;
}

inline bool AreInLine(const Eigen::Vector2d& a, const Eigen::Vector2d& b,
                      const Eigen::Vector2d& c) {
  const Eigen::Vector2d u = b - a;
  const Eigen::Vector2d v = c - a;
  return !(std::abs(u.x() * v.y() - u.y() * v.x()) > 1e-9 * u.norm() * v.norm());
}

template <size_t kCount>
Status CheckSpread(const char* name, const std::array<Eigen::Vector2d, kCount>& points) {
  for (size_t i = 0; i < kCount; ++i) {
    if (AreInLine(points[i], points[(i + 1) % kCount], points[(i + 2) % kCount])) {
      return {StatusCode::kInvalidArgument,
              std::string(name) + " has three points in a line, or one that is not finite"};
    }
  }
  return {};
}

}  // namespace eigen_detail

// Turns anticlockwise, as the image is seen, and scales: cv2.getRotationMatrix2D. Quarter turns are
// exact.
inline Affine Rotation(const Eigen::Vector2d& center, double degrees, double scale = 1) {
  const double radians = degrees * static_cast<double>(EIGEN_PI) / 180;
  Eigen::Vector2d turn(std::cos(radians), std::sin(radians));
  if (std::fmod(degrees, 90) == 0) turn = turn.array().round();
  const double a = scale * turn.x();
  const double b = scale * turn.y();
  return {
      {a, b, (1 - a) * center.x() - b * center.y(), -b, a, b * center.x() + (1 - a) * center.y()}};
}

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

// These two take each of `from` to its partner in `to`.
inline Result<Affine> AffineFromPoints(const std::array<Eigen::Vector2d, 3>& from,
                                       const std::array<Eigen::Vector2d, 3>& to) {
  for (const Status& status :
       {eigen_detail::CheckSpread("from", from), eigen_detail::CheckSpread("to", to)}) {
    if (!status.ok()) return status;
  }
  return ToAffine(eigen_detail::Columns(to.data()) * eigen_detail::Columns(from.data()).inverse());
}

inline Result<Homography> HomographyFromPoints(const std::array<Eigen::Vector2d, 4>& from,
                                               const std::array<Eigen::Vector2d, 4>& to) {
  for (const Status& status :
       {eigen_detail::CheckSpread("from", from), eigen_detail::CheckSpread("to", to)}) {
    if (!status.ok()) return status;
  }
  // From the three axes and (1, 1, 1) to four points.
  const auto basis = [](const std::array<Eigen::Vector2d, 4>& points) -> Eigen::Matrix3d {
    const Eigen::Matrix3d columns = eigen_detail::Columns(points.data());
    const Eigen::Vector3d last = points[3].homogeneous();
    return columns * columns.partialPivLu().solve(last).asDiagonal();
  };
  const Eigen::Matrix3d matrix = basis(to) * basis(from).inverse();
  return ToHomography(matrix(2, 2) != 0 ? Eigen::Matrix3d(matrix / matrix(2, 2)) : matrix);
}

// The turn, scale and shift that bring two or more landmarks closest to their partners, by least
// squares. It never mirrors. Face alignment does this with five.
inline Result<Affine> SimilarityFromLandmarks(Span<const Eigen::Vector2d> from,
                                              Span<const Eigen::Vector2d> to) {
  if (from.size() != to.size() || from.size() < 2) {
    return Status(StatusCode::kInvalidArgument,
                  "from has " + std::to_string(from.size()) + " landmarks and to has " +
                      std::to_string(to.size()) + "; expected equal counts of 2 or more");
  }
  const auto columns = [](Span<const Eigen::Vector2d> points) {
    return Eigen::Map<const Eigen::Matrix2Xd>(points[0].data(), 2,
                                              static_cast<Eigen::Index>(points.size()));
  };
  // In the plane, the best turn and scale are one complex factor a + ib.
  const Eigen::Vector2d from_mean = columns(from).rowwise().mean();
  const Eigen::Vector2d to_mean = columns(to).rowwise().mean();
  const Eigen::Matrix2Xd centered = columns(from).colwise() - from_mean;
  const Eigen::Matrix2d moments =
      (columns(to).colwise() - to_mean).lazyProduct(centered.transpose()) / centered.squaredNorm();
  const double a = moments.trace();
  const double b = moments(1, 0) - moments(0, 1);
  Eigen::Matrix3d matrix;
  matrix << a, -b, 0, b, a, 0, 0, 0, 1;
  matrix.topRightCorner<2, 1>() = to_mean - matrix.topLeftCorner<2, 2>() * from_mean;
  return eigen_detail::Regular<Affine>(matrix, "the landmarks coincide, or are not finite");
}

}  // namespace twincv

#endif  // TWINCV_EIGEN_H_
