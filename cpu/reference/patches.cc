#include "cpu/reference/patches.h"

namespace twincv::internal::reference {

void WriteImagePatches(const Writer& writer, DataType source_type, const PatchJob& job) {
  const auto [width, height] = job.first.size;
  for (int32_t y = 0; y < job.grid.height * height; ++y) {
    for (int32_t x = 0; x < job.grid.width * width; ++x) {
      for (int c = 0; c < writer.channels; ++c)
        WritePatchValue(writer, source_type, job, x / width, y / height, c, x % width, y % height);
    }
  }
}

void WriteMask(const MaskJob& job) {
  for (int32_t y = 0; y < job.size.height; ++y) {
    for (int32_t x = 0; x < job.size.width; ++x) job.Write(x, y);
  }
}

}  // namespace twincv::internal::reference
