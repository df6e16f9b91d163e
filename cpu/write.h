// The write stage: takes sampled rows of one strip to the output, and pads it.

#ifndef TWINCV_CPU_WRITE_H_
#define TWINCV_CPU_WRITE_H_

#include <cstdint>

#include "common/read.h"
#include "common/write.h"
#include "cpu/read.h"
#include "cpu/row_kernels.h"

namespace twincv::internal::cpu {

// Values that fit a RunBuffer and may be overread: one row of pixels in the output's channel order,
// or else a plane for each of the reader's channels.
struct SampledRow {
  DataType type;  // kU8, kF32 or kI32.
  bool interleaved;
  const uint8_t* planes[kMaxChannels];
};

struct WriteScratch {
  alignas(kVectorBytes) uint8_t padding[kMaxChannels][kPatternBytes];
  LaneNormalizers normalizers[kMaxChannels];
  RunBuffer opaque;
  RunBuffer reordered;
  RunBuffer floats;
  RunBuffer means;
  RunBuffer spread;
};

class RowWriter {
 public:
  RowWriter(const RowKernels& kernels, const Writer& writer, const Reader& reader,
            const Target& target, WriteScratch& scratch)
      : kernels_(kernels), writer_(writer), reader_(reader), target_(target), scratch_(scratch) {}

  int channels() const { return writer_.channels; }
  bool IsDense() const { return writer_.step <= writer_.channels; }

  // Whether the output is pixels of just the reader's channels, in some order.
  bool Interleaves() const {
    return !writer_.planar && reader_.channels == writer_.channels && !reader_.AddsAlpha();
  }

  // Whether writing floats would not itself round them to the reader's depth.
  bool NeedsRounding() const {
    return reader_.depth != DataType::kF32 && (writer_.normalizes || writer_.type != reader_.depth);
  }

  // One that shares this one's scratch, for rows that are all written in place.
  RowWriter Redirected(const Writer& writer, const Reader& reader, const Target& target) const {
    return {kernels_, writer, reader, target, scratch_};
  }

  // Where a row of this type can be sampled straight into the output, or null if it needs Write.
  uint8_t* InPlace(bool interleaved, int32_t x, int32_t y, DataType type = DataType::kU8) const {
    const bool same_order = writer_.channels == 1 || (interleaved && !writer_.planar);
    const bool same_values = type == DataType::kU8 ? writer_.method == WriteMethod::kCopy
                                                   : writer_.type == type && !writer_.normalizes;
    return same_values && same_order ? At(0, x, y) : nullptr;
  }

  // Whether Split takes such pixels, whose offsets are those of the output's channels.
  bool Splits(const WindowLayout& layout) const;
  // Writes all planes in one loop, which keeps memory and arithmetic busy at the same time.
  void Split(const WindowLayout& layout, const uint8_t* pixels, int32_t x, int32_t y,
             int32_t columns);

  void Write(const SampledRow& row, int32_t x, int32_t y, int32_t columns);
  void Pad(int32_t x, int32_t y, int32_t columns);

 private:
  uint8_t* At(int plane, int32_t x, int32_t y) const {
    return writer_.At(target_, BytesOf(writer_.type), plane, x, y);
  }

  void WriteInterleaved(const SampledRow& row, const uint8_t* const* channels, int32_t x, int32_t y,
                        int32_t columns);
  // `count` values of one plane, for the pixels from (x, y) on.
  void WriteValues(DataType type, const uint8_t* values, int plane, int32_t x, int32_t y,
                   int32_t count, uint8_t* out);
  const uint8_t* Opaque(DataType type, int32_t columns);
  const LaneNormalizers& Normalizers(int plane);
  void PreparePadding();

  const RowKernels& kernels_;
  const Writer& writer_;
  const Reader& reader_;
  const Target& target_;
  WriteScratch& scratch_;
  int32_t opaque_columns_ = 0;
  bool normalizers_ready_ = false;
  bool padding_ready_ = false;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WRITE_H_
