#include "twincv/verify.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>

#include "common/errors.h"
#include "common/guard.h"
#include "cv/verify/cases.h"

namespace twincv {
namespace {

using internal::Concat;
using internal::Mix;

// The hashes depend on the numbers of fixed cases.
constexpr int kFixedCases = 128;
constexpr int kLargeFixedCases = 10;
constexpr int kFixedCasesForEachSeeded = 8;

int FixedCasesOf(size_t row) {
  return internal::CheckedOperations()[row].large ? kLargeFixedCases : kFixedCases;
}

std::string Hex(uint64_t value) {
  return Concat(std::hex, std::setfill('0'), std::setw(16), value);
}

const VerifyReport::Difference* Find(const VerifyReport& report, const std::string& operation,
                                     const std::string& backend) {
  const auto found = std::ranges::find_if(report.differences, [&](const auto& difference) {
    return difference.operation == operation && difference.backend == backend;
  });
  return found == report.differences.end() ? nullptr : &*found;
}

class Verifier {
 public:
  explicit Verifier(int threads) {
    Add("reference", Context::Reference());
    for (const char* target : SimdTargets()) Add(target, Context::Cpu(1, target));
    Add("threads", Context::Cpu(threads));
    for (int device = 0;; ++device) {
      Context cuda = Context::Cuda(nullptr, device);
      if (!cuda.status().ok()) {
        if (device == 0) report_.why_no_cuda = cuda.status().message();
        break;
      }
      Add(Concat("cuda:", device), std::move(cuda));
    }
  }

  void RunFixedCases() {
    for (const internal::CheckedOperation& operation : internal::CheckedOperations()) {
      report_.operations.push_back({operation.name, 0, {}, Hex(operation.hash)});
      const size_t row = report_.operations.size() - 1;
      const uint64_t hash = Run(row, 0, FixedCasesOf(row), "the fixed ones");
      report_.operations[row].hash = Hex(hash);
      if (hash != operation.hash)
        Note(row, 0, Concat("its hash is not the release's ", Hex(operation.hash)));
    }
  }

  void RunRound(uint32_t seed) {
    for (size_t row = 0; row < report_.operations.size(); ++row)
      Run(row, uint64_t{seed} + 1, FixedCasesOf(row) / kFixedCasesForEachSeeded,
          Concat("seed ", seed));
    report_.command = Concat("twincv verify --seed ", seed);
    report_.kernels = std::vector<std::string>(kernels_.begin(), kernels_.end());
  }

  Status RunPlan(const PlanFile& file) {
    const Result<std::string> first = file.OutputHash(contexts_[0]);
    TWINCV_RETURN_IF_ERROR(first.status());
    if (first->empty())
      return internal::Invalid("no probe image suits the plan; expected one with smaller results");
    const std::string expected = file.output_hash.empty() ? *first : file.output_hash;
    report_.operations.push_back({"plan", 1, *first, expected});
    for (size_t backend = 0; backend < contexts_.size(); ++backend) {
      const Result<std::string> hash = backend == 0 ? first : file.OutputHash(contexts_[backend]);
      if (!hash.ok()) {
        Note(0, backend, hash.status().message());
      } else if (*hash != expected) {
        Note(0, backend, Concat("its hash is ", *hash, "; expected ", expected));
      }
    }
    return {};
  }

  const VerifyReport& report() const { return report_; }

 private:
  void Add(std::string name, Context context) {
    report_.backends.push_back(std::move(name));
    contexts_.push_back(std::move(context));
  }

  void Note(size_t row, size_t backend, std::string detail) {
    const std::string& name = report_.operations[row].name;
    if (Find(report_, name, report_.backends[backend]) == nullptr)
      report_.differences.push_back({name, report_.backends[backend], std::move(detail)});
  }

