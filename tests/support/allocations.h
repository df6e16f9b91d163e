// Counts the program's uses of operator new, and makes them fail.
#ifndef TWINCV_TESTS_SUPPORT_ALLOCATIONS_H_
#define TWINCV_TESTS_SUPPORT_ALLOCATIONS_H_

#include <cstddef>
#include <cstdint>
#include <functional>

namespace twincv::test {

int64_t AllocationCount();
size_t AllocatedBytes();  // Freed or not.

// Of the allocations that `function` makes, that of this index fails. False if it makes too few.
bool WithAFailedAllocation(int64_t index, const std::function<void()>& function);

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_ALLOCATIONS_H_
