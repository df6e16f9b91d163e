#include "c/boundary.h"

#include <cstdio>

namespace twincv::c {
namespace {

static_assert(TWINCV_INVALID_ARGUMENT == static_cast<int>(StatusCode::kInvalidArgument) &&
              TWINCV_UNAVAILABLE == static_cast<int>(StatusCode::kUnavailable) &&
              TWINCV_OUT_OF_MEMORY == static_cast<int>(StatusCode::kOutOfMemory) &&
              TWINCV_BACKEND_ERROR == static_cast<int>(StatusCode::kBackendError) &&
              TWINCV_UNREADABLE_FILE == static_cast<int>(StatusCode::kUnreadableFile));

// Of a fixed size, so that a failed allocation can be reported too.
thread_local char message[1024];

twincv_status End(StatusCode code, const char* text) {
  const size_t length = strnlen(text, sizeof(message) - 1);
  std::memcpy(message, text, length);
  message[length] = 0;
  return static_cast<twincv_status>(code);
}

}  // namespace

twincv_status Report(const std::function<Status()>& body) noexcept {
  try {
    const Status status = body();
    std::string text = status.message();
    for (const char* warning : status.warnings())
      text.append(text.empty() ? "" : "\n").append(warning);
    return End(status.code(), text.c_str());
  } catch (const Failure& failure) {
    return End(failure.status.code(), failure.status.message().c_str());
  } catch (...) {
    // The library itself throws nothing, which leaves this layer's own allocations.
    return End(StatusCode::kOutOfMemory, "out of memory");
  }
}

}  // namespace twincv::c

const char* twincv_last_message() { return twincv::c::message; }
const char* twincv_version() { return TWINCV_VERSION; }
