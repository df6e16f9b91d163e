// The tuned CPU backend: Highway within a row, threads across rows and images.
#ifndef TWINCV_CPU_BACKEND_H_
#define TWINCV_CPU_BACKEND_H_

#include <cstddef>
#include <memory>

#include "common/backend.h"

namespace twincv::internal::cpu {

// The names of the SIMD targets that can run here, best first. Never empty.
Span<const char* const> Targets();

// `target` indexes Targets(). With `threads` of 0, all of the caller's arena is used.
std::unique_ptr<Backend> Open(int threads, size_t target);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_BACKEND_H_
