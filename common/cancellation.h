// Lets the caller end one call of NMS on the host.

#ifndef TWINCV_COMMON_CANCELLATION_H_
#define TWINCV_COMMON_CANCELLATION_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

#include "twincv/status.h"

namespace twincv::internal {

// Only the thread that made it calls the check. The others learn its answer.
class Cancellation {
 public:
  explicit Cancellation(const std::function<bool()>& check) : check_(check) {}

  // For each of an image's boxes, with its index.
  bool IsRequestedAt(int64_t box) {
    if (box % kBoxesPerCheck != kBoxesPerCheck - 1) return false;
    if (!requested_ && check_ && std::this_thread::get_id() == caller_ && check_())
      requested_ = true;
    return requested_;
  }

  bool requested() const { return requested_; }
  Status status() const {
    return requested_ ? Status(StatusCode::kCancelled, "NMS was cancelled") : Status();
  }

 private:
  static constexpr int64_t kBoxesPerCheck = 1000;

  const std::function<bool()>& check_;
  const std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> requested_ = false;
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_CANCELLATION_H_
