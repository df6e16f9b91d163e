// Crops, tiles and their matrices. twincv/_positions.py has brought the shapes to one form.

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

// A call on frames.
struct Cropping {
  Cropping(const Plan& plan, const nb::tuple& images, const Where& where)
      : sources(plan.ReadImages("frames", images)), call(sources.first(), where), views(Placed()) {}

  const FrameList& Placed() {
    sources.PlaceAsInput(call);
    return sources;
  }

  FrameList sources;
  Call call;
  Views<const void> views;
};

// Listed is BoxCrop, AffineCrop or PerspectiveCrop, and Shape its first member. `warp` is none, or
// the options for matrices.
template <typename Listed, typename Shape, typename... Warp>
nb::tuple CropBy(const Plan& plan, Cropping& cropping, nb::handle crops, nb::handle size,
                 nb::handle out, const Warp&... warp) {
  Call& call = cropping.call;
  const ImageBatch frames = cropping.views.batch();
  const auto capacity = static_cast<int64_t>(nb::len(nb::object(crops.attr("shapes"))));
  if (!nb::cast<bool>(crops.attr("indirect"))) {
    const Span<const Shape> shapes = RowsOf<Shape>(crops.attr("shapes"));
    const Span<const int32_t> indices = RowsOf<int32_t>(crops.attr("frames"));
    std::vector<Listed> listed(shapes.size());
    for (size_t i = 0; i < listed.size(); ++i) listed[i] = {shapes[i], indices[i]};
    const TensorOutput tensor(call, out, plan.ShapeFor(capacity, size));
    std::vector<Placement> placements(sizeof...(warp) == 0 ? capacity : 0);
    call.Run([&] {
      if constexpr (sizeof...(warp) == 0) {
        return plan.preprocess.Crop(call.context(), frames, listed, tensor.view, placements);
      } else {
        return plan.preprocess.Crop(call.context(), frames, listed, tensor.view, warp...);
      }
    });
    return nb::make_tuple(tensor.result, plan.FromPlacements(placements, tensor.view.shape.size));
  }

  const auto list = [&](const char* name) -> const int32_t* {
    const nb::object value = crops.attr(name);
    return value.is_none() ? nullptr
                           : reinterpret_cast<const int32_t*>(
                                 call.Input(Array::From({name}, value), 2).address);
  };
  const IndirectCrops<Shape> indirect = {reinterpret_cast<const Shape*>(list("shapes")), capacity,
                                         list("frames"), list("counts"), call.memory()};
  const TensorOutput tensor(call, out, plan.ShapeFor(capacity, size),
                            indirect.counts != nullptr ? Call::Writes::kSome : Call::Writes::kAll);
  call.Run(
      [&] { return plan.preprocess.Crop(call.context(), frames, indirect, tensor.view, warp...); });
  return nb::make_tuple(tensor.result, nb::none());
}

// `crops` is a Crops of the package, and `matrix_rows` is 0 for boxes. Returns the tensor, and the
// placements if there are any.
nb::tuple CropFrames(const Plan& plan, const nb::tuple& images, nb::handle crops, nb::handle size,
                     int matrix_rows, nb::handle border, bool inverse, nb::handle out,
                     nb::handle stream, nb::handle backend, nb::handle device) {
  const PlanWarpOptions options = {ToEnum<Border>("border", border), inverse};
  Cropping cropping(plan, images, {out, stream, backend, device});
  const int64_t frames = cropping.views.batch().size();
  if (const nb::object shares = crops.attr("shares");
      !shares.is_none() && nb::cast<int64_t>(shares) != frames) {
    Raise(PyExc_ValueError,
          "the crops are for {} of {} frames; expected indices, or an axis in front with a length "
          "of {}",
          shares, frames, frames);
  }
  if (matrix_rows == 0) return CropBy<BoxCrop, Box>(plan, cropping, crops, size, out);
  return matrix_rows == 2
             ? CropBy<AffineCrop, Affine>(plan, cropping, crops, size, out, options)
             : CropBy<PerspectiveCrop, Homography>(plan, cropping, crops, size, out, options);
}

