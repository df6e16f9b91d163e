// Seeded calls of processors.
#ifndef TWINCV_TESTS_SUPPORT_PROCESSORS_H_
#define TWINCV_TESTS_SUPPORT_PROCESSORS_H_

#include <vector>

#include "tests/support/cases.h"

namespace twincv::test {

struct ProcessorCase {
  explicit ProcessorCase(Random& random);

  // Blocks for the features that are written, full of `fill`.
  std::vector<void*> UploadOutputs(Device& device, uint8_t fill = 0xA5) const;
  Bytes Download(Device& device, const std::vector<void*>& outputs) const;

  FeatureBatch batch;
  std::vector<TestImage> images;
  std::string description;
};

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_PROCESSORS_H_
