// The choice of a kernel.
//
// A backend has an ordered table of kernels for each operation, with the most specialised first. A
// row is a struct with these members, and whatever else its backend needs to run it:
//
//   name       Its source file, without the extension.
//   needs      The bits of the processor's features that it cannot run without.
//   can_run    Whether it gives the right bytes for a case.
//   is_faster  Whether it then beats the rows below it. This never affects a result.

#ifndef TWINCV_COMMON_KERNEL_TABLE_H_
#define TWINCV_COMMON_KERNEL_TABLE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "twincv/types.h"

namespace twincv::internal {

template <typename Case>
bool Always(const Case& /*any*/) {
  return true;
}

// For tests and benchmarks. Each is null, or the `name` pointer of a row.
struct KernelOverride {
  const char* forced = nullptr;   // Is taken for every case that it can run.
  const char* skipped = nullptr;  // Is never taken, so that the next row can be timed.
};

// Picks rows for one processor.
struct KernelChooser {
  uint32_t features = 0;
  KernelOverride override = {};

  template <typename Row>
  bool Supports(const Row& row) const {
    return (row.needs & ~features) == 0;
  }

  // The first row that can run the case and is faster for it.
  template <typename Row, size_t kRows, typename Case>
  const Row& Choose(const Row* const (&table)[kRows], const Case& which) const {
    for (size_t i = 0; override.forced != nullptr && i < kRows; ++i) {
      const Row& row = *table[i];
      if (row.name == override.forced && Supports(row) && row.can_run(which)) return row;
    }
    for (const Row* row : table) {
      if (row->name != override.skipped && Supports(*row) && row->can_run(which) &&
          row->is_faster(which))
        return *row;
    }
    throw std::logic_error("no kernel can run this call");
  }

  template <typename Table>
  void AppendNames(const Table& table, std::vector<const char*>& names) const {
    for (const auto* row : table) {
      if (Supports(*row)) names.push_back(row->name);
    }
  }
};

// The kernels that one call has run, each once, in the order of their first use.
class KernelLog {
 public:
  void Clear() { count_ = 0; }

  void Add(const char* name) {
    if (count_ < kCapacity && std::find(names_, names_ + count_, name) == names_ + count_)
      names_[count_++] = name;
  }

  Span<const char* const> names() const { return {names_, count_}; }

 private:
  static constexpr size_t kCapacity = 32;  // More than any table has rows.

  const char* names_[kCapacity] = {};
  size_t count_ = 0;
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_KERNEL_TABLE_H_
