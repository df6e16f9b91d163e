// Sizes that affect speed and scratch memory, never a result.
#ifndef TWINCV_CPU_TUNING_H_
#define TWINCV_CPU_TUNING_H_

#include <cstddef>
#include <cstdint>

namespace twincv::internal::cpu {

// Outputs are made in strips of at most this many columns, which bounds each thread's scratch. Up
// to 1080p a row is one strip, so the hardware prefetcher sees whole rows.
inline constexpr int32_t kStripColumns = 2048;

// Each thread keeps this many strips' tables, in this much memory, and starts afresh when it has
// run out of either. Pages that no table has needed are never touched.
inline constexpr int kCachedPlans = 32;
inline constexpr size_t kTableBytes = size_t{2} << 20;

// Waking a thread costs about as much as making this many output pixels.
inline constexpr int64_t kPixelsPerThread = 16384;

// Padding is cheaper than content, so threads take bands of rows as they become free. Each band
// filters one source row that its neighbour also does.
inline constexpr int kBandsPerThread = 4;

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_TUNING_H_
