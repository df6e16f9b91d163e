// Plans and placements.

#include <nanobind/ndarray.h>

#include "python/bindings.h"
#include "python/frames.h"
#include "python/options.h"

namespace twincv::python {
namespace {

struct Plan {
  explicit Plan(const nb::dict& arguments)
      : preprocess(Check(Preprocess::Create(ToOptions(arguments)))),
        order(ToEnum<PixelFormat>("input_order", arguments["input_order"])) {
    if (order != PixelFormat::kBgr && order != PixelFormat::kRgb) {
      Raise(PyExc_ValueError, "input_order is \"{}\"; expected bgr or rgb", Name(order));
    }
  }

  nb::dict Arguments() const {
    nb::dict arguments = FromOptions(preprocess.options());
    arguments["input_order"] = Name(order);
    return arguments;
  }

  nb::tuple Run(nb::handle images, nb::handle format, nb::handle matrix, nb::handle range,
                bool with_mask, nb::handle out, nb::handle stream, nb::handle backend) const {
    FormatHint hint = {.bgr = order == PixelFormat::kBgr, .yuv = ToEncoding(matrix, range)};
    if (!format.is_none()) hint.format = ToEnum<PixelFormat>("format", format);
    FrameList sources("images", images, hint);
    Call call(sources.first(), backend, stream);
    sources.PlaceAsInput(call);
    const Views<const void> views(sources, call.memory());
    const TensorShape shape = Check(preprocess.OutputShape(views.batch()));
    const Array result =
        call.Output(out, AxesOf(shape), shape.type, shape.layout == Layout::kNchw ? 1 : 2);
    const TensorView tensor = ToTensor(result, shape.layout, call.memory());
    std::vector<Placement> placements(shape.batch);
    const auto [width, height] = shape.size;
    const Array mask = with_mask
                           ? call.Output(nb::none(), {shape.batch, height, width}, DataType::kU8, 1)
                           : Array();
    call.Run([&] {
      Status status = preprocess.Run(call.context(), views.batch(), tensor, placements);
      if (!status.ok() || !with_mask) return status;
      return WriteMask(call.context(), placements,
                       {mask.address, {shape.batch, 1, shape.size, mask.type}, call.memory()});
    });

    nb::list list;
    for (const auto& [source, resized, content] : placements) {
      list.append(new_tuple(
          placement_class, nb::make_tuple(FromRect(source), FromRect(resized), FromRect(content))));
    }
    const nb::handle values = out.is_none() ? nb::handle(result.data) : out;
    return with_mask ? nb::make_tuple(values, list, mask.data) : nb::make_tuple(values, list);
  }

  Preprocess preprocess;
  PixelFormat order;
  // Not owned: modules keep them. A named tuple's own constructor takes as long as a small image.
  nb::handle new_tuple = nb::builtins()["tuple"].attr("__new__");
  nb::handle placement_class = nb::module_::import_("twincv._options").attr("Placement");
};

Placement ToPlacement(nb::handle fields) {
  return {*ToRect("source", fields[0]), *ToRect("resized", fields[1]),
          *ToRect("content", fields[2])};
}

void ToSource(nb::handle fields,
              const nb::ndarray<float, nb::c_contig, nb::device::cpu>& coordinates) {
  const Placement placement = ToPlacement(fields);
  for (Point& point : Span(reinterpret_cast<Point*>(coordinates.data()), coordinates.size() / 2)) {
    point = placement.ToSource(point);
  }
}

}  // namespace

void BindPreprocess(nb::module_& module) {
  nb::class_<Plan>(module, "Plan")
      .def(nb::init<const nb::dict&>())
      .def("arguments", &Plan::Arguments)
      .def("run", &Plan::Run, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny);
  module.def("to_source", ToSource);
}

}  // namespace twincv::python
