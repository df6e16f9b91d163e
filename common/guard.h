// The boundary between a caller and the library.
#ifndef TWINCV_COMMON_GUARD_H_
#define TWINCV_COMMON_GUARD_H_

#include <exception>
#include <new>

#include "common/float_mode.h"
#include "twincv/status.h"

namespace twincv::internal {

// Runs the body of a public function, which returns a Status or a Result: in the default
// floating-point mode, and with exceptions turned into errors.
template <typename Function>
auto Guard(const Function& body) noexcept -> decltype(body()) {
  try {
    try {
      return WithDefaultFloatMode(body);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& exception) {
      return Status(StatusCode::kBackendError, exception.what());
    }
  } catch (...) {
    // Short enough for a string to hold without allocating.
    return Status(StatusCode::kOutOfMemory, "out of memory");
  }
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_GUARD_H_