// Returns the tensor, the placements, and each tile's frame.
nb::tuple CropTiles(const Plan& plan, const nb::tuple& images, nb::handle tile, nb::handle overlap,
                    nb::handle whole, nb::handle out, nb::handle stream, nb::handle backend,
                    nb::handle device) {
  if (tile.is_none() && !plan.preprocess.fixed_size())
    Raise(PyExc_ValueError, "tile is None; expected a size, since the plan has none");
  const TileGrid grid = {
      tile.is_none() ? *plan.preprocess.fixed_size() : ToSideOrSize("tile", tile),
      ToNumber("overlap", overlap), ToFlag(whole)};
  Cropping cropping(plan, images, {out, stream, backend, device});
  const ImageBatch frames = cropping.views.batch();
  std::vector<Size> sizes(frames.size());
  for (int64_t i = 0; i < frames.size(); ++i) sizes[i] = frames[i].size;
  const std::vector<BoxCrop> tiles = Check(ListTiles(sizes, grid));
  std::vector<ImageView> parts;
  nb::list indices;
  for (const auto& [box, frame] : tiles) {
    parts.emplace_back().size = {static_cast<int32_t>(box.x2 - box.x1),
                                 static_cast<int32_t>(box.y2 - box.y1)};
    indices.append(frame);
  }
  const TensorOutput tensor(cropping.call, out, Check(plan.preprocess.OutputShape(parts)));
  std::vector<Placement> placements(tiles.size());
  cropping.call.Run([&] {
    return plan.preprocess.Crop(cropping.call.context(), frames, tiles, tensor.view, placements);
  });
  return nb::make_tuple(tensor.result, plan.FromPlacements(placements, tensor.view.shape.size),
                        indices);
}

// `shapes` is (N, values) of float32: landmarks if `target` is their places, and otherwise rotated
// boxes or quads for crops of that size. Returns the matrices' bits, as rows of int32.
nb::object FitShapes(nb::handle shapes, nb::handle target, bool are_landmarks) {
  const Array given = Array::From({"shapes"}, shapes);
  Call call(&given, {nb::none(), nb::none(), nb::none(), nb::none()});
  const auto* data = reinterpret_cast<const float*>(call.Input(given, 2).address);
  const int64_t count = given.shape[0];
  const auto fit = [&]<typename Matrix>(Matrix, const auto& function) {
    const Array matrices =
        call.Output(nb::none(), {count, sizeof(Matrix) / sizeof(int32_t)}, DataType::kI32, 2);
    call.Run([&] {
      return function(
          Span(reinterpret_cast<Matrix*>(matrices.address), static_cast<size_t>(count)));
    });
    return matrices.data;
  };
  if (are_landmarks) {
    const Span<const Point> places = RowsOf<Point>(target);
    const auto points = static_cast<int32_t>(places.size());
    const Landmarks landmarks = {data, count, points,
                                 static_cast<int32_t>(given.shape[1] / points)};
    return fit(Affine(), [&](Span<Affine> matrices) {
      return FitLandmarks(call.context(), landmarks, places, matrices);
    });
  }
  const Size size = ToSideOrSize("size", target);
  if (given.shape[1] == 5) {
    return fit(Affine(), [&](Span<Affine> matrices) {
      return FitRotatedBoxes(call.context(),
                             {reinterpret_cast<const RotatedBox*>(data), matrices.size()}, size,
                             matrices);
    });
  }
  return fit(Homography(), [&](Span<Homography> matrices) {
    return FitQuads(call.context(), {reinterpret_cast<const Quad*>(data), matrices.size()}, size,
                    matrices);
  });
}

template <typename Matrix>
nb::list EntriesOf(const Matrix& matrix) {
  nb::list entries;
  for (const double entry : matrix.m) entries.append(entry);
  return entries;
}

nb::list LetterboxEntries(nb::handle image, nb::handle canvas) {
  return EntriesOf(LetterboxMatrix(ToSize("image", image), ToSideOrSize("canvas", canvas)));
}

nb::list RotationEntries(nb::handle center, nb::handle degrees, nb::handle scale) {
  CheckFields("center", center, "x, y");
  return EntriesOf(RotationMatrix({ToNumber("center", center[0]), ToNumber("center", center[1])},
                                  ToNumber("degrees", degrees), ToNumber("scale", scale)));
}

// The points are dense (N, 2) of float64.
template <auto kFit>
nb::list FittedEntries(nb::handle from, nb::handle to) {
  return EntriesOf(Check(kFit(RowsOf<PrecisePoint>(from), RowsOf<PrecisePoint>(to))));
}

}  // namespace

void BindCrops(nb::module_& module) {
  Define(module, "crop", CropFrames);
  Define(module, "tiles", CropTiles);
  Define(module, "fit_shapes", FitShapes);
  Define(module, "letterbox_matrix", LetterboxEntries);
  Define(module, "rotation_matrix", RotationEntries);
  Define(module, "fit_affine", FittedEntries<FitAffine>);
  Define(module, "fit_homography", FittedEntries<FitHomography>);
  Define(module, "fit_similarity", FittedEntries<FitSimilarity>);
}

}  // namespace twincv::python
