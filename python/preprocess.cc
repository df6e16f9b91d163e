// Plans and placements.

#include <nanobind/ndarray.h>

#include "python/bindings.h"
#include "python/options.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

nb::dict Arguments(const Plan& plan) { return FromOptions(plan.options); }

Preprocess Create(const PlanOptions& given) {
  PreprocessOptions options = given;  // NOLINT(cppcoreguidelines-slicing)
  if (given.table_values) options.table = *given.table_values;
  if (!given.mean_planes.is_none()) {
    const auto planes = nb::cast<FloatArray>(given.mean_planes, false);
    options.mean_image = {planes.data(), planes.size()};
  }
  return Check(Preprocess::Create(options));
}

// `geometries` is nothing, or a list of them.
template <typename... Geometries>
nb::tuple Run(const Plan& plan, const nb::tuple& images, bool with_mask, const Where& where,
              const Geometries&... geometries) {
  FrameList sources = plan.ReadImages("images", images);
  Call call(sources.first(), where, Crossing::kShared);
  sources.PlaceAsInput(call);
  const Views<const void> views(sources);
  PlanOutputs outputs(call, where.out,
                      Check(plan.preprocess.OutputShape(views.batch(), geometries...)), with_mask);
  Context* host = call.takes_host_inputs() ? &call.host() : nullptr;
  call.Run([&] {
    const TensorView& tensor = outputs.tensor.view;
    return outputs.WriteMask(
        call, host != nullptr ? plan.preprocess.Run(*host, call.context(), views.batch(),
                                                    geometries..., tensor, outputs.placements)
                              : plan.preprocess.Run(call.context(), views.batch(), geometries...,
                                                    tensor, outputs.placements));
  });
  return outputs.Results(plan);
}

nb::tuple RunPlan(const Plan& plan, const nb::tuple& images, nb::handle geometries, bool with_mask,
                  nb::handle out, nb::handle stream, nb::handle backend, nb::handle device) {
  const Where where = {out, stream, backend, device};
  if (geometries.is_none()) return Run(plan, images, with_mask, where);
  const std::vector<Geometry> list = ToGeometries(geometries, plan.options.geometry);
  return Run(plan, images, with_mask, where, Span<const Geometry>(list));
}

// The placements of images of these sizes, and the width and height of their tensor.
nb::tuple Measure(const Plan& plan, const nb::list& sizes) {
  std::vector<ImageView> images;
  std::vector<Placement> placements;
  for (const nb::handle size : sizes) {
    images.push_back({ToSize("size", size), {}, {}, {}, {}});
    placements.push_back(Check(plan.preprocess.Place(images.back().size)));
  }
  const Size tensor = Check(plan.preprocess.OutputShape(images)).size;
  return nb::make_tuple(plan.FromPlacements(placements, tensor), FromSize(tensor));
}

nb::object FixedSize(const Plan& plan) {
  const std::optional<Size> size = plan.preprocess.fixed_size();
  return size ? nb::object(FromSize(*size)) : nb::none();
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
    if (placement.source.width > 0 &&
        PillowVersionsDiffer(placement.source.size(), placement.resized.size()))
      return true;
  }
  return false;
}

}  // namespace

Plan::Plan(const nb::dict& arguments)
    : options(ToOptions(arguments)), preprocess(Create(options)) {}

FrameList Plan::ReadImages(const char* name, const nb::tuple& images, bool skips_files) const {
  FormatHint hint = {.bgr = options.input_order == PixelFormat::kBgr,
                     .yuv = Encodings(nb::cast<nb::tuple>(images[2])),
                     .skips_files = skips_files};
  if (!images[1].is_none()) hint.format = hint.yuv.ReadFormat("format", images[1]);
  return {name, images[0], hint};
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
nb::list Plan::FromPlacements(const std::vector<Placement>& placements, Size tensor) const {
  const nb::tuple tensor_size = FromSize(tensor);
  nb::list list;
  nb::object last;
  for (size_t i = 0; i < placements.size(); ++i) {
    const auto& [source, resized, content] = placements[i];
    const Placement& before = placements[i == 0 ? 0 : i - 1];
    if (i == 0 || source != before.source || resized != before.resized ||
        content != before.content) {
      last = new_tuple(placement_class,
                       nb::make_tuple(FromRect(source), FromRect(resized), FromRect(content)));
      if (tensor != Size()) nb::setattr(last, tensor_size_name, tensor_size);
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

PlanOutputs::PlanOutputs(Call& call, nb::handle out, const TensorShape& shape, bool with_mask)
    : tensor(call, out, shape), placements(shape.batch) {
  if (with_mask)
    mask = call.Output(nb::none(), {shape.batch, shape.size.height, shape.size.width},
                       DataType::kU8, 1);
}

Status PlanOutputs::WriteMask(Call& call, const Status& status) const {
  if (!status.ok() || !mask.data.is_valid()) return status;
  NoteKernels(call.context());
  const TensorShape& shape = tensor.view.shape;
  return twincv::WriteMask(call.context(), placements,
                           {mask.address, {shape.batch, 1, shape.size, mask.type}, call.memory()})
      .WithWarningsOf(status);
}

nb::tuple PlanOutputs::Results(const Plan& plan) const {
  const nb::list list = plan.FromPlacements(placements, tensor.view.shape.size);
  return mask.data.is_valid() ? nb::make_tuple(tensor.result, list, mask.data)
                              : nb::make_tuple(tensor.result, list);
}

void BindPreprocess(nb::module_& module) {
  nb::class_<Plan>(module, "Plan")
      .def(nb::init<const nb::dict&>())
      .def("arguments", Arguments)
      .def("measure", Measure)
      .def("fixed_size", FixedSize)
      .def("equals", [](const Plan& a, const Plan& b) { return a.preprocess == b.preprocess; });
  Define(module, "run", RunPlan);
  Define(module, "pillow_versions_differ", AnyDiffersByPillowVersion);
  Define(module, "to_source", ToSource);
}

}  // namespace twincv::python
