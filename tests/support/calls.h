// Any call of the public API, with arguments that may be wrong in ways that the library can see.
#ifndef TWINCV_TESTS_SUPPORT_CALLS_H_
#define TWINCV_TESTS_SUPPORT_CALLS_H_

#include <functional>

#include "tests/support/cases.h"

namespace twincv::test {

struct PreparedCall {
  const char* name;
  std::function<Status(Context&)> run;  // It allocates only what the library does.
};

// Uploads a call's data, so that Device::Contents shows its effect. The same choices give the same
// call on every device. Unless `hostile`, each argument is valid by itself.
PreparedCall PrepareAnyCall(Random& random, Device& device, bool hostile);

// Makes the call on both. They must give the same code and bytes, and write nothing if they refuse.
testing::AssertionResult AgreeOnAnyCall(const Random& random, Device& device, Device& reference);

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_CALLS_H_
