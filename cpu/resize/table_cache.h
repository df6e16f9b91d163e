// Tables that depend on a geometry, kept in a fixed amount of memory.

#ifndef TWINCV_CPU_RESIZE_TABLE_CACHE_H_
#define TWINCV_CPU_RESIZE_TABLE_CACHE_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/jobs/resize.h"
#include "cpu/simd/gather.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// What a table for one strip of output columns depends on.
struct ColumnKey {
  ColumnKey() = default;
  ColumnKey(const ResizeJob& job, const Axis& strip, int32_t kind = 0)
      : reader(job.reader),
        columns(strip),
        row_bytes(std::to_array(job.source.row_bytes)),
        variant(kind) {}

  friend bool operator==(const ColumnKey&, const ColumnKey&) = default;

  Reader reader;
  Axis columns;  // With begin and end narrowed to the strip.
  std::array<int32_t, kMaxPlanes> row_bytes;
  int32_t variant;  // Whatever else a kernel's tables depend on.
};

// No table takes more than kLargestBytes.
template <typename Key, typename Table, size_t kLargestBytes>
class TableCache {
 public:
  // `build` takes an Arena. The result is valid until the next call.
  template <typename Build>
  const Table& Get(const Key& key, const Build& build) {
    for (int i = count_ - 1; i >= 0; --i) {
      if (keys_[i] == key) return tables_[i];
    }
    if (count_ == kCachedTables || used_bytes_ > kTableBytes) {
      count_ = 0;
      used_bytes_ = 0;
    }
    Arena arena(memory_ + used_bytes_);
    keys_[count_] = key;
    tables_[count_] = build(arena);
    used_bytes_ = arena.next() - memory_;
    return tables_[count_++];
  }

 private:
  int count_ = 0;
  size_t used_bytes_ = 0;
  Key keys_[kCachedTables];
  Table tables_[kCachedTables];
  alignas(kVectorBytes) uint8_t memory_[kTableBytes + kLargestBytes];
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_TABLE_CACHE_H_
