// Errors as exceptions, for code that reads settings. No public function lets one out.

#ifndef TWINCV_CV_REFUSAL_H_
#define TWINCV_CV_REFUSAL_H_

#include <exception>
#include <utility>

#include "common/errors.h"
#include "common/guard.h"

namespace twincv::internal {

struct Refusal : std::exception {
  explicit Refusal(Status reason) : status(std::move(reason)) {}

  Status status;
};

template <typename... Parts>
[[noreturn]] void Refuse(const Parts&... parts) {
  throw Refusal(Invalid(parts...));
}

inline void RefuseUnless(const Status& status) {
  if (!status.ok()) throw Refusal(status);
}

template <typename T>
T RefuseUnless(Result<T> result) {
  RefuseUnless(result.status());
  return *std::move(result);
}

// Guard, which also returns a refusal's status.
template <typename Body>
auto GuardRefusals(const Body& body) {
  return Guard([&]() -> decltype(body()) {
    try {
      return body();
    } catch (const Refusal& refusal) {
      return refusal.status;
    }
  });
}

}  // namespace twincv::internal

#endif  // TWINCV_CV_REFUSAL_H_
