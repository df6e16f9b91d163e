// The write stage: takes sampled rows of one strip to the output, and pads it.

#ifndef TWINCV_CPU_WRITE_WRITE_H_
#define TWINCV_CPU_WRITE_WRITE_H_

#include <cstdint>

#include "common/math/read.h"
#include "common/math/write.h"
#include "cpu/read/read.h"
#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// How the values of packed pixels follow one another.
struct PixelLayout {
  DataType type;
  int channels;
  int step;  // Values from a pixel to the next.
  int offsets[kMaxChannels];

  int PixelBytes() const { return step * BytesOf(type); }
};

// Channels side by side, in order.
inline PixelLayout PlainLayout(DataType type, int channels) {
  return {type, channels, channels, {0, 1, 2, 3}};
}

// The length of a pattern of padding. Every pixel size divides it, in vectors of any width.
inline constexpr int kPatternBytes = 3 * kVectorBytes;

// A ChannelNormalizer for each of a run of values, after which the channels repeat.
struct LaneNormalizers {
  static constexpr int kValues = 3 * kMaxLanes;
  struct Scales {
    float value[kValues];
    float high[kValues];
    float low[kValues];
  };
  Scales before;
  float mean[kValues];
  Scales after;
};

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
  int32_t table_starts[kMaxChannels][LaneNormalizers::kValues];  // For each value of such a run.
  RunBuffer opaque;
  RunBuffer reordered;
  RunBuffer floats;
  RunBuffer means;
  RunBuffer spread;
};

// Whether sampled values of this type need no write stage, so that a kernel can store them in the
// output itself.
inline bool WritesInPlace(const Writer& writer, bool interleaved, DataType type) {
  const bool same_order = writer.channels == 1 || (interleaved && !writer.planar);
  const bool same_values = type == DataType::kU8 ? writer.method == WriteMethod::kCopy
                                                 : writer.type == type && !writer.normalizes;
  return same_values && same_order;
}

class RowWriter {
 public:
  RowWriter(const Simd& simd, const Writer& writer, const Reader& reader, const Target& target,
            WriteScratch& scratch)
      : simd_(simd), writer_(writer), reader_(reader), target_(target), scratch_(scratch) {}

  const Writer& writer() const { return writer_; }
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

  // A writer to another target. It shares this one's scratch, so it must only write in place.
  RowWriter Redirected(const Writer& writer, const Reader& reader, const Target& target) const {
    return {simd_, writer, reader, target, scratch_};
  }

  // Where a row of this type can be sampled straight into the output, or null if it needs Write.
  uint8_t* InPlace(bool interleaved, int32_t x, int32_t y, DataType type = DataType::kU8) const {
    return WritesInPlace(writer_, interleaved, type) ? At(0, x, y) : nullptr;
  }

  // Whether Split takes such pixels, whose offsets are those of the output's channels.
  bool Splits(const PixelLayout& layout) const;
  // Writes all planes in one loop, which keeps memory and arithmetic busy at the same time.
  void Split(const PixelLayout& layout, const uint8_t* pixels, int32_t x, int32_t y,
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
  void LookUp(const uint8_t* floats, int plane, int32_t count, uint8_t* out);
  const uint8_t* Opaque(DataType type, int32_t columns);
  const LaneNormalizers& Normalizers(int plane);
  void PreparePadding();

  const Simd& simd_;
  const Writer& writer_;
  const Reader& reader_;
  const Target& target_;
  WriteScratch& scratch_;
  int32_t opaque_columns_ = 0;
  bool normalizers_ready_ = false;
  bool padding_ready_ = false;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WRITE_WRITE_H_
