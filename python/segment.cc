// Labels, depths and masks. twincv/_segment.py has shaped the arrays, and sized the results.

#include <nanobind/ndarray.h>

#include "python/bindings.h"
#include "python/detect.h"
#include "python/frames.h"

namespace twincv::python {
namespace {

// A _Maps of the package.
struct PlacedInput {
  PlacedInput(const char* name, nb::handle maps)
      : array(FloatsFrom(name, maps.attr("values"))),
        layout(ToFlag(maps.attr("channels_last")) ? Layout::kNhwc : Layout::kNchw),
        placements(ToPlacements(nb::cast<nb::list>(maps.attr("placements")))),
        placed{ToSize("tensor_size", maps.attr("tensor_size")), placements} {}

  ConstTensorView Use(Call& call) const {
    return ToTensor(call.Input(array, layout == Layout::kNchw ? 1 : 2), layout, call.memory());
  }

  Array array;
  Layout layout;
  std::vector<Placement> placements;
  TensorPlacements placed;
};

nb::object EntryOf(nb::handle out, size_t index) {
  return out.is_none() ? nb::none() : nb::object(out[index]);
}

// `interpolation` is None for labels.
nb::list RestoreMaps(nb::handle maps, const nb::list& sizes, nb::handle dtype,
                     nb::handle interpolation, nb::handle out, nb::handle stream,
                     nb::handle backend) {
  const bool has_labels = interpolation.is_none();
  const Interpolation filter =
      has_labels ? Interpolation::kLinear : ToEnum<Interpolation>("interpolation", interpolation);
  const DataType type = ToDataType(dtype);
  const PlacedInput input(has_labels ? "logits" : "maps", maps);
  Call call(&input.array, {nb::none(), stream, backend, nb::none()});
  const ConstTensorView tensor = input.Use(call);
  nb::list results;
  std::vector<MutableImageView> views;
  for (const nb::handle given : sizes) {
    const Size size = {ToInteger("a size", given[0]),
                       ToInteger("a size", given[1])};  // May be empty.
    const Array array = call.Output(EntryOf(out, views.size()), {size.height, size.width}, type, 1);
    const int64_t pitch = size.height > 1 ? array.strides[0] : int64_t{size.width} * SizeOf(type);
    views.push_back({size, PixelFormat::kGray, type, call.memory(), {{array.address, pitch}}});
    results.append(array.data);
  }
  call.Run([&] {
    return has_labels ? Segment(call.context(), tensor, views, input.placed)
                      : Restore(call.context(), tensor, views, input.placed, filter);
  });
  return results;
}

// `shapes` has that of each image's bytes. Returns those arrays, and for cropped masks their
// rectangles.
nb::tuple MasksOf(nb::handle prototypes, const nb::tuple& arrays, nb::handle form,
                  nb::handle threshold, const nb::list& shapes, nb::handle out, nb::handle stream,
                  nb::handle backend) {
  const MaskOptions options = {ToEnum<MaskForm>("form", form),
                               static_cast<float>(ToNumber("threshold", threshold))};
  const PlacedInput input("prototypes", prototypes);
  const Array first = Array::From({"found.boxes"}, arrays[0]);
  Call call(&first, {nb::none(), stream, backend, nb::none()});
  const ConstTensorView tensor = input.Use(call);
  const Detections found = ToDetections(call, arrays);
  Array rects;
  rects.data = nb::none();
  if (options.form == MaskForm::kCropped)
    rects = call.Output(nb::none(), {found.batch, found.capacity, 4}, DataType::kI32, 3,
                        Call::Writes::kSome);
  nb::list results;
  std::vector<MaskList> lists;
  for (const nb::handle given : shapes) {
    Axes shape;
    for (const nb::handle side : given) shape.Append(nb::cast<int64_t>(side));
    const Array array = call.Output(EntryOf(out, lists.size()), shape, DataType::kU8, shape.size());
    auto* own = reinterpret_cast<Rect*>(rects.address);
    lists.push_back({array.address, array.bytes(),
                     own != nullptr ? own + lists.size() * found.capacity : nullptr});
    results.append(array.data);
  }
  call.Run([&] { return MakeMasks(call.context(), tensor, found, lists, input.placed, options); });
  return nb::make_tuple(results, rects.data);
}

// `mask` is a dense array on the host, whose top left lies at `corner`.
nb::str EncodeMask(nb::handle mask, nb::handle corner, nb::handle size) {
  const auto pixels =
      nb::cast<nb::ndarray<const uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>>(mask);
  const Rect part = {ToInteger("x", corner[0]), ToInteger("y", corner[1]),
                     static_cast<int32_t>(pixels.shape(1)), static_cast<int32_t>(pixels.shape(0))};
  const Size whole = ToSize("size", size);
  const std::vector<int64_t> runs =
      CheckWithoutGil([&] { return RunLengths(pixels.data(), part, whole); });
  return nb::str(CocoCounts(runs).c_str());
}

}  // namespace

void BindSegmentation(nb::module_& module) {
  Define(module, "restore", RestoreMaps);
  Define(module, "masks", MasksOf);
  Define(module, "coco_counts", EncodeMask);
}

}  // namespace twincv::python
