// Hands out the rows of a call's images to its threads.

#ifndef TWINCV_CPU_BAND_QUEUE_H_
#define TWINCV_CPU_BAND_QUEUE_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// Slices [first, last) of an image that has `slices` of them.
struct Band {
  int64_t image;
  int64_t first;
  int64_t last;
  int64_t slices;

  int32_t Begin(int32_t height) const { return static_cast<int32_t>(height * first / slices); }
  int32_t End(int32_t height) const { return static_cast<int32_t>(height * last / slices); }
};

// Bands are tall at first, because starting one repeats work. They get lower as the queue empties,
// so that the threads finish together.
class BandQueue {
 public:
  BandQueue(int64_t images, int64_t slices_per_image, int threads)
      : slices_(slices_per_image), total_(images * slices_per_image), threads_(threads) {}

  // Any thread may call this.
  std::optional<Band> Take() {
    for (int64_t at = next_; at < total_;) {
      const int64_t half_share = (total_ - at) / (2 * threads_);
      const int64_t first = at % slices_;
      const int64_t last =
          std::min(first + std::clamp<int64_t>(half_share, 1, kSlicesPerThread / 2), slices_);
      if (next_.compare_exchange_weak(at, at + last - first))
        return Band{at / slices_, first, last, slices_};
    }
    return std::nullopt;
  }

 private:
  const int64_t slices_;
  const int64_t total_;
  const int64_t threads_;
  std::atomic<int64_t> next_ = 0;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_BAND_QUEUE_H_
