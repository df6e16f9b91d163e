// Seeded outputs of detectors, and results as plain lists.

#ifndef TWINCV_TESTS_SUPPORT_HEADS_H_
#define TWINCV_TESTS_SUPPORT_HEADS_H_

#include <string>
#include <vector>

#include "tests/support/cases.h"

namespace twincv::test {

// Clusters of boxes, with ties, duplicates and, at times, NaN and infinities.
struct TestHead {
  TestHead(Random& random, HeadLayout layout, int64_t batch, int32_t rows, int32_t classes,
           int32_t extras, DataType type);

  HeadView Upload(Device& device) const;

  HeadView view;  // Without data or memory.
  Bytes block;
  Bytes boxes;  // Of queries.
};

// Results whose every byte starts as something else than 0.
DetectionBuffer DirtyResults(Device& device, int64_t batch, int32_t capacity, int32_t extras = 0,
                             bool rotated = false);

Bytes BytesOf(Device& device, const DetectionBuffer& results);

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_HEADS_H_
