#include "tests/support/heads.h"

#include <cmath>

#include "tests/support/values.h"

namespace twincv::test {

TestHead::TestHead(Random& random, HeadLayout layout, int64_t batch, int32_t rows, int32_t classes,
                   int32_t extras, DataType type) {
  using enum HeadLayout;
  const bool finished = layout == kEndToEnd || layout == kEndToEndObb;
  const bool rows_last = HasRowsLast(layout);
  const int32_t first_score = HasQueries(layout) ? 0 : 4;
  const int32_t first_class = first_score + (layout == kYolov5 || finished ? 1 : 0);
  const int32_t first_extra = first_class + (finished ? 1 : classes) + (layout == kDetr ? 1 : 0);
  const int32_t fields = first_extra + extras + (HasRotatedBoxes(layout) ? 1 : 0);
  const int64_t size = SizeOf(type);
  view = {nullptr, {batch, rows_last ? fields : rows, rows_last ? rows : fields}, type};
  view.pitches[1] = (view.shape[2] + random.Pick({0, 0, 3})) * size;
  view.pitches[0] = view.shape[1] * view.pitches[1];
  block.resize(
      std::max<int64_t>(batch * view.pitches[0] - view.pitches[1] + view.shape[2] * size, size));

  const int32_t places = random.Pick({2, 9, 40});
  const int32_t levels = random.Pick({1, 7, 100000});
  const int32_t sparseness = random.Pick({1, classes, 5 * classes});
  const bool hostile = random.OneIn(4);
  for (int64_t i = 0; i < batch * rows * fields; ++i) {
    const int64_t field = i % fields;
    const int64_t row = i / fields % rows;
    double value = 0;
    if (HasQueries(layout)) {
      value = random.OneIn(sparseness) ? 9.0 * random.Between(0, levels) / levels : -2;
    } else if (field < 2 || field >= first_extra) {
      value = 15 * random.Between(0, places) + random.Between(-4, 4) / 2.0;
    } else if (field < 4) {
      value = random.Between(-1, 12) * 5 + (layout == kEndToEnd ? 30 : 0);
    } else if (finished && field == 5) {
      value = random.Between(0, classes - 1);
    } else if (field < first_class || random.OneIn(sparseness)) {
      value = static_cast<double>(random.Between(0, levels)) / levels;
    }
    if (hostile && random.OneIn(40))
      value = random.Pick<double>({NAN, INFINITY, -INFINITY, -0.0, -3, 1e30, 1e-40});
    SetValue(&block[i / fields / rows * view.pitches[0] +
                    (rows_last ? field * view.pitches[1] + row * size
                               : row * view.pitches[1] + field * size)],
             type, value);
  }
  if (HasQueries(layout))
    boxes = random.Values(4 * size * std::max<int64_t>(batch * rows, 1), view.box_type = type);
}

HeadView TestHead::Upload(Device& device) const {
  HeadView placed = view;
  placed.data = device.Upload(block);
  if (!boxes.empty()) placed.boxes = device.Upload(boxes);
  placed.memory = device.memory();
  return placed;
}

DetectionBuffer DirtyResults(Device& device, int64_t batch, int32_t capacity, int32_t extras,
                             bool rotated) {
  const Result<DetectionBuffer> results =
      DetectionBuffer::Allocate(device.context(), batch, capacity, extras, rotated);
  Require(results.status());
  Require(device.context().Copy(results->buffer.data(), Bytes(results->buffer.size(), 0xA5).data(),
                                results->buffer.size()));
  return *results;
}

Bytes BytesOf(Device& device, const DetectionBuffer& results) {
  return device.Download(results.buffer.data(), results.buffer.size());
}

}  // namespace twincv::test
