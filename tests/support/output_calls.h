// PrepareAnyCall's calls on a model's outputs.
#ifndef TWINCV_TESTS_SUPPORT_OUTPUT_CALLS_H_
#define TWINCV_TESTS_SUPPORT_OUTPUT_CALLS_H_

#include <functional>
#include <vector>

#include "tests/support/arguments.h"

namespace twincv::test {

using Run = std::function<Status(Context&)>;

std::vector<Placement> AnyPlacements(Arguments& draw, int64_t count, Size tensor);

Run AnyDetect(Arguments& draw);
Run AnyNms(Arguments& draw);
Run AnyMerge(Arguments& draw);
Run AnyMaps(Arguments& draw);
Run AnyInstances(Arguments& draw);
Run AnyFit(Arguments& draw);

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_OUTPUT_CALLS_H_
