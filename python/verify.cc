// What twincv.verify needs.

#include "python/bindings.h"
#include "python/contexts.h"

namespace twincv::python {
namespace {

nb::tuple RunVerify(nb::handle seed, nb::handle seconds, nb::handle plan_text) {
  VerifyOptions options = {.seconds = ToNumber("seconds", nb::float_(seconds)),
                           .threads = ClaimThreads()};
  const nb::object index = nb::steal(PyNumber_Index(seed.ptr()));
  if (!index.is_valid()) throw nb::python_error();
  if (!nb::try_cast(index, options.seed))
    Raise(PyExc_ValueError, "seed is {}; expected 0 to {}", seed, UINT32_MAX);
  std::optional<PlanFile> file;
  if (!plan_text.is_none()) {
    const auto text = nb::cast<nb::bytes>(plan_text);
    file = Check(PlanFile::FromJson({text.c_str(), text.size()}));
  }
  const VerifyReport report =
      CheckWithoutGil([&] { return file ? VerifyPlan(*file, options) : Verify(options); });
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

}  // namespace

void BindVerify(nb::module_& module) { Define(module, "verify", RunVerify); }

}  // namespace twincv::python
