// Builds the messages of failed calls.
#ifndef TWINCV_COMMON_ERRORS_H_
#define TWINCV_COMMON_ERRORS_H_

#include <ostream>
#include <sstream>
#include <string>
#include <type_traits>

#include "twincv/status.h"
#include "twincv/tensor.h"
#include "twincv/types.h"

#define TWINCV_RETURN_IF_ERROR(expression)                                \
  do {                                                                    \
    if (::twincv::Status error = (expression); !error.ok()) return error; \
  } while (false)

namespace twincv::internal {

void Print(std::ostream& out, Size size);
void Print(std::ostream& out, const Rect& rect);
void Print(std::ostream& out, Memory memory);
void Print(std::ostream& out, const TensorShape& shape);

// An argument's name, with its index if it is one of a batch. Costs nothing until it is printed.
struct Argument {
  const char* name;
  int64_t index = -1;
  const char* field = "";

  Argument Field(const char* suffix) const { return {name, index, suffix}; }
};

void Print(std::ostream& out, Argument argument);

template <typename T>
void Print(std::ostream& out, const T& value) {
  if constexpr (requires { Name(value); }) {
    out << Name(value);
  } else if constexpr (std::is_enum_v<T>) {
    out << static_cast<int>(value);
  } else {
    out << value;
  }
}

template <typename... Parts>
std::string Concat(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (Print(out, parts), ...);
  return out.str();
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] Status Invalid(const Parts&... parts) {
  return {StatusCode::kInvalidArgument, Concat(parts...)};
}

template <typename... Parts>
Status Unavailable(const Parts&... parts) {
  return {StatusCode::kUnavailable, Concat(parts...)};
}

// The index of `name`, in any letter case, or an error that lists the names.
Result<size_t> FindName(const char* kind, std::string_view name, Span<const char* const> names);

// An error if `value` is none of its type's enumerators. For the types that Parse takes.
template <typename Enum>
Status CheckEnum(Argument name, Enum value);

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_ERRORS_H_
