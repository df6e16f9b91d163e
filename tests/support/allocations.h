// Counts the program's uses of operator new.
#ifndef TWINCV_TESTS_SUPPORT_ALLOCATIONS_H_
#define TWINCV_TESTS_SUPPORT_ALLOCATIONS_H_

#include <cstdint>

namespace twincv::test {

int64_t AllocationCount();

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_ALLOCATIONS_H_
