// Plans and processors as files.

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

void Save(const PlanFile& file, const nb::bytes& path) {
  const std::string name(path.c_str(), path.size());
  CheckWithoutGil([&] { return file.Save(name); });
}

PlanFile FileOf(const Plan& plan, nb::handle background) {
  PlanFile file = {.preprocess = plan.preprocess, .input_order = plan.options.input_order};
  if (!background.is_none()) file.background = ToValues("background", background);
  return file;
}

void SavePlan(const Plan& plan, nb::handle background, const nb::bytes& path) {
  Save(FileOf(plan, background), path);
}

nb::str PlanText(const Plan& plan, nb::handle background) {
  const PlanFile file = FileOf(plan, background);
  return nb::str(CheckWithoutGil([&] { return file.ToJson(); }).c_str());
}

void SaveProcessor(const Processor& processor, const nb::bytes& path) {
  Save({.processor = processor}, path);
}

// The arguments of twincv.Preprocess, or None for the valid file of a processor.
nb::object ReadPlan(const nb::bytes& text) {
  const std::string_view json(text.c_str(), text.size());
  const PlanFile file = CheckWithoutGil([&] { return PlanFile::FromJson(json); });
  if (file.has_processor()) return nb::none();
  PlanOptions options = OptionsOf(file.preprocess, file.input_order);
  if (file.background) {
    const auto at = [&](size_t channel) { return static_cast<int>((*file.background)[channel]); };
    options.background = nb::make_tuple(at(0), at(1), at(2));
  }
  return FromOptions(options);
}

}  // namespace

void BindPlanFiles(nb::module_& module) {
  module.attr("MAX_PLAN_FILE_BYTES") = kMaxPlanFileBytes;
  Define(module, "save_plan", SavePlan);
  Define(module, "save_processor", SaveProcessor);
  Define(module, "plan_text", PlanText);
  Define(module, "read_plan", ReadPlan);
}

}  // namespace twincv::python
