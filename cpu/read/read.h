// The read stage for runs of neighbouring pixels.

#ifndef TWINCV_CPU_READ_READ_H_
#define TWINCV_CPU_READ_READ_H_

#include <cstdint>

#include "common/math/read.h"
#include "cpu/simd/target.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// Bytes at a depth of 8 bits, int32 as they are, and otherwise floats. All may be overread.
struct ReadRow {
  DataType type;
  int step;  // Above 1 if the pixels are packed as in the source, from planes[0].
  const uint8_t* planes[kMaxChannels];  // Otherwise one for each of the reader's channels.
};

// Room for a run of up to kStripValues pixels of bytes, or as many values of floats.
struct RunBuffer {
  static constexpr int32_t kValueBytes = 4 * Max(kStripValues, Max(kStripColumns, kMaxChunkValues));
  alignas(kVectorBytes) uint8_t bytes[kValueBytes + kMaxChannels * kSlackBytes + kVectorBytes];
};

struct ReadScratch {
  RunBuffer raw[3];
  RunBuffer widened;
};

class RowReader {
 public:
  RowReader(const Simd& simd, const Source& source, const Reader& reader, ReadScratch& scratch);

  DataType type() const { return type_; }

  // How many values a pixel takes up in a RunBuffer.
  int ValuesPerPixel() const;

  // ReadRow::step, where pixels may stay packed.
  int PackedStep() const {
    return reader_.conversion == Conversion::kNone ? Max(packed_step_, 1) : 1;
  }

  // The result is in the source itself, or in `buffer`. Pixels stay packed only if `may_pack`.
  ReadRow Read(int32_t x, int32_t y, int32_t count, bool may_pack, RunBuffer& buffer);

  // Names the packed pixels that the next run will be written to, which a YUV conversion
  // prefetches.
  void WillWriteTo(const uint8_t* pixels) { wanted_ = pixels; }

  // How many of `count` pixels to take next. A run that comes near its row's end must be copied, so
  // that part is best kept short.
  int32_t Piece(int32_t x, int32_t count) const {
    const int32_t pixel_bytes = reader_.components[0].step * BytesOf(reader_.source_type);
    const int32_t clear =
        ((source_.row_bytes[0] - kSlackBytes) / Max(pixel_bytes, 1) - x) & -kVectorBytes;
    return clear >= count || int64_t{clear} * pixel_bytes < 4 * kSlackBytes ? count : clear;
  }

  // Where the run starts in each row, if Read would give the source's own packed pixels; else -1.
  int64_t InPlaceOffset(int32_t x, int32_t count) const {
    const int64_t size = BytesOf(type_);
    const bool in_place = packed_step_ > 1 && reader_.conversion == Conversion::kNone &&
                          reader_.source_type == type_ &&
                          (x + count) * size * packed_step_ + kSlackBytes <= source_.row_bytes[0];
    return in_place ? x * size * packed_step_ : -1;
  }

 private:
  // The values from `first` on in a component's row, at a place where they can be overread.
  const uint8_t* Raw(Component component, int32_t y, int32_t first, int32_t count,
                     uint8_t* spare) const;
  // The same as a ReadRow's type.
  const uint8_t* Values(Component component, int32_t y, int32_t first, int32_t count,
                        uint8_t* spare);
  ReadRow ReadYuv(int32_t x, int32_t y, int32_t count, uint8_t* const* planes);

  const Simd& simd_;
  const Source& source_;
  const Reader& reader_;
  ReadScratch& scratch_;
  const DataType type_;
  const uint8_t* wanted_ = nullptr;
  int packed_step_ = 0;  // Above 1 if all components are in one plane with that step.
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_READ_READ_H_
