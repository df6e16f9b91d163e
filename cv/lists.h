// Checks of plain lists and their lengths.

#ifndef TWINCV_CV_LISTS_H_
#define TWINCV_CV_LISTS_H_

#include <cstdint>
#include <type_traits>

#include "cv/context_state.h"

namespace twincv::internal {

inline Status CheckRange(const char* name, int64_t value, int64_t lowest, int64_t highest) {
  return value >= lowest && value <= highest
             ? Status()
             : Invalid(name, " is ", value, "; expected ", lowest, " to ", highest);
}

// Checks a dense list, and adds it to the state's regions.
template <typename T>
Status AddList(ContextState& state, const char* name, T* list, int64_t length, bool required) {
  TWINCV_RETURN_IF_ERROR(CheckList(name, list, required && length > 0));
  if (list != nullptr && length > 0)
    state.regions.push_back(
        {{name}, {list, length * static_cast<int64_t>(sizeof(T)), {}}, !std::is_const_v<T>, 0, 0});
  return {};
}

}  // namespace twincv::internal

#endif  // TWINCV_CV_LISTS_H_
