// The single operations.

#include "python/bindings.h"
#include "python/frames.h"

namespace twincv::python {
namespace {

// The part of `out` for one of the sources.
nb::object OutFor(const FrameList& sources, size_t index, nb::handle out) {
  if (out.is_none() || !sources.is_list) return nb::borrow(out);
  if (!nb::hasattr(out, "__len__") || nb::len(out) != sources.entries.size()) {
    Raise(PyExc_ValueError, "out is a {}; expected an array for each of {} images",
          out.type().attr("__name__"), sources.entries.size());
  }
  return out[index];
}

nb::object Results(const Call& call, const FrameList& results, nb::handle out) {
  if (!out.is_none()) return nb::borrow(out);
  if (!results.is_list) return call.AsImage(results.entries[0].arrays[0]);
  nb::list list;
  for (const Frames& frames : results.entries) list.append(call.AsImage(frames.arrays[0]));
  return list;
}

nb::object ResizeImages(nb::handle image, nb::handle size, nb::handle interpolation, nb::handle out,
                        nb::handle stream, nb::handle backend) {
  const Size resized = ToSize("size", size);
  const ResizeOptions options = {ToEnum<Interpolation>("interpolation", interpolation)};
  FrameList sources("image", image, {});
  Call call(sources.first(), backend, stream);
  sources.PlaceAsInput(call);
  FrameList results = sources;
  for (size_t i = 0; Frames& frames : results.entries) {
    Array& array = frames.arrays[0];
    Axes shape = array.shape;
    const int rows = frames.count < 0 ? 0 : 1;
    shape[rows] = resized.height;
    shape[rows + 1] = resized.width;
    frames.size = resized;
    array = call.Output(OutFor(sources, i++, out), shape, array.type, frames.RowAxes(array));
  }
  const Views<const void> from(sources, call.memory());
  const Views<void> to(results, call.memory());
  call.Run([&] { return Resize(call.context(), from.batch(), to.batch(), options); });
  return Results(call, results, out);
}

}  // namespace

void BindOperations(nb::module_& module) {
  module.def("resize", ResizeImages, kAny, kAny, kAny, kAny, kAny, kAny);
}

}  // namespace twincv::python
