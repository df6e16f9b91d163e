#include "twincv/matrices.h"

#include <algorithm>
#include <cmath>

#include "cv/lists.h"

namespace twincv {
namespace {

using namespace internal;  // NOLINT(google-build-using-namespace)

auto IndexInto(Span<const PrecisePoint> points) {
  return [points](int32_t i) { return points[i]; };
}

template <int kCount>
Result<Homography> FitExactly(Span<const PrecisePoint> from, Span<const PrecisePoint> to) {
  return Guard([&]() -> Result<Homography> {
    for (const auto& [name, points] : {std::pair("from", from), std::pair("to", to)}) {
      if (points.size() != kCount || points.data() == nullptr)
        return Invalid(name, " has ", points.size(), " points; expected ", kCount);
      if (const Turns turns = CountTurns<kCount>(IndexInto(points));
          turns.left + turns.right < kCount)
        return Invalid(name, " has three points in a line, or one that is not finite");
    }
    return FitThrough<kCount>(IndexInto(from), IndexInto(to));
  });
}

// `call` has all but its matrices.
template <typename Matrix>
Status Run(ContextState& state, const char* name, FitCall& call, Span<Matrix> matrices) {
  TWINCV_RETURN_IF_ERROR(CheckRange("the number of shapes", call.count, 0, kMaxBatch));
  if (std::ssize(matrices) != call.count)
    return Invalid("matrices has ", matrices.size(), " entries; expected ", call.count, ", as ",
                   name, " has");
  state.regions.clear();
  TWINCV_RETURN_IF_ERROR(AddList(state, name, call.shapes, call.count * call.pitch, true));
  TWINCV_RETURN_IF_ERROR(AddList(state, "matrices", matrices.data(), call.count, true));
  TWINCV_RETURN_IF_ERROR(CheckAllApart(state.regions));
  call.matrices = matrices.data();
  return call.count == 0 ? Status() : state.backend->FitMatrices(call);
}

template <typename Shape, typename Matrix>
Status FitShapes(Context& context, const char* name, FitCall::Kind kind, Span<const Shape> shapes,
                 Size crop, Span<Matrix> matrices) {
  return ContextState::Enter(context, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(CheckSize({"the crop's size"}, crop));
    const auto width = static_cast<float>(crop.width);
    const auto height = static_cast<float>(crop.height);
    FitCall call = {kind,
                    reinterpret_cast<const float*>(shapes.data()),
                    std::ssize(shapes),
                    sizeof(Shape) / sizeof(float),
                    2,
                    4,
                    crop,
                    {{0, 0}, {width, 0}, {width, height}, {0, height}},
                    nullptr};
    return Run(state, name, call, matrices);
  });
}

}  // namespace

Affine RotationMatrix(PrecisePoint center, double degrees, double scale) {
  return WithDefaultFloatMode([&] {
    const double radians = degrees * kPi / 180;
    PrecisePoint turn = {std::cos(radians), std::sin(radians)};
    if (std::fmod(degrees, 90) == 0) turn = {std::round(turn.x), std::round(turn.y)};
    const double a = scale * turn.x;
    const double b = scale * turn.y;
    return Affine{
        {a, b, (1 - a) * center.x - b * center.y, -b, a, b * center.x + (1 - a) * center.y}};
  });
}

Result<Affine> FitAffine(Span<const PrecisePoint> from, Span<const PrecisePoint> to) {
  const Result<Homography> fit = FitExactly<3>(from, to);
  TWINCV_RETURN_IF_ERROR(fit.status());
  Affine affine;
  std::copy_n(fit->m, std::size(affine.m), affine.m);
  return affine;
}

Result<Homography> FitHomography(Span<const PrecisePoint> from, Span<const PrecisePoint> to) {
  return FitExactly<4>(from, to);
}

Result<Affine> FitSimilarity(Span<const PrecisePoint> from, Span<const PrecisePoint> to) {
  return Guard([&]() -> Result<Affine> {
    if (from.size() != to.size() || from.size() < 2 || from.size() > INT32_MAX)
      return Invalid("from has ", from.size(), " landmarks and to has ", to.size(),
                     "; expected equal counts of 2 or more");
    TWINCV_RETURN_IF_ERROR(CheckList("from", from.data(), true));
    TWINCV_RETURN_IF_ERROR(CheckList("to", to.data(), true));
    const Affine fit =
        FitSimilarityTo(static_cast<int32_t>(from.size()), IndexInto(from), IndexInto(to));
    if (Locator locator; !LowerMatrix(fit, false, locator))
      return Invalid("the landmarks coincide, or are not finite");
    return fit;
  });
}

Status FitRotatedBoxes(Context& context, Span<const RotatedBox> boxes, Size crop,
                       Span<Affine> matrices) {
  return FitShapes(context, "boxes", FitCall::Kind::kRotatedBoxes, boxes, crop, matrices);
}

Status FitQuads(Context& context, Span<const Quad> quads, Size crop, Span<Homography> matrices) {
  return FitShapes(context, "quads", FitCall::Kind::kQuads, quads, crop, matrices);
}

Status FitLandmarks(Context& context, const Landmarks& landmarks, Span<const Point> places,
                    Span<Affine> matrices) {
  return ContextState::Enter(context, [&](ContextState& state) -> Status {
    const auto [data, count, points, values] = landmarks;
    TWINCV_RETURN_IF_ERROR(CheckRange("landmarks.points", points, 2, kMaxLandmarks));
    TWINCV_RETURN_IF_ERROR(CheckRange("landmarks.point_values", values, 2, 4));
    if (std::ssize(places) != points || places.data() == nullptr)
      return Invalid("places has ", places.size(), " points; expected one for each of ", points,
                     " landmarks");
    const auto place = [&](int32_t i) { return PrecisePoint{places[i].x, places[i].y}; };
    if (Locator locator; !LowerMatrix(FitSimilarityTo(points, place, place), false, locator))
      return Invalid("the places coincide, or are not finite");
    FitCall call = {
        FitCall::Kind::kLandmarks, data, count, points * values, values, points, {}, {}, nullptr};
    std::ranges::copy(places, call.places);
    return Run(state, "landmarks", call, matrices);
  });
}

}  // namespace twincv
