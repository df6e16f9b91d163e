#include "cli/verify.h"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/failure.h"

namespace twincv::cli {
namespace {

using Json = nlohmann::ordered_json;

Json ToJson(const VerifyReport& report) {
  Json operations = Json::array();
  for (const auto& [name, cases, hash, expected] : report.operations) {
    operations.push_back(
        {{"name", name}, {"cases", cases}, {"hash", hash}, {"expected_hash", expected}});
  }
  Json differences = Json::array();
  for (const auto& [operation, backend, detail] : report.differences)
    differences.push_back({{"operation", operation}, {"backend", backend}, {"detail", detail}});
  return {{"version", TWINCV_VERSION},   {"passed", report.passed()},
          {"backends", report.backends}, {"why_no_cuda", report.why_no_cuda},
          {"operations", operations},    {"differences", differences},
          {"command", report.command},   {"kernels", report.kernels}};
}

}  // namespace

bool RunVerify(const VerifyOptions& options, const std::optional<std::string>& plan, bool as_json) {
  const VerifyReport report =
      Require(plan ? VerifyPlan(Require(PlanFile::Load(*plan)), options) : Verify(options));
  std::fputs((as_json ? ToJson(report).dump(2) + '\n' : report.Table()).c_str(), stdout);
  return report.passed();
}

}  // namespace twincv::cli
