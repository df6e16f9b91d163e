// Warps, remap and crops. twincv/_warps.py has brought matrices, maps and boxes to one form each.

#include <nanobind/ndarray.h>

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

// From a dense NumPy array whose rows are T.
template <typename T>
Span<const T> RowsOf(nb::handle value) {
  const auto array = nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(value);
  return {static_cast<const T*>(array.data()), array.nbytes() / sizeof(T)};
}

// What a _Matrices or a _Maps of the package says.
class Positions {
 public:
  Positions(nb::handle given, Call& call) : memory_(call.memory()) {
    if (nb::hasattr(given, "inverse")) {
      inverse_ = static_cast<bool>(nb::bool_(given.attr("inverse")));
      perspective_ = nb::cast<bool>(given.attr("perspective"));
      if (perspective_) homographies_ = RowsOf<Homography>(given.attr("values"));
      if (!perspective_) affines_ = RowsOf<Affine>(given.attr("values"));
      return;
    }
    maps_ = {{},
             {},
             ToEnum<MapKind>("map_kind", given.attr("kind")),
             ToEnum<Interpolation>("map_interpolation", given.attr("interpolation")),
             static_cast<bool>(nb::bool_(given.attr("align_corners")))};
    const nb::tuple parts = given.attr("parts");
    for (const nb::handle part : parts) {
      FrameList frames("map", part, {.any_channels = true});
      if (views_.empty()) {
        for (const Frames& each : frames.entries) sizes_.push_back(each.size);
      }
      frames.PlaceAsInput(call);
      views_.emplace_back(frames);
    }
    maps_->x = views_[0].batch();
    if (views_.size() > 1) maps_->y = views_[1].batch();
  }

  // Of the maps.
  const std::vector<Size>& sizes() const { return sizes_; }

  Status Warp(Context& context, const ImageBatch& from, const MutableImageBatch& to,
              const RemapOptions& options) const {
    if (maps_) return Remap(context, from, to, *maps_, options);
    const WarpOptions warp = {options.interpolation, options.border, options.border_value,
                              inverse_};
    return perspective_ ? WarpPerspective(context, from, to, homographies_, warp)
                        : WarpAffine(context, from, to, affines_, warp);
  }

  Status Warp(Context& context, const Preprocess& plan, const ImageBatch& from,
              const TensorView& to, Border border) const {
    if (maps_) return plan.Remap(context, from, *maps_, to, border);
    return perspective_ ? plan.WarpPerspective(context, from, homographies_, to, {border, inverse_})
                        : plan.WarpAffine(context, from, affines_, to, {border, inverse_});
  }

 private:
  Memory memory_;
  bool inverse_ = false;
  bool perspective_ = false;
  Span<const Affine> affines_;
  Span<const Homography> homographies_;
  std::optional<Maps> maps_;
  std::vector<Views<const void>> views_;
  std::vector<Size> sizes_;
};

// Three planes are one image to the library. Any other number are warped a plane at a time.
int64_t PlanesToWarpInTurn(FrameList& sources, size_t border_values) {
  int64_t planes = 0;
  for (Frames& frames : sources.entries) {
    if (frames.GrayPlanes() == 3) frames.format = PixelFormat::kRgbPlanar;
    if (planes > 0 && frames.GrayPlanes() != planes)
      Raise(PyExc_ValueError, "the images differ in their number of channels; expected one number");
    planes = frames.GrayPlanes();
  }
  if (planes > 1 && border_values != 1 && std::cmp_not_equal(border_values, planes))
    Raise(PyExc_ValueError, "border_value has {} values; expected 1 or {}", border_values, planes);
  return std::max<int64_t>(planes, 1);
}

nb::object WarpImages(nb::handle image, nb::handle given, const nb::list& size_list,
                      nb::handle interpolation, nb::handle border, nb::handle border_value,
                      nb::handle layout, nb::handle out, nb::handle stream, nb::handle backend,
                      nb::handle device) {
  const std::vector<float> border_values = ToNumbers("border_value", border_value);
  RemapOptions options = {ToEnum<Interpolation>("interpolation", interpolation),
                          ToEnum<Border>("border", border), ChannelValues(border_values)};
  FrameList sources("image", image, FormatHint::ForLayout(layout));
  const int64_t planes = PlanesToWarpInTurn(sources, border_values.size());
  std::vector<Size> sizes;
  for (const nb::handle size : size_list) sizes.push_back(ToSize("size", size));
  Call call(sources.first(), {out, stream, backend, device}, CheaperCrossing(sources, sizes));
  if (planes > 1) call.WriteInSteps();
  sources.PlaceAsInput(call);
  const Positions positions(given, call);
  if (sizes.empty()) sizes = positions.sizes();
  if (!sizes.empty() && std::ranges::count(sizes, sizes[0]) == std::ssize(sizes)) sizes.resize(1);
  if (sizes.size() != 1 && sizes.size() != sources.entries.size()) {
    Raise(PyExc_ValueError,
          "there are {} sizes or maps; expected one, or one for each image of a list of as many",
          sizes.size());
  }
  const FrameList results = MakeResized(
      call, out, sources, sizes,
      options.border == Border::kTransparent ? Call::Writes::kSome : Call::Writes::kAll);
  call.Run([&] {
    Status status;
    for (int64_t plane = 0; status.ok() && plane < planes; ++plane) {
      if (planes > 1) options.border_value = {border_values[plane % border_values.size()]};
      const Views<const void> from(sources, plane);
      const Views<void> to(results, plane);
      status = positions.Warp(call.context(), from.batch(), to.batch(), options);
    }
    return status;
  });
  return Results(call, results, out);
}

