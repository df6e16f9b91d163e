// How calls report failure. The library never aborts, prints or lets an exception out.
#ifndef TWINCV_STATUS_H_
#define TWINCV_STATUS_H_

#include <cstdint>
#include <string>
#include <utility>

namespace twincv {

enum class StatusCode : uint8_t {
  kOk,
  kInvalidArgument,  // The outputs are untouched.
  kUnavailable,      // The backend cannot be used in this build or on this machine.
  kOutOfMemory,
  kBackendError,  // CUDA or the thread pool reported a failure.
};

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::kOk; }
  StatusCode code() const { return code_; }
  // Names the argument, its value and what is accepted. Empty if ok().
  const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

// A value, or the reason that there is none. After a failure the value is a default-constructed T,
// so a forgotten check leads to an error from the next call rather than to a crash.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status status) : status_(std::move(status)) {}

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
