// twincv._core: the library's calls, on addresses that the Python package has taken from arrays.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "python/casts.h"
#include "python/options.h"

namespace twincv::python {
namespace {

Context OpenContext(std::string_view backend, int device, int threads) {
  Context context = backend == "cuda"  ? Context::Cuda(nullptr, device)
                    : backend == "cpu" ? Context::Cpu(threads)
                                       : Context::Reference();
  if (const Status status = context.status(); !status.ok()) {
    Check({status.code(),
           "backend \"" + std::string(backend) + "\" is not usable: " + status.message()});
  }
  return context;
}

uintptr_t Address(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  const auto address = reinterpret_cast<uintptr_t>(buffer.buf);
  PyBuffer_Release(&buffer);
  return address;
}

const char* UsualName(std::string_view kind, nb::handle name) {
  if (kind == "format") return Name(ToEnum<PixelFormat>(name));
  if (kind == "layout") return Name(ToEnum<Layout>(name));
  if (kind == "dtype") return Name(ToEnum<DataType>(name));
  return Name(ToEnum<Interpolation>(name));
}

void BindContext(nb::module_& module) {
  nb::class_<Buffer>(module, "Buffer").def_prop_ro("address", [](const Buffer& buffer) {
    return reinterpret_cast<uintptr_t>(buffer.data());
  });
  nb::class_<Context>(module, "Context")
      .def("__init__",
           [](Context* self, std::string_view backend, int device, int threads) {
             new (self) Context(OpenContext(backend, device, threads));
           })
      .def("description", &Context::Description)
      .def("set_stream",
           [](Context& self, nb::handle stream) {
             Check(self.SetStream(static_cast<CudaStream>(ToPointer(stream))));
           })
      .def("allocate", [](Context& self, size_t bytes) { return Check(self.Allocate(bytes)); })
      .def("copy", [](Context& self, nb::handle destination, nb::handle source, size_t bytes) {
        void* to = ToPointer(destination);
        const void* from = ToPointer(source);
        WithoutGil([&] { return self.Copy(to, from, bytes); });
      });
}

nb::tuple OutputShape(const Preprocess& plan, nb::handle images) {
  const auto [batch, channels, size, type, layout] =
      Check(plan.OutputShape(Images<const void>(images, {}).batch()));
  return layout == Layout::kNchw ? nb::make_tuple(batch, channels, size.height, size.width)
                                 : nb::make_tuple(batch, size.height, size.width, channels);
}

nb::list RunPlan(const Preprocess& plan, Context& context, nb::handle images, nb::handle tensor) {
  const Images<const void> sources(images, context.memory());
  const TensorView target = ToTensor(tensor, context.memory());
  std::vector<Placement> placements(sources.batch().size());
  WithoutGil([&] { return plan.Run(context, sources.batch(), target, placements); });
  nb::list result;
  for (const Placement& p : placements) {
    result.append(nb::make_tuple(FromRect(p.source), FromRect(p.resized), FromRect(p.content),
                                 nb::make_tuple(p.scale_x, p.scale_y)));
  }
  return result;
}

void ToSource(nb::handle fields, nb::handle address, size_t count) {
  const Placement placement = {*ToRect(fields[0]), *ToRect(fields[1]), *ToRect(fields[2]),
                               nb::cast<double>(fields[3][0]), nb::cast<double>(fields[3][1])};
  for (Point& point : Span(static_cast<Point*>(ToPointer(address)), count)) {
    point = placement.ToSource(point);
  }
}

void BindPreprocess(nb::module_& module) {
  nb::class_<Preprocess>(module, "Plan")
      .def("__init__",
           [](Preprocess* self, const nb::dict& options) {
             new (self) Preprocess(Check(Preprocess::Create(ToOptions(options))));
           })
      .def("output_shape", OutputShape)
      .def("run", RunPlan);
  module.def("to_source", ToSource);
  module.def("ultralytics", [](nb::handle size, int32_t stride) {
    return FromOptions(presets::Ultralytics(ToSize(size), stride));
  });
}

void BindOperations(nb::module_& module) {
  module.def("resize", [](Context& context, nb::handle sources, nb::handle destinations,
                          nb::handle interpolation) {
    const Images<const void> from(sources, context.memory());
    const Images<void> to(destinations, context.memory());
    const ResizeOptions options = {ToEnum<Interpolation>(interpolation)};
    WithoutGil([&] { return Resize(context, from.batch(), to.batch(), options); });
  });
}

}  // namespace
}  // namespace twincv::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace twincv::python;  // NOLINT(google-build-using-namespace)
  // Contexts of threads that outlive the interpreter are no leak worth a report.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = TWINCV_VERSION;
  module.attr("MAX_SIDE") = twincv::kMaxSide;
  module.def("address", Address);
  module.def("usual_name", UsualName);
  BindContext(module);
  BindPreprocess(module);
  BindOperations(module);
}
