// Plans and placements.

#include <nanobind/ndarray.h>

#include "python/bindings.h"
#include "python/options.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

nb::dict Arguments(const Plan& plan) { return FromOptions(plan.options); }

nb::tuple Run(const Plan& plan, nb::handle images, nb::handle format, nb::handle matrix,
              nb::handle range, bool with_mask, nb::handle out, nb::handle stream,
              nb::handle backend) {
  FrameList sources = plan.ReadImages("images", images, format, matrix, range);
  Call call(sources.first(), backend, stream);
  sources.PlaceAsInput(call);
  const Views<const void> views(sources, call.memory());
  const TensorShape shape = Check(plan.preprocess.OutputShape(views.batch()));
  const TensorOutput tensor(call, out, shape);
  std::vector<Placement> placements(shape.batch);
  const auto [width, height] = shape.size;
  const Array mask =
      with_mask ? call.Output(nb::none(), {shape.batch, height, width}, DataType::kU8, 1) : Array();
  call.Run([&] {
    Status status = plan.preprocess.Run(call.context(), views.batch(), tensor.view, placements);
    if (!status.ok() || !with_mask) return status;
    NoteKernels(call.context());
    return WriteMask(call.context(), placements,
                     {mask.address, {shape.batch, 1, shape.size, mask.type}, call.memory()});
  });
  const nb::list list = plan.FromPlacements(placements);
  return with_mask ? nb::make_tuple(tensor.result, list, mask.data)
                   : nb::make_tuple(tensor.result, list);
}

void ToSource(nb::handle fields,
              const nb::ndarray<float, nb::c_contig, nb::device::cpu>& coordinates) {
  const Placement placement = ToPlacement(fields);
  for (Point& point : Span(reinterpret_cast<Point*>(coordinates.data()), coordinates.size() / 2)) {
    point = placement.ToSource(point);
  }
}

bool AnyDiffersByPillowVersion(const nb::list& placements) {
  for (const nb::handle fields : placements) {
    const Placement placement = ToPlacement(fields);
    if (PillowVersionsDiffer(placement.source.size(), placement.resized.size())) return true;
  }
  return false;
}

}  // namespace

Plan::Plan(const nb::dict& arguments)
    : options(ToOptions(arguments)), preprocess(Check(Preprocess::Create(options))) {}

FrameList Plan::ReadImages(const char* name, nb::handle images, nb::handle format,
                           nb::handle matrix, nb::handle range) const {
  FormatHint hint = {.bgr = options.input_order == PixelFormat::kBgr,
                     .yuv = ToEncoding(matrix, range)};
  if (!format.is_none()) hint.format = ToEnum<PixelFormat>("format", format);
  return {name, images, hint};
}

TensorShape Plan::ShapeFor(int64_t count, nb::handle size) const {
  const std::optional<Size> sides =
      size.is_none() ? preprocess.fixed_size() : ToSideOrSize("size", size);
  if (!sides)
    Raise(PyExc_ValueError,
          "size is None; expected (width, height), since the plan has no size of its own");
  TensorShape shape = Check(preprocess.OutputShape({}));
  shape.batch = count;
  shape.size = *sides;
  return shape;
}

// Placements are immutable, so a run of equal ones shares an object.
nb::list Plan::FromPlacements(const std::vector<Placement>& placements) const {
  nb::list list;
  nb::object last;
  for (size_t i = 0; i < placements.size(); ++i) {
    const auto& [source, resized, content] = placements[i];
    const Placement& before = placements[i == 0 ? 0 : i - 1];
    if (i == 0 || source != before.source || resized != before.resized ||
        content != before.content) {
      last = new_tuple(placement_class,
                       nb::make_tuple(FromRect(source), FromRect(resized), FromRect(content)));
    }
    list.append(last);
  }
  return list;
}

Placement ToPlacement(nb::handle fields) {
  CheckFields("a placement", fields, "source, resized, content");
  const auto rect = [&](const char* name, int index) {
    return ToRect(name, fields[index]).value_or(Rect{});
  };
  return {rect("source", 0), rect("resized", 1), rect("content", 2)};
}

TensorOutput::TensorOutput(Call& call, nb::handle out, const TensorShape& shape,
                           Call::Writes writes) {
  const Array array =
      call.Output(out, AxesOf(shape), shape.type, shape.layout == Layout::kNchw ? 1 : 2, writes);
  result = out.is_none() ? array.data : nb::borrow(out);
  view = ToTensor(array, shape.layout, call.memory());
}

void BindPreprocess(nb::module_& module) {
  nb::class_<Plan>(module, "Plan").def(nb::init<const nb::dict&>()).def("arguments", Arguments);
  Define(module, "run", Run);
  Define(module, "pillow_versions_differ", AnyDiffersByPillowVersion);
  Define(module, "to_source", ToSource);
}

}  // namespace twincv::python