  // Returns the hash of the reference's results.
  uint64_t Run(size_t row, uint64_t stream, int cases, const std::string& label) {
    const internal::CheckedOperation& operation = internal::CheckedOperations()[row];
    uint64_t all = 0;
    for (int index = 0; index < cases; ++index) {
      uint64_t expected = 0;
      for (size_t backend = 0; backend < contexts_.size(); ++backend) {
        const Result<uint64_t> hash = internal::Guard([&]() -> Result<uint64_t> {
          internal::Trial trial(contexts_[backend], Mix(stream << 24 | row << 12 | index),
                                operation.large);
          TWINCV_RETURN_IF_ERROR(operation.run(trial));
          if (backend > 0) kernels_.insert(trial.kernels().begin(), trial.kernels().end());
          return trial.Hash();
        });
        if (backend == 0) expected = *hash;
        if (hash.ok() && *hash == expected) continue;
        Note(row, backend,
             Concat(
                 "case ", index, " of ", label,
                 hash.ok() ? " differs from the reference" : " failed: ", hash.status().message()));
      }
      all = Mix(all + expected);
    }
    report_.operations[row].cases += cases;
    return all;
  }

  std::vector<Context> contexts_;
  VerifyReport report_;
  std::set<std::string_view> kernels_;
};

}  // namespace

std::string VerifyReport::Table() const {
  constexpr int kNameWidth = 18;
  std::string text;
  const auto add_row = [&](const std::string& name, const std::string& hash, const auto& cases,
                           const auto& cell) {
    text += Concat(std::left, std::setw(kNameWidth), name, std::setw(kNameWidth), hash, std::right,
                   std::setw(6), cases);
    for (const std::string& backend : backends)
      text += Concat(std::setw(std::max(static_cast<int>(backend.size()), 4) + 2), cell(backend));
    text += '\n';
  };
  add_row("operation", "hash", "cases", [](const std::string& backend) { return backend; });
  for (const Operation& operation : operations) {
    add_row(operation.name, operation.hash, operation.cases, [&](const std::string& backend) {
      return Find(*this, operation.name, backend) == nullptr ? "ok" : "FAIL";
    });
  }
  if (!kernels.empty()) text += "\nKernels that ran:\n";
  for (const std::string& kernel : kernels) text += Concat("  ", kernel, '\n');
  text += '\n';
  if (!why_no_cuda.empty()) text += Concat("CUDA was not checked: ", why_no_cuda, '\n');
  for (const auto& [operation, backend, detail] : differences)
    text += Concat(operation, " on ", backend, ": ", detail, '\n');
  if (command.empty())
    return text + (passed() ? "Passed: these backends give the plan's bytes.\n" : "Failed.\n");
  return Concat(text, passed() ? "Passed: these backends give the release's bytes." : "Failed.",
                " To repeat: ", command, '\n');
}

Result<VerifyReport> Verify(const VerifyOptions& options) {
  return internal::Guard([&]() -> Result<VerifyReport> {
    if (!std::isfinite(options.seconds) || options.seconds < 0)
      return internal::Invalid("seconds is ", options.seconds, "; expected a finite 0 or more");
    TWINCV_RETURN_IF_ERROR(Context::Cpu(options.threads).status());
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    Verifier verifier(options.threads);
    verifier.RunFixedCases();
    uint32_t seed = options.seed;
    do {
      verifier.RunRound(seed++);
    } while (verifier.report().passed() &&
             std::chrono::duration<double>(Clock::now() - start).count() < options.seconds);
    return verifier.report();
  });
}

Result<VerifyReport> VerifyPlan(const PlanFile& file, const VerifyOptions& options) {
  return internal::Guard([&]() -> Result<VerifyReport> {
    TWINCV_RETURN_IF_ERROR(Context::Cpu(options.threads).status());
    Verifier verifier(options.threads);
    TWINCV_RETURN_IF_ERROR(verifier.RunPlan(file));
    return verifier.report();
  });
}

}  // namespace twincv
