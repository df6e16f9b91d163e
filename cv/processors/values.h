// From a processor's rescaling and normalisation to a write stage.

#ifndef TWINCV_CV_PROCESSORS_VALUES_H_
#define TWINCV_CV_PROCESSORS_VALUES_H_

#include <memory>
#include <string_view>
#include <vector>

#include "common/math/write.h"
#include "cv/processors/row.h"

namespace twincv::internal {

struct Values {
  Writer writer;  // Of planes, and without a fill.
  PixelFormat channels;
  std::shared_ptr<const std::vector<float>> table;  // If the writer has one.
};

// `prefix` goes before "image_mean" and "image_std". Pixels that are neither rescaled nor
// normalised keep the type `plain`, unless `type` is given.
Values LowerValues(const Settings& settings, uint32_t traits, Pipeline pipeline,
                   std::string_view prefix, DataType plain, std::optional<DataType> type);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_VALUES_H_
