// Shields results from the calling thread's rounding mode and flush-to-zero setting.
#ifndef TWINCV_COMMON_FLOAT_MODE_H_
#define TWINCV_COMMON_FLOAT_MODE_H_

#include <cstdint>

namespace twincv::internal {

// Holds the IEEE defaults, with every trap masked, for its lifetime. Compilers move arithmetic
// across the switch, so the work must sit in a function that is not inlined beside it.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : saved_(Get()) {
    if ((saved_ & kControlBits) != kDefault) Set(kDefault);
  }
  ~DefaultFloatMode() {
    if ((saved_ & kControlBits) != kDefault) Set(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  using Register = uint32_t;
  static constexpr Register kControlBits = 0xFFC0;
  static constexpr Register kDefault = 0x1F80;
  static Register Get() {
    Register value = 0;
    asm volatile("stmxcsr %0" : "=m"(value));
    return value;
  }
  static void Set(Register value) { asm volatile("ldmxcsr %0" : : "m"(value) : "memory"); }
#elif defined(__aarch64__)
  using Register = uint64_t;
  static constexpr Register kControlBits = ~Register{0};
  static constexpr Register kDefault = 0;
  static Register Get() {
    Register value = 0;
    asm volatile("mrs %0, fpcr" : "=r"(value));
    return value;
  }
  static void Set(Register value) { asm volatile("msr fpcr, %0" : : "r"(value) : "memory"); }
#else
#error "twincv supports x86-64 and AArch64."
#endif

  Register saved_;
};

template <typename Function>
[[gnu::noinline]] auto CallOutOfLine(const Function& function) {
  asm volatile("" ::: "memory");  // Keeps a function without side effects from being moved too.
  return function();
}

template <typename Function>
auto WithDefaultFloatMode(const Function& function) {
  const DefaultFloatMode mode;
  return CallOutOfLine(function);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_FLOAT_MODE_H_
