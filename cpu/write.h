// The write stage: takes sampled rows of one strip to the output, and pads it.
#ifndef TWINCV_CPU_WRITE_H_
#define TWINCV_CPU_WRITE_H_

#include <cstdint>

#include "common/read.h"
#include "common/write.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// 8-bit values in scratch rows: one row of pixels in the output's channel order, or else a plane
// for each of the reader's channels.
struct SampledRow {
  bool interleaved;
  const uint8_t* planes[3];
};

struct WriteScratch {
  alignas(kVectorBytes) uint8_t padding[kMaxChannels][kPatternBytes];
  alignas(kVectorBytes) uint8_t reordered[3 * kStripColumns];
};

class RowWriter {
 public:
  RowWriter(const RowKernels& kernels, const Writer& writer, const Reader& reader,
            const Target& target, WriteScratch& scratch)
      : kernels_(kernels), writer_(writer), reader_(reader), target_(target), scratch_(scratch) {}

  // Where a row of this kind can be sampled straight into the output, or null if it needs Write.
  uint8_t* InPlace(bool interleaved, int32_t x, int32_t y) const {
    const bool same_order = writer_.channels == 1 || (interleaved && !writer_.planar);
    return writer_.method == WriteMethod::kCopy && same_order ? At(0, x, y) : nullptr;
  }

  void Write(const SampledRow& row, int32_t x, int32_t y, int32_t columns);
  void Pad(int32_t x, int32_t y, int32_t columns);

 private:
  uint8_t* At(int plane, int32_t x, int32_t y) const {
    return target_.Row(plane, y) + int64_t{x} * writer_.PixelBytes();
  }
  void WriteValues(int channel, const uint8_t* values, int32_t count, uint8_t* out) const;
  void PreparePadding();

  const RowKernels& kernels_;
  const Writer& writer_;
  const Reader& reader_;
  const Target& target_;
  WriteScratch& scratch_;
  bool padding_ready_ = false;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WRITE_H_
