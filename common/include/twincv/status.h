// How calls report failures and likely mistakes. The library never aborts, prints or lets an
// exception out.
#ifndef TWINCV_STATUS_H_
#define TWINCV_STATUS_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace twincv {

enum class StatusCode : uint8_t {
  kOk,
  kInvalidArgument,  // The outputs are untouched.
  kUnavailable,      // The backend cannot be used in this build or on this machine.
  kOutOfMemory,
  kBackendError,    // CUDA or the thread pool reported a failure.
  kCancelled,       // By Context::SetCancelCheck. The outputs may be partly written.
  kUnreadableFile,  // A file is missing, damaged, too large or of an unknown kind.
  kUnwritableFile,
};

// Input that is valid, but probably a mistake. The call has still done what it was asked.
enum class Warning : uint8_t {
  kUnexpectedInputType,  // The images are not of the plan's input_type.
  kMissingDivisor,       // A mean and deviation in 0..1, on integer pixels that are not scaled.
  kUnscaledStatistics,   // A mean or deviation in 0..255, on pixels that are scaled to 0..1.
  kFewOutputValues,      // Normalised values in an integer tensor, which keeps only a few.
  kUnusedYuvEncoding,    // A matrix or range on images that are not YUV.
  kStrideWithMixedSizes,
  kUnusedTestSize,  // A timm configuration has another size for testing.
  kThresholdAboveOne,
  kScoresAboveOne,
  kInvertedBoxes,
  kUnmatchedConverter,  // YuvConverter::kFfmpeg, for a conversion that is only close to FFmpeg's.
  kUnusedAngle,         // An upright head has one extra value.
  kOneClass,            // Segment has nothing to choose from.
};

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::kOk; }
  StatusCode code() const { return code_; }
  // Names the argument, its value and what is accepted. Empty if ok().
  const std::string& message() const { return message_; }

  // A call that succeeds may carry warnings. Each text says how to mend the cause.
  bool Has(Warning warning) const { return (warnings_ >> static_cast<int>(warning) & 1) != 0; }
  std::vector<const char*> warnings() const;

  void Add(Warning warning) { warnings_ |= 1u << static_cast<int>(warning); }
  // This status, with the other's warnings too unless it is a failure.
  Status WithWarningsOf(const Status& other) && {
    if (ok()) warnings_ |= other.warnings_;
    return std::move(*this);
  }

 private:
  StatusCode code_ = StatusCode::kOk;
  uint32_t warnings_ = 0;
  std::string message_;
};

// A value, or the reason that there is none. After a failure the value is a default-constructed T,
// so a forgotten check leads to an error from the next call rather than to a crash.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status status) : status_(std::move(status)) {}
  Result(T value, Status warnings) : status_(std::move(warnings)), value_(std::move(value)) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }

  T& operator*() & { return value_; }
  const T& operator*() const& { return value_; }
  T operator*() && { return std::move(value_); }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  Status status_;
  T value_{};
};

}  // namespace twincv

#endif  // TWINCV_STATUS_H_
