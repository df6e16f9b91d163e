#include "cli/identify.h"

#include "cli/failure.h"

namespace twincv::cli {

Identification IdentifyStack(Context& context, const Source& source, const std::string& name,
                             const Stack& tensor, const std::optional<Preprocess>& plan) {
  const Tensor converted = AboutFile(name, [&] { return Tensor(context, tensor); });
  return Require(
      Identify(context, source.view(), converted.view(), {plan, source.OtherReadings()}));
}

bool RunIdentify(const IdentifyCommand& command) {
  Context context = Context::Cpu();
  const Source source(context, command.source, command.decoding);
  const Identification found = IdentifyStack(context, source, command.tensor,
                                             ReadStack(context, command.tensor), command.plan);
  std::fputs(found.Text().c_str(), stdout);
  return command.plan ? found.is_exact && found.differences.empty() : found.is_found;
}

}  // namespace twincv::cli
