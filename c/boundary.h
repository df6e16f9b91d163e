// What every function of the C API does with its arguments and its result.

#ifndef TWINCV_C_BOUNDARY_H_
#define TWINCV_C_BOUNDARY_H_

#include <twincv/twincv.h>
#include <twincv_c.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <sstream>

// NOLINTBEGIN(readability-identifier-naming)
struct twincv_context {
  twincv::Context context;
  twincv::Context host;  // Beside a GPU's, for images in host memory.
};

struct twincv_plan {
  twincv::PlanFile file;
};
// NOLINTEND(readability-identifier-naming)

namespace twincv::c {

// Thrown inside a call, and caught at its end.
struct Failure {
  Status status;
};

template <typename... Parts>
[[noreturn]] void Reject(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  throw Failure{{StatusCode::kInvalidArgument, text.str()}};
}

template <typename T>
T Require(Result<T> result) {
  if (!result.ok()) throw Failure{result.status()};
  return *std::move(result);
}

// Runs a call's body, lets no exception out, and sets the thread's message.
twincv_status Report(const std::function<Status()>& body) noexcept;

template <typename Body>
twincv_status Call(const Body& body) noexcept {
  return Report(std::ref(body));
}

template <typename T>
T& Present(const char* name, T* pointer) {
  if (pointer == nullptr) Reject(name, " is null");
  return *pointer;
}

inline Context& ContextOf(twincv_context* context) { return Present("context", context).context; }

// A struct of any release, as this one has it. Null has every default. A new member must start at
// or after the old size, since an older program may have left anything in the padding at its end.
template <typename Struct>
Struct Sized(const char* name, const Struct* given) {
  constexpr size_t kLargest = 4096;
  Struct own = {};
  if (given == nullptr) return own;
  const size_t size = given->struct_size;
  if (size < sizeof(size_t) || size > kLargest || size % alignof(Struct) != 0)
    Reject(name, ".struct_size is ", size, "; expected the size of the struct");
  const auto* bytes = reinterpret_cast<const char*>(given);
  const size_t known = std::min(size, sizeof(Struct));
  if (std::any_of(bytes + known, bytes + size, std::identity()))
    Reject(name, " sets a member that came after this release, which is " TWINCV_VERSION);
  std::memcpy(&own, bytes, known);
  return own;
}

template <typename Enum>
Enum Named(const char* name, Enum otherwise) {
  return name == nullptr ? otherwise : Require(Parse<Enum>(name));
}

}  // namespace twincv::c

#endif  // TWINCV_C_BOUNDARY_H_
