// Checks, on this machine, that every backend gives the same bytes.
#ifndef TWINCV_VERIFY_H_
#define TWINCV_VERIFY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "twincv/plan_file.h"
#include "twincv/status.h"

namespace twincv {

// After the release's fixed cases come rounds of seeded ones.
struct VerifyOptions {
  uint32_t seed = 1;   // Of the first round. Each later one takes the next.
  double seconds = 0;  // After the first, they go on until this has passed or something differs.
  int threads = 0;     // The most for the backend named "threads"; 0 is all.
};

struct VerifyReport {
  struct Operation {
    std::string name;
    int64_t cases = 0;  // That each backend ran.
    // Of the reference's results for the fixed cases here, and the one built into the release.
    std::string hash;
    std::string expected_hash;
  };
  // The first one for an operation and a backend.
  struct Difference {
    std::string operation;
    std::string backend;
    std::string detail;
  };

  std::vector<std::string> backends;  // The reference, the SIMD targets, the threads, each GPU.
  std::string why_no_cuda;            // Empty if a GPU is among them.
  std::vector<Operation> operations;
  std::vector<Difference> differences;
  std::string command;  // Repeats the last round, and so any difference. Empty for a plan file.
  std::vector<std::string> kernels;  // Those that the cases reached, sorted.

  bool passed() const { return !operations.empty() && differences.empty(); }
  std::string Table() const;
};

// A backend's failure is a difference in the report, not an error.
Result<VerifyReport> Verify(const VerifyOptions& options = {});

// Whether every backend gives a file's output_hash or, if it has none, the reference's. The report
// has one operation. Of the options, only `threads` counts.
Result<VerifyReport> VerifyPlan(const PlanFile& file, const VerifyOptions& options = {});

}  // namespace twincv

#endif  // TWINCV_VERIFY_H_
