// Warps and remap. twincv/_warps.py has brought matrices and maps to one form each.

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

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

}  // namespace

void BindWarps(nb::module_& module) {
  Define(module, "warp", WarpImages);
  Define(module, "warp_to_tensor", WarpToTensor);
}

}  // namespace twincv::python