nb::object WarpToTensor(const Plan& plan, const nb::tuple& images, nb::handle given,
                        nb::handle size, nb::handle border_name, nb::handle out, nb::handle stream,
                        nb::handle backend, nb::handle device) {
  const auto border = ToEnum<Border>("border", border_name);
  FrameList sources = plan.ReadImages("images", images);
  Call call(sources.first(), {out, stream, backend, device});
  sources.PlaceAsInput(call);
  const Positions positions(given, call);
  const Views<const void> from(sources);
  const bool by_map =
      size.is_none() && !plan.preprocess.fixed_size() && positions.sizes().size() == 1;
  const TensorOutput tensor(
      call, out,
      plan.ShapeFor(from.batch().size(),
                    by_map ? FromSize(positions.sizes()[0]) : nb::borrow(size)));
  call.Run([&] {
    return positions.Warp(call.context(), plan.preprocess, from.batch(), tensor.view, border);
  });
  return tensor.result;
}

template <typename Crop, typename Shape>
std::vector<Crop> ListCrops(nb::handle crops) {
  const Span<const Shape> shapes = RowsOf<Shape>(crops.attr("shapes"));
  const Span<const int32_t> frames = RowsOf<int32_t>(crops.attr("frames"));
  std::vector<Crop> list(shapes.size());
  for (size_t i = 0; i < list.size(); ++i) list[i] = {shapes[i], frames[i]};
  return list;
}

// `crops` is a Crops of the package. Returns the tensor, and the placements if there are any.
nb::tuple CropFrames(const Plan& plan, const nb::tuple& images, nb::handle crops, nb::handle size,
                     bool by_matrix, nb::handle border, bool inverse, nb::handle out,
                     nb::handle stream, nb::handle backend, nb::handle device) {
  const PlanWarpOptions options = {ToEnum<Border>("border", border), inverse};
  FrameList sources = plan.ReadImages("frames", images);
  Call call(sources.first(), {out, stream, backend, device});
  sources.PlaceAsInput(call);
  const Views<const void> views(sources);
  const ImageBatch frames = views.batch();
  const auto capacity = static_cast<int64_t>(nb::len(nb::object(crops.attr("shapes"))));
  if (const nb::object shares = crops.attr("shares");
      !shares.is_none() && nb::cast<int64_t>(shares) != frames.size()) {
    Raise(PyExc_ValueError,
          "the crops are for {} of {} frames; expected indices, or an axis in front with a length "
          "of {}",
          shares, frames.size(), frames.size());
  }
  const Preprocess& preprocess = plan.preprocess;

  if (!nb::cast<bool>(crops.attr("indirect"))) {
    const TensorOutput tensor(call, out, plan.ShapeFor(capacity, size));
    std::vector<Placement> placements(by_matrix ? 0 : capacity);
    const auto matrices =
        by_matrix ? ListCrops<AffineCrop, Affine>(crops) : std::vector<AffineCrop>();
    const auto boxes = by_matrix ? std::vector<BoxCrop>() : ListCrops<BoxCrop, Box>(crops);
    call.Run([&] {
      return by_matrix ? preprocess.Crop(call.context(), frames, matrices, tensor.view, options)
                       : preprocess.Crop(call.context(), frames, boxes, tensor.view, placements);
    });
    return nb::make_tuple(tensor.result, plan.FromPlacements(placements));
  }

  const auto list = [&](const char* name) -> const int32_t* {
    const nb::object value = crops.attr(name);
    return value.is_none() ? nullptr
                           : reinterpret_cast<const int32_t*>(
                                 call.Input(Array::From({name}, value), 2).address);
  };
  const void* shapes = list("shapes");
  const int32_t* indices = list("frames");
  const int32_t* counts = list("counts");
  const TensorOutput tensor(call, out, plan.ShapeFor(capacity, size),
                            counts != nullptr ? Call::Writes::kSome : Call::Writes::kAll);
  call.Run([&] {
    return by_matrix
               ? preprocess.Crop(call.context(), frames,
                                 IndirectCrops<Affine>{static_cast<const Affine*>(shapes), capacity,
                                                       indices, counts, call.memory()},
                                 tensor.view, options)
               : preprocess.Crop(call.context(), frames,
                                 IndirectCrops<Box>{static_cast<const Box*>(shapes), capacity,
                                                    indices, counts, call.memory()},
                                 tensor.view);
  });
  return nb::make_tuple(tensor.result, nb::none());
}

nb::list LetterboxEntries(nb::handle image, nb::handle canvas) {
  nb::list entries;
  for (const double entry :
       LetterboxMatrix(ToSize("image", image), ToSideOrSize("canvas", canvas)).m)
    entries.append(entry);
  return entries;
}

}  // namespace

void BindWarps(nb::module_& module) {
  Define(module, "warp", WarpImages);
  Define(module, "warp_to_tensor", WarpToTensor);
  Define(module, "crop", CropFrames);
  Define(module, "letterbox_matrix", LetterboxEntries);
}

}  // namespace twincv::python
