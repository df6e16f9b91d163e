// twincv._core, behind the documented functions of the package.

#include "python/array.h"
#include "python/bindings.h"
#include "python/contexts.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace twincv;          // NOLINT(google-build-using-namespace)
  using namespace twincv::python;  // NOLINT(google-build-using-namespace)
  module.attr("VERSION") = TWINCV_VERSION;

  module.def("has_cuda",
             [] { return ContextFor(BackendKind::kCuda, Context::kCurrentDevice).status().ok(); });
  module.def(
      "set_threads",
      [](nb::handle count) {
        const int32_t threads = ToInteger("count", count);
        if (threads < 0)
          Raise(PyExc_ValueError, "count is {}; expected 0 (all threads) or more", threads);
        SetThreads(threads);
      },
      kAny);
  module.def("after_fork", AfterFork);
  Array::Numpy();
  BindOperations(module);
  BindPreprocess(module);
  BindPresets(module);
  BindWarps(module);
  BindDetection(module);
  BindVerify(module);
}
