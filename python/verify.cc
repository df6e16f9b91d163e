// What twincv.verify and twincv.identify need.

#include "python/bindings.h"
#include "python/contexts.h"

namespace twincv::python {
namespace {

nb::tuple RunVerify(nb::handle seed, nb::handle seconds) {
  VerifyOptions options = {.seconds = ToNumber("seconds", nb::float_(seconds)),
                           .threads = ClaimThreads()};
  const nb::object index = nb::steal(PyNumber_Index(seed.ptr()));
  if (!index.is_valid()) throw nb::python_error();
  if (!nb::try_cast(index, options.seed))
    Raise(PyExc_ValueError, "seed is {}; expected 0 to {}", seed, UINT32_MAX);
  VerifyReport report;
  Check(WithoutGil([&] {
    const Result<VerifyReport> result = Verify(options);
    report = *result;
    return result.status();
  }));
  nb::list backends;
  for (const std::string& name : report.backends) backends.append(name.c_str());
  const nb::dict hashes;
  for (const VerifyReport::Operation& each : report.operations)
    hashes[each.name.c_str()] = each.hash.c_str();
  nb::list differences;
  for (const auto& [operation, backend, detail] : report.differences)
    differences.append(nb::make_tuple(operation.c_str(), backend.c_str(), detail.c_str()));
  return nb::make_tuple(backends, report.why_no_cuda.c_str(), hashes, differences,
                        report.command.c_str(), report.Table().c_str());
}

nb::list Interpolations() {
  nb::list names;
  for (int i = 0; Parse<Interpolation>(Name(static_cast<Interpolation>(i))).ok(); ++i)
    names.append(Name(static_cast<Interpolation>(i)));
  return names;
}

}  // namespace

void BindVerify(nb::module_& module) {
  Define(module, "verify", RunVerify);
  Define(module, "interpolations", Interpolations);
}

}  // namespace twincv::python
